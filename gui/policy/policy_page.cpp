#include "gui/policy/policy_page.h"

#include "engine/base/paths.h"
#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "engine/policy/files/entries.h"
#include "gui/policy/layers_panel.h"
#include "gui/policy/policy_table.h"
#include "gui/policy/sandbox_panel.h"
#include "gui/review/rule_dialog.h"
#include "gui/review/settings_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"
#include "model/review/home_search.h"

#include <QLineEdit>
#include <QPushButton>
#include <QTimer>
#include <QUrl>
#include <QVBoxLayout>

namespace grantscope {
namespace {

std::optional<Endpoint> endpointOfUrl(const QString& typed) {
    const QUrl url(typed.trimmed(), QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty())
        return std::nullopt;
    return Endpoint{url.host(QUrl::FullyEncoded).toStdString(), url.port(url.scheme() == "http" ? 80 : 443)};
}

} // namespace

PolicyPage::PolicyPage(Session& session, OpenReport& report)
    : session_(session), report_(report), platformNote_(new MessageBar), sandboxNote_(new MessageBar),
      layers_(new LayersPanel(session)), table_(new PolicyTable(session, report)),
      details_(new DecisionPane(session, tr("Select a path to see all that decides it, and to grant or deny "
                                            "it. Grey paths are not on this machine."))) {
    makeRowActions();
    auto* sandboxes = new SandboxPanel(session, layers_);
    connect(sandboxes, &SandboxPanel::editRequested, this, &Page::editRequested);
    connect(details_, &DecisionPane::ruleRequested, this, &PolicyPage::goToRule);
    connect(layers_, &LayersPanel::presetSelected, this, &PolicyPage::reviewPreset);
    connect(layers_, &LayersPanel::addRequested, this, [this] { emit grantRequested({}, Access::Read); });
    connect(layers_, &LayersPanel::entrySelected, this, [this] {
        table_->view()->clearSelection();
        showLine();
    });
    connect(layers_, &LayersPanel::editRequested, this, &PolicyPage::editEntry);
    connect(table_, &PolicyTable::lineChanged, this, &PolicyPage::showLine);
    connect(table_, &PolicyTable::rowActivated, this, &PolicyPage::activateRow);

    QAction* save = makeAction(this, "saveReport", tr("Report…"), {}, [this] { emit reportRequested({}); });
    save->setToolTip(tr("One HTML or Markdown page for a reviewer. It shows no secret's value."));
    QPushButton* saveButton = makeButton(save);
    table_->addToBar(saveButton);
    auto* above = static_cast<QVBoxLayout*>(table_->layout());
    for (MessageBar* note : {platformNote_, sandboxNote_}) {
        note->setClosable(false);
        above->insertWidget(1, note); // below the controls, so that none moves when it appears
    }
    above->addLayout(makeSourceLine());
    (new QVBoxLayout(this))
        ->addWidget(makeSplitter(
            Qt::Horizontal, "policyLayers",
            {sandboxes, makeSplitter(Qt::Vertical, "policyDetails", {table_, details_}, {80, 20})},
            {19, 81}));
    passFocus(this, table_->filterEdit());

    platformNote_->setObjectName("platformNote");
    sandboxNote_->setObjectName("sandboxNote");
    changeWall_ = makeAction(this, "changeWall", tr("Change…"), {}, [this] { emit wallChangeRequested(); });
    for (const auto show : {&PolicyPage::showPlatform, &PolicyPage::showSandbox}) {
        connect(&session, &Session::policyChanged, this, show);
        (this->*show)();
    }
    showLine();

    // The rows are moments away, and painting the page without them would only flicker.
    setUpdatesEnabled(false);
    const auto reveal = [this] { setUpdatesEnabled(true); };
    connect(&table_->model(), &QAbstractItemModel::modelReset, this, reveal, Qt::SingleShotConnection);
    QTimer::singleShot(200, this, reveal);
}

void PolicyPage::makeRowActions() {
    grant_ = makeAction(this, "grant", tr("Grant…"), QKeySequence(Qt::CTRL | Qt::Key_G), [this] {
        emit grantRequested(std::string(table_->currentLine()->row->path), Access::Read);
    });
    grant_->setToolTip(tr("Preview a grant of this path or a parent of it"));
    deny_ = makeAction(this, "denyPath", tr("Deny…"), QKeySequence(Qt::CTRL | Qt::Key_K),
                       [this] { denySelected(); });
    deny_->setToolTip(tr("Preview a denial of this path"));
    rule_ = makeAction(this, "goToRule", {}, QKeySequence(Qt::CTRL | Qt::Key_J), [this] {
        const PolicyLine& line = *table_->currentLine();
        line.row != nullptr ? goToRule(*line.row->rule) : emit reportRequested(line.group->preset);
    });
    table_->view()->addActions({grant_, deny_, rule_});
    details_->followView({grant_, deny_, rule_});
}

QLayout* PolicyPage::makeSourceLine() {
    Label* source = (new Label)->elided();
    source->setObjectName("reportSource");
    QAction* close = makeAction(this, "closeReport", tr("Close it"), {}, [this] { report_.close(); });
    close->setToolTip(tr("Go back to this machine's census, or the built-in one"));
    QPushButton* closeButton = makeButton(close);
    closeButton->setParent(this);

    auto* line = new QHBoxLayout;
    line->addWidget(source, 1);
    line->addWidget(closeButton);
    const auto describe = [this, source, closeButton] {
        const Machine& machine = session_.machine();
        const std::string& file = report_.file();
        const bool measured = file == storedCensusFile(machine, StoredCensus::Latest);
        QStringList parts{
            measured ? tr("The tools' paths are from this machine's census of %1")
                           .arg(displayText(report_.report()->date.substr(0, 10)))
            : file == exampleCensusSource ? tr("The tools' paths are built in. For this machine's own, use "
                                               "Tools → Measure this machine")
            : file.empty()                ? displayText(publishedCensusCredit)
                           : tr("The tools' paths are from %1").arg(displayPath(machine, file))};
        if (file.starts_with('/'))
            for (const std::string& warning : censusWarnings(*report_.report()))
                parts << displayText(warning);
        if (table_->model().lines().searchWasCut)
            parts = {tr("These are the first %1 matches in home.").arg(homeSearchLimit),
                     tr("Type more to narrow them.")};
        source->setText(report_.loading() ? QString() : parts.join(" · "));
        source->setTone(parts.size() > 1 ? Tone::Warning : Tone::Muted);
        closeButton->setHidden(report_.loading() || file == defaultCensusSource(report_.machine()));
    };
    describe();
    connect(&report_, &OpenReport::changed, this, describe);
    connect(&table_->model(), &QAbstractItemModel::modelReset, this, describe);
    return line;
}

void PolicyPage::reviewPreset(const std::string& key) {
    if (!session_.policy())
        return;
    for (const ListedPreset& preset : listPresets(*session_.policy()))
        if (preset.key == key)
            table_->reveal(Grouping::Preset, {.group = preset.name});
}

void PolicyPage::showPath(const std::string& path) {
    const Machine& machine = session_.machine();
    // Under $HOME, even if that is a link.
    table_->reveal(Grouping::Folder, {.path = machine.locate(machine.abbreviate(path))});
    table_->view()->setFocus();
}

void PolicyPage::ask(const std::string& path) {
    table_->filterEdit()->setText(displayPath(session_.machine(), path));
}

void PolicyPage::stepTabs(int steps) {
    table_->stepGrouping(steps);
}

void PolicyPage::showPlatform() {
    const Platform platform = session_.options().platform;
    if (platform == Platform::Linux && session_.editable() && abilitiesOf(session_.wall()).isWeaker())
        platformNote_->showMessage(Tone::Warning,
                                   tr("These are the verdicts under %1, which is weaker.")
                                       .arg(QString::fromStdString(abilitiesOf(session_.wall()).title)),
                                   {changeWall_});
    else if (platform == Platform::Linux || !session_.editable())
        platformNote_->clear();
    else if (platform == Platform::MacOs)
        platformNote_->showMessage(
            Tone::Info,
            tr("These are the verdicts for macOS, where the last matching rule wins. Runs are Linux only."));
    else
        platformNote_->showMessage(Tone::Warning, tr("Windows confines no child process, so these verdicts "
                                                     "are no boundary there. Runs are Linux only."));
}

void PolicyPage::showSandbox() {
    if (session_.editable())
        return sandboxNote_->clear();
    const InspectedPtr other = session_.inspected();
    QStringList lines{
        tr("These are the verdicts of %1, %2. Runs here still use Grantscope's policy.")
            .arg(displayText(other->title()), displayText(other->otherSettings()->dialect().basis()))};
    for (const std::string& warning : other->warnings())
        lines << displaySentence(warning);
    sandboxNote_->showMessage(lines.size() > 1 ? Tone::Warning : Tone::Info, lines.join('\n'));
}

std::optional<EntryRow> PolicyPage::ownEntryOf(const Rule* rule) const {
    return rule != nullptr && session_.editable() ? entryOfRule(*session_.policy(), *rule) : std::nullopt;
}

void PolicyPage::showLine() {
    const PolicyLine* line = table_->currentLine();
    const PolicyRow* row = line != nullptr ? line->row : nullptr;
    const std::string preset = line != nullptr && line->group != nullptr ? line->group->preset : "";
    const bool reports = row == nullptr && !preset.empty();
    layers_->markPreset(preset);
    grant_->setEnabled(row != nullptr && session_.editable());
    deny_->setEnabled(row != nullptr && (session_.editable() || verdictOf(row->read) != Verdict::Refused));
    rule_->setEnabled(reports || (row != nullptr && row->rule != nullptr));
    rule_->setText(reports                                   ? tr("Report on it…")
                   : row != nullptr && ownEntryOf(row->rule) ? tr("Edit the rule…")
                                                             : tr("Go to the rule"));
    if (line == nullptr) {
        const std::optional<Endpoint> endpoint = endpointOfUrl(table_->filterEdit()->text());
        if (endpoint)
            return details_->showHost(*endpoint);
        const EntryRow* entry = layers_->selectedEntry();
        return entry != nullptr && table_->pathProblem().isEmpty()
                   ? showEntry(*entry)
                   : details_->showText(table_->pathProblem());
    }
    layers_->clearSelection();
    if (row == nullptr) {
        const PolicyGroup& group = *line->group;
        const bool isTool = table_->model().lines().grouping == Grouping::Tool;
        const QString about =
            isTool && line->admitted > 0 ? tr("They are admitted by %1").arg(group.about) : group.about;
        return details_->showText(
            tr("%1: %2 of its %3 paths are admitted.")
                .arg(group.title, displayCount(line->admitted), displayCount(line->rows)) +
            (about.isEmpty() ? QString() : ' ' + about.left(1).toUpper() + about.mid(1) + '.'));
    }
    DecisionPane::Facts facts;
    if (const Finding* finding = table_->model().exposureAt(*row))
        facts.append({tr("Holds"), displayText(finding->secret.value().what())});
    const Cell writing = writingCell(row->writing);
    facts.append({tr("Writing"), writing.toolTip.isEmpty() ? writing.text : writing.toolTip});
    if (!row->tools.isEmpty() && (row->observed.isEmpty() || row->tools.contains(',')))
        facts.append({tr("Tools"), row->tools});
    if (!row->observed.isEmpty())
        facts.append({tr("When measured"), row->observed});
    if (!row->relocatedBy.empty())
        facts.append({tr("Moved"), tr("A run points %1 at a cache of its own. That starts warm if all of "
                                      "this one is admitted, and else cold.")
                                       .arg(displayText(row->relocatedBy))});
    const bool aboutWriting = row->rule != nullptr && row->rule->kind == RuleKind::DenyWrite;
    details_->showPath(row->path, aboutWriting ? Access::Write : Access::Read, facts, row->alone);
}

void PolicyPage::showEntry(const EntryRow& row) {
    if (!row.entry.namesPath())
        return details_->showText(tr("%1 %2, kept in %3. %4")
                                      .arg(displaySentence(row.entry.kind().action),
                                           displayText(row.entry.path), row.sourceText,
                                           displayText(row.entry.note)));
    DecisionPane::Facts facts{{tr("Kept in"), row.sourceText}};
    if (!row.entry.note.empty())
        facts.append({tr("Note"), displayText(row.entry.note)});
    details_->showPath(locateEntry(*session_.policy(), row.entry),
                       row.entry.list == RootList::Write ? Access::Write : Access::Read, facts);
}

void PolicyPage::activateRow() {
    const PolicyRow& row = *table_->currentLine()->row;
    const bool grants = !ownEntryOf(row.rule) && grant_->isEnabled() && grantCanHelp(row.read);
    (grants ? grant_ : rule_)->trigger();
}

void PolicyPage::denySelected() {
    std::vector<std::string> paths;
    for (const QModelIndex& index : table_->selectedRows())
        if (const PolicyRow* row = table_->model().line(index.row()).row)
            paths.push_back(row->path);
    if (!session_.editable())
        return openClosingDialog(session_, session_.inspected()->otherSettings(), paths, paths, window());
    if (paths.size() == 1)
        return openRuleDialog(session_, window(), {RootList::Deny, paths.front()}, report_.report());
    std::vector<LayerEntry> denials;
    denials.reserve(paths.size());
    for (const std::string& path : paths)
        denials.push_back(denialOf(session_.machine(), path));
    session_.addEntries(denials);
}

void PolicyPage::goToRule(const Rule& rule) {
    if (const std::optional<EntryRow> own = ownEntryOf(&rule))
        editEntry(*own);
    else if (rule.source.starts_with('/') && targetKind(rule.source) == FileKind::Regular)
        emit editRequested(std::string(rule.source), rule.line);
    else
        table_->reveal(Grouping::Preset, {rule.source, rule.path});
}

void PolicyPage::editEntry(const EntryRow& row) {
    if (Session::canRemoveFrom(row.source))
        openRuleEditor(session_, window(), row.entry, row.source, report_.report());
    else if (row.source.starts_with('/')) // it is computed
        emit editRequested(row.source, 0);
}

} // namespace grantscope
