#pragma once

#include "gui/widgets/labels.h"

class QAbstractScrollArea;

namespace grantscope {

/// Says what to do next where there is nothing to show, with the buttons that do it.
class EmptyState : public QWidget {
public:
    explicit EmptyState(const QString& title = {}, const QString& text = {},
                        const QList<QAction*>& actions = {});

    void setMessage(const QString& title, const QString& text);

    /// Lays itself over a view, for as long as it is shown.
    void cover(QAbstractScrollArea* view);

private:
    Label* title_;
    Label* text_;
};

} // namespace grantscope
