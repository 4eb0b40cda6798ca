#include "gui/overview/overview_page.h"

#include "gui/overview/audit_card.h"
#include "gui/overview/census_card.h"
#include "gui/overview/home_card.h"
#include "gui/overview/presets_card.h"
#include "gui/overview/secrets_card.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/focus.h"

#include <QPushButton>
#include <QScrollArea>
#include <QTimer>
#include <QVBoxLayout>

namespace grantscope {
namespace {

constexpr int cardSpacing = 10;

} // namespace

OverviewPage::OverviewPage(Session& session) : session_(session) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(14, 12, 14, 12);
    column->setSpacing(cardSpacing);
    column->addLayout(makeWelcome());
    column->addLayout(makeCards());
    column->addStretch();

    auto* scroll = new QScrollArea;
    scroll->setWidget(content);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    content->setAutoFillBackground(false); // so that the page itself is painted, and knows it
    scroll->viewport()->setAutoFillBackground(false);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(scroll);
    connect(&session, &Session::policyChanged, this, &OverviewPage::refresh);
}

QLayout* OverviewPage::makeWelcome() {
    Label* sentence =
        (new Label(tr("Grantscope shows what a sandbox lets your developer tools read, and why.")))
            ->wrapped();
    QFont larger = sentence->font();
    larger.setPointSizeF(larger.pointSizeF() * 1.15);
    sentence->setFont(larger);

    auto* row = new QHBoxLayout;
    row->setSpacing(6);
    row->addWidget(sentence, 1);
    row->addSpacing(16);
    const auto addButton = [&](const char* name, const QString& text, const QString& tip, bool accented,
                               const std::function<void()>& act) {
        QAction* action = makeAction(this, name, text, {}, act);
        action->setToolTip(tip);
        QPushButton* button = makeButton(action, accented);
        row->addWidget(button);
        if (accented)
            passFocus(this, button);
    };
    addButton("startExample", tr("Run the example"), tr("Watch a build being refused, on a dummy home"),
              false, [this] { emit exampleRequested(); });
    addButton("startRun", tr("Run a command"), tr("Run it in the sandbox, and see what it is refused"), false,
              [this] { emit runPageRequested(); });
    addButton("startReview", tr("Review a preset"), tr("See what it opens here, and save a report"), true,
              [this] { emit presetRequested(presets_->presetToReview()); });
    return row;
}

QLayout* OverviewPage::makeCards() {
    auto* audit = new AuditCard(session_);
    auto* secrets = new SecretsCard(session_);
    auto* home = new HomeCard(session_);
    presets_ = new PresetsCard(session_);
    auto* census = new CensusCard(session_);
    cards_ = {audit, secrets, home, presets_, census};
    for (const OverviewCard* card : cards_)
        connect(card, &OverviewCard::pathRequested, this, &OverviewPage::pathRequested);
    connect(audit, &AuditCard::inspectionRequested, this, &OverviewPage::inspectionRequested);
    connect(presets_, &PresetsCard::presetRequested, this, &OverviewPage::presetRequested);
    connect(presets_, &PresetsCard::lintRequested, this, &OverviewPage::lintRequested);
    connect(census, &CensusCard::censusRequested, this, &OverviewPage::censusRequested);
    connect(census, &CensusCard::questionRequested, this, &OverviewPage::questionRequested);

    auto* grid = new QGridLayout;
    grid->setSpacing(cardSpacing);
    grid->addWidget(audit, 0, 0, 1, 2);
    grid->addWidget(secrets, 1, 0, 1, 2);
    grid->addWidget(home, 2, 0, 2, 1);
    grid->addWidget(presets_, 2, 1);
    grid->addWidget(census, 3, 1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    return grid;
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
