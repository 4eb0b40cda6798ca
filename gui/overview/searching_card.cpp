#include "gui/overview/searching_card.h"

#include "model/common/text.h"

#include <QAction>

namespace grantscope {

SearchingCard::SearchingCard(const char* name, const QString& title, Session& session)
    : OverviewCard(name, title, session) {
    ticker_.setInterval(200);
    connect(&ticker_, &QTimer::timeout, this, [this] {
        setSummary(tr("Looking for secrets: %1 names so far…").arg(displayCount(*namesSeen_)));
        show();
    });
}

void SearchingCard::rest() {
    ticker_.stop();
    job_.cancel();
}

void SearchingCard::addFold(const char* name, const std::function<void()>& changed) {
    fold_ = addCardAction(name, {}, [this, changed] {
        unfolded_ = !unfolded_;
        changed();
    });
    fold_->setToolTip(tr("Files whose names often mean a secret, though none was seen in them"));
    fold_->setVisible(false);
}

void SearchingCard::setFoldedCount(std::size_t count) {
    fold_->setVisible(count > 0);
    fold_->setText((unfolded_ ? tr("Hide %1 possible") : tr("Show %1 possible")).arg(displayCount(count)));
}

} // namespace grantscope
