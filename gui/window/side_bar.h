#pragma once

#include <QWidget>

class QVBoxLayout;

namespace grantscope {

/// The column of buttons that switches pages.
class SideBar : public QWidget {
public:
    SideBar();

    void addPage(QAction* action);

    /// Marks a page that waits for the operator.
    static void setBadge(QAction& page, bool waiting);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QVBoxLayout* buttons_;
};

} // namespace grantscope
