#include "gui/overview/overview_page.h"

#include "gui/overview/census_card.h"
#include "gui/overview/findings_card.h"
#include "gui/overview/home_card.h"
#include "gui/overview/sign_off_banner.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/splitter.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QTimer>
#include <QVBoxLayout>

namespace grantscope {

OverviewPage::OverviewPage(Session& session) : session_(session), banner_(new SignOffBanner(session)) {
    QAction* example =
        makeAction(this, "startExample", tr("Run the example"), {}, [this] { emit exampleRequested(); });
    example->setToolTip(tr("Watch a build being refused, on a made-up home"));
    banner_->addButton(example);
    auto* column = new QVBoxLayout(this);
    column->addWidget(banner_);
    column->addWidget(makeCards(), 1);
    connect(&session, &Session::policyChanged, this, &OverviewPage::refresh);
    connect(qApp, &QApplication::applicationStateChanged, this, &OverviewPage::noteApplicationState);
}

void OverviewPage::signOff() {
    banner_->signOff();
}

QWidget* OverviewPage::makeCards() {
    auto* findings = new FindingsCard(session_);
    auto* home = new HomeCard(session_);
    auto* census = new CensusCard(session_);
    cards_ = {findings, home, census};
    connect(home, &OverviewCard::pathRequested, this, &OverviewPage::pathRequested);
    connect(findings, &FindingsCard::inspectionRequested, this, &OverviewPage::inspectionRequested);
    connect(findings, &FindingsCard::editRequested, this, &Page::editRequested);
    connect(findings, &FindingsCard::reportRequested, this, &OverviewPage::reportRequested);
    connect(findings, &FindingsCard::audited, banner_, &SignOffBanner::setAudit);
    connect(census, &CensusCard::censusRequested, this, &OverviewPage::censusRequested);
    connect(census, &CensusCard::questionRequested, this, &OverviewPage::questionRequested);
    passFocus(this, findings->table());

    auto* side = new QWidget;
    auto* column = new QVBoxLayout(side);
    column->setContentsMargins({});
    column->addWidget(home, 1);
    column->addWidget(census);
    return makeSplitter(Qt::Horizontal, "overviewColumns", {findings, side}, {72, 28});
}

// The disk is read only after the page has painted, so the size of home cannot delay that.
void OverviewPage::paintEvent(QPaintEvent* /*event*/) {
    if (!std::exchange(painted_, true))
        QTimer::singleShot(0, this, &OverviewPage::refresh);
}

void OverviewPage::hideEvent(QHideEvent* /*event*/) {
    painted_ = false;
    for (OverviewCard* card : cards_)
        card->rest();
}

// No file watch sees a new secret, so a window that is left open would go on saying that all is well.
void OverviewPage::noteApplicationState(Qt::ApplicationState state) {
    constexpr int briefAbsenceMs = 2000;
    if (state != Qt::ApplicationActive)
        return away_.start();
    if (away_.isValid() && away_.hasExpired(briefAbsenceMs) && painted_ &&
        QApplication::activeModalWidget() == nullptr)
        session_.reload();
    away_.invalidate();
}

void OverviewPage::refresh() {
    if (painted_ && session_.policy())
        for (OverviewCard* card : cards_)
            card->refresh();
}

} // namespace grantscope
