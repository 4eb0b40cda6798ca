#pragma once

#include "engine/policy/vocabulary.h"
#include "model/run/run_order.h"

#include <QWidget>

namespace grantscope {

/// One of the window's pages. It asks the window for whatever concerns another.
class Page : public QWidget {
    Q_OBJECT

public:
    using QWidget::QWidget;

    /// False keeps the window open. A page with unsaved work asks the operator, and then calls `closeAgain`.
    virtual bool mayClose(const std::function<void()>& closeAgain);

    /// Goes to the filter of the table that has the focus, or else of the largest one showing.
    virtual void startFinding();

    /// Moves that many tabs on, wherever the focus is, if the page has tabs.
    virtual void stepTabs(int steps);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);
    void runRequested(const grantscope::RunOrder& order);

    /// A specification or policy file, for the editor. Line 0 is no line.
    void editRequested(const std::string& file, int line);

    /// Asks the operator for files, which then open by their content.
    void openRequested();

    void workspaceRequested();
};

} // namespace grantscope
