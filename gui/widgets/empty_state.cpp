#include "gui/widgets/empty_state.h"

#include "gui/widgets/actions.h"

#include <QAbstractScrollArea>
#include <QApplication>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

EmptyState::EmptyState(const QString& title, const QString& text, const QList<QAction*>& actions)
    : title_(makeHeading({})), text_((new Label({}, Tone::Muted))->wrapped()) {
    title_->setAlignment(Qt::AlignCenter);
    text_->setAlignment(Qt::AlignCenter);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    for (QAction* action : actions)
        buttons->addWidget(makeButton(action));
    buttons->addStretch();

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(16, 4, 16, 4);
    layout->addStretch();
    layout->addWidget(title_);
    layout->addWidget(text_);
    layout->addSpacing(4);
    layout->addLayout(buttons);
    layout->addStretch();
    setMessage(title, text);
}

void EmptyState::setMessage(const QString& title, const QString& text) {
    title_->setText(title);
    title_->setHidden(title.isEmpty());
    text_->setText(text);
}

void EmptyState::cover(QAbstractScrollArea* view) {
    auto* layout = new QVBoxLayout(view->viewport());
    layout->setContentsMargins({});
    layout->addWidget(this);
    // Not the view's own, which may be a terminal's.
    QFont usual = QApplication::font();
    usual.setFamilies(usual.families());
    setFont(usual);
}

} // namespace grantscope
