#include "gui/widgets/decision_pane.h"

#include "engine/policy/explanation.h"
#include "engine/policy/why.h"
#include "engine/review/advice/shell_places.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAbstractItemView>
#include <QHBoxLayout>
#include <QPushButton>
#include <QTextBrowser>

namespace grantscope {
namespace {

DecisionPane::Facts factsOf(const PolicyView& policy, const Decision& decision) {
    const Machine& machine = policy.machine();
    const auto describe = [&](const Rule& rule) {
        return QStringLiteral("%1 %2 (%3)")
            .arg(displayText(nameOf(rule.kind)), displayPath(machine, rule.path),
                 displayText(sourceWords(policy, rule.source)) +
                     (rule.line > 0 ? QStringLiteral(":%1").arg(rule.line) : QString()));
    };
    DecisionPane::Facts facts;
    for (const FollowedLink& link : decision.links)
        facts.append(
            {QObject::tr("Link"), displayPath(machine, link.location) + " → " + displayText(link.target)});
    if (decision.resolved != decision.path)
        facts.append({QObject::tr("Resolves to"), displayPath(machine, decision.resolved)});
    if (decision.rule)
        facts.append({QObject::tr("Rule"), describe(*decision.rule)});
    for (const Rule& rule : decision.overridden)
        facts.append({QObject::tr("Overrides"), describe(rule)});
    if (decision.suggestion)
        facts.append({QObject::tr("To admit it"),
                      displayText(grantFlag(machine, *decision.suggestion, decision.access))});
    return facts;
}

DecisionPane::Facts factsOfChannels(const Inspected& subject, const std::string& path, Access access) {
    DecisionPane::Facts facts;
    for (const ChannelDecision& each : subject.decideByChannel(path, access))
        facts.append({displayText(each.title()), verdictCell(each.decision.reason).text});
    return facts;
}

QString tonedHtml(const QString& text, Tone tone, const QPalette& palette) {
    return QStringLiteral("<span style='color:%1'>%2</span>")
        .arg(toneColour(tone, palette).name(), text.toHtmlEscaped());
}

} // namespace

DecisionPane::DecisionPane(Session& session, QString hint, QWidget* parent)
    : QFrame(parent), session_(session), hint_(std::move(hint)), body_(new QTextBrowser),
      grant_(makeAction(this, "grant", tr("Grant…"), QKeySequence(Qt::CTRL | Qt::Key_G))),
      grantButton_(makeButton(grant_)) {
    setFrameShape(QFrame::StyledPanel);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    body_->setFrameShape(QFrame::NoFrame);
    body_->setAccessibleName(tr("Details of the decision"));
    body_->setTabChangesFocus(true);
    body_->setMinimumHeight(fontMetrics().height() * 3);

    connect(grant_, &QAction::triggered, this, [this] {
        if (hostDecision_)
            emit hostRequested(hostDecision_->suggestion.value_or(""));
        else
            emit grantRequested(*decision_->suggestion, decision_->access);
    });
    connect(&session, &Session::policyChanged, this, &DecisionPane::decide);

    auto* layout = new QBoxLayout(QBoxLayout::LeftToRight, this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addWidget(body_, 1);
    layout->addWidget(grantButton_, 0, Qt::AlignTop | Qt::AlignRight);
    render();
}

void DecisionPane::followView(const QList<QAction*>& actions) {
    followsView_ = true;
    auto* buttons = new QVBoxLayout;
    buttons->setSpacing(4);
    buttons->addStrut(fontMetrics().horizontalAdvance(tr("Edit the rule…")) + 36); // whatever they say
    for (QAction* action : actions)
        buttons->addWidget(makeButton(action));
    buttons->addStretch();
    static_cast<QBoxLayout*>(layout())->addLayout(buttons);
    body_->setOpenLinks(false);
    connect(body_, &QTextBrowser::anchorClicked, this, [this] {
        if (decision_ && decision_->rule)
            emit ruleRequested(Rule(*decision_->rule));
    });
}

void DecisionPane::showPath(const std::string& absolutePath, Access access, const Facts& facts,
                            const PolicyViewPtr& other) {
    if (question_ == std::pair(absolutePath, access) && facts_ == facts && other_ == other)
        return;
    question_ = {absolutePath, access};
    hostDecision_.reset();
    facts_ = facts;
    other_ = other;
    grant_->setEnabled(false); // until the answer is this path's
    decide();
}

void DecisionPane::showHost(const Endpoint& endpoint, const Facts& facts) {
    showText();
    facts_ = facts;
    hostDecision_ = {endpoint};
    decide();
}

void DecisionPane::showText(const QString& text) {
    job_.cancel();
    hostDecision_.reset();
    question_.reset();
    decision_.reset();
    message_ = text;
    render();
}

void DecisionPane::decide() {
    if (hostDecision_ && session_.policy()) {
        hostDecision_ = decideHost(*subject()->view(), hostDecision_->endpoint);
        render();
    }
    if (!question_ || !session_.policy())
        return;
    job_.start(
        [other = other_, inspected = subject(), own = session_.policy(),
         question = *question_](const std::stop_token& /*stop*/) {
            const auto& [path, access] = question;
            if (other)
                return std::pair(other->decide(path, access), Facts());
            Decision decision = inspected->view()->decide(path, access);
            ShellPlaces(*own).withholdGrant(decision);
            return std::pair(std::move(decision), factsOfChannels(*inspected, path, access));
        },
        [this](std::pair<Decision, Facts> answer) {
            std::tie(decision_, channelFacts_) = std::move(answer);
            render();
        },
        [this](const QString& failure) { showText(failure); });
}

void DecisionPane::offerGrantIn(QAbstractItemView* view) {
    view->addAction(grant_);
    connect(view, &QAbstractItemView::activated, grant_, &QAction::trigger);
}

QString DecisionPane::text() const {
    return body_->toPlainText();
}

void DecisionPane::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        render();
    QFrame::changeEvent(event);
}

// In a narrow pane the button goes below the text, which needs the whole width.
void DecisionPane::resizeEvent(QResizeEvent* event) {
    const bool narrow = !followsView_ && width() < fontMetrics().averageCharWidth() * 80;
    static_cast<QBoxLayout*>(layout())->setDirection(narrow ? QBoxLayout::TopToBottom
                                                            : QBoxLayout::LeftToRight);
    QFrame::resizeEvent(event);
}

void DecisionPane::render() {
    grant_->setText(hostDecision_ ? tr("Allow…") : tr("Grant…"));
    grant_->setToolTip(hostDecision_ ? tr("Allow this host") : tr("Grant this path or a parent of it"));
    grant_->setEnabled(
        ((decision_ && decision_->suggestion) || (hostDecision_ && hostDecision_->suggestion)) && canGrant());
    grantButton_->setVisible(grant_->isEnabled());
    if (hostDecision_) {
        const Cell verdict = verdictCell(hostDecision_->verdict());
        Facts facts = facts_;
        if (hostDecision_->suggestion && canGrant())
            facts.prepend({tr("To admit it"), displayText(hostFlag(*hostDecision_->suggestion))});
        return renderVerdict(tr("Connection %1").arg(verdict.text), verdict.tone,
                             displayText(hostDecision_->endpoint.text()), hostDecision_->message, facts);
    }
    if (!decision_)
        return body_->setHtml(tonedHtml(message_.isEmpty() ? hint_ : message_,
                                        message_.isEmpty() ? Tone::Muted : Tone::Plain, palette()));

    const Cell verdict = verdictCell(decision_->reason);
    const QString outcome =
        (decision_->access == Access::Read ? tr("Read %1") : tr("Write %1")).arg(verdict.text);
    renderVerdict(outcome, verdict.tone, displayPath(session_.machine(), decision_->path), decision_->message,
                  channelFacts_ + factsOf(*session_.policy(), *decision_) + facts_);
}

void DecisionPane::renderVerdict(const QString& outcome, Tone tone, const QString& subject,
                                 const std::string& message, const Facts& facts) {
    QString html = QStringLiteral("<p style='margin:0;white-space:pre-wrap'><b>%1</b>   <b>%2</b></p>"
                                  "<p style='margin:4px 0 0;white-space:pre-wrap'>%3</p><table cellspacing=0 "
                                  "style='margin-top:5px'>")
                       .arg(tonedHtml(outcome, tone, palette()), subject.toHtmlEscaped(),
                            displayText(message).toHtmlEscaped());
    const auto valueHtml = [this](const QString& label, const QString& value) {
        return followsView_ && label == QObject::tr("Rule")
                   ? QStringLiteral("<a href='rule' style='color:%1'>%2</a>")
                         .arg(palette().color(QPalette::Link).name(), value.toHtmlEscaped())
                   : value.toHtmlEscaped();
    };
    for (const auto& [label, value] : facts)
        html += QStringLiteral("<tr><td style='padding:0 12px 2px 0;white-space:nowrap'>%1</td>"
                               "<td style='white-space:pre-wrap'>%2</td></tr>")
                    .arg(tonedHtml(label, Tone::Muted, palette()), valueHtml(label, value));
    body_->setHtml(html + "</table>");
}

} // namespace grantscope
