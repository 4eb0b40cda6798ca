#include "gui/overview/overview_page.h"

#include "gui/overview/census_card.h"
#include "gui/overview/findings_card.h"
#include "gui/overview/home_card.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/splitter.h"

#include <QPushButton>
#include <QTimer>
#include <QVBoxLayout>

namespace grantscope {

OverviewPage::OverviewPage(Session& session) : session_(session) {
    auto* column = new QVBoxLayout(this);
    column->addLayout(makeWelcome());
    column->addWidget(makeCards(), 1);
    connect(&session, &Session::policyChanged, this, &OverviewPage::refresh);
}

QLayout* OverviewPage::makeWelcome() {
    Label* sentence =
        (new Label(tr("Grantscope shows what a sandbox lets your developer tools read, and why.")))->elided();
    QFont larger = sentence->font();
    larger.setPointSizeF(larger.pointSizeF() * 1.15);
    sentence->setFont(larger);
    QAction* example =
        makeAction(this, "startExample", tr("Run the example"), {}, [this] { emit exampleRequested(); });
    example->setToolTip(tr("Watch a build being refused, on a dummy home"));

    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 0, 0, 0);
    row->addWidget(sentence, 1);
    row->addWidget(makeButton(example));
    return row;
}

QWidget* OverviewPage::makeCards() {
    auto* findings = new FindingsCard(session_);
    auto* home = new HomeCard(session_);
    auto* census = new CensusCard(session_);
    cards_ = {findings, home, census};
    connect(home, &OverviewCard::pathRequested, this, &OverviewPage::pathRequested);
    connect(findings, &FindingsCard::inspectionRequested, this, &OverviewPage::inspectionRequested);
    connect(findings, &FindingsCard::editRequested, this, &Page::editRequested);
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

void OverviewPage::refresh() {
    if (painted_ && session_.policy())
        for (OverviewCard* card : cards_)
            card->refresh();
}

} // namespace grantscope
