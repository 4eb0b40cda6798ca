#include "model/review/review_tables.h"

#include "engine/base/paths.h"
#include "engine/policy/words.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

Cell exposedPathCell(const Machine& machine, const ExposedPath& exposed) {
    const bool slash = exposed.kind == FileKind::Directory && exposed.path != "/";
    return {displayPath(machine, exposed.path) + (slash ? "/" : "")};
}

// A gain is what a reviewer must look at.
Cell directionCell(bool gains) {
    return {gains ? QObject::tr("gains") : QObject::tr("loses"), gains ? Tone::Warning : Tone::Info, true};
}

Cell transitionCell(const QString& before, const QString& after) {
    return {before + " → " + after};
}

} // namespace

QStringList headingsFor(const ExposedPath* /*kind*/) {
    return {QObject::tr("Path"), QObject::tr("Becomes")};
}

Cell cellFor(const Machine& machine, const ExposedPath& exposed, int column) {
    if (column == 0)
        return exposedPathCell(machine, exposed);
    return exposed.after == Reach::Write ? Cell{QObject::tr("writable"), Tone::Warning}
                                         : Cell{QObject::tr("readable")};
}

Cell certaintyCell(const Finding& finding) {
    if (finding.hidden)
        return {.text = QObject::tr("kept from runs"),
                .tone = Tone::Good,
                .badge = true,
                .toolTip = displayText(finding.message)};
    if (!finding.secret)
        return {QObject::tr("not examined"), Tone::Warning, true};
    if (finding.isUncertain())
        return {displayText(wordsFor(Certainty::MayHold)), Tone::Muted, true};
    // A cross would read as a refusal.
    return {
        .text = displayText(wordsFor(Certainty::Holds)), .tone = Tone::Bad, .badge = true, .mark = "alert"};
}

QString whatOf(const Finding& finding) {
    return displayText(finding.secret ? finding.secret->what() : finding.gap.value().why());
}

Tone toneOfSecrets(const Findings& findings) {
    if (countSecrets(findings, Certainty::Holds) > 0)
        return Tone::Bad;
    if (std::ranges::any_of(findings, [](const Finding& finding) { return finding.gap.has_value(); }))
        return Tone::Warning;
    return countSecrets(findings, Certainty::MayHold) > 0 ? Tone::Plain : Tone::Good;
}

SecretsModel::SecretsModel(QObject* parent) : PathTable(parent) {}

Qt::ItemFlags SecretsModel::flags(const QModelIndex& index) const {
    return PathTable::flags(index) | (index.column() == 0 ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

QVariant SecretsModel::data(const QModelIndex& index, int role) const {
    if (role == Qt::CheckStateRole && index.column() == 0)
        return static_cast<int>(denied_.contains(row(index.row()).path) ? Qt::Checked : Qt::Unchecked);
    return PathTable::data(index, role);
}

bool SecretsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::CheckStateRole || index.column() != 0)
        return false;
    if (value.toInt() == Qt::Checked)
        denied_.emplace(row(index.row()).path, row(index.row()));
    else
        denied_.erase(row(index.row()).path);
    emit dataChanged(index, index.siblingAtColumn(columnCount() - 1));
    return true;
}

void SecretsModel::setAllDenied(bool denied) {
    denied_.clear();
    if (denied)
        for (const Finding& secret : rows())
            denied_.emplace(secret.path, secret);
    refreshAll();
}

bool SecretsModel::allDenied() const {
    return std::ranges::all_of(rows(),
                               [this](const Finding& secret) { return denied_.contains(secret.path); });
}

std::vector<LayerEntry> SecretsModel::denialsWithin(const std::string& root) const {
    Findings ticked;
    for (const auto& [path, finding] : denied_)
        if (isWithin(path, root) || isWithin(path, realPath(root)))
            ticked.push_back(finding);
    return ticked.empty() ? std::vector<LayerEntry>() : denialsOf(machine(), std::move(ticked));
}

Cell SecretsModel::cell(const Finding& finding, int column) const {
    if (column < columnCount() - 1)
        return PathTable::cell(finding, column);
    const bool denied = denied_.contains(finding.path);
    Cell verdict = verdictCell(denied ? Verdict::Refused : Verdict::Admitted);
    verdict.tone = denied ? Tone::Good : finding.secret && !finding.isUncertain() ? Tone::Bad : Tone::Warning;
    return verdict;
}

QStringList headingsFor(const Decision* /*kind*/) {
    return {QObject::tr("Path"), QObject::tr("Reason"), QObject::tr("Note")};
}

Cell cellFor(const Machine& machine, const Decision& refusal, int column) {
    if (column == 0)
        return {displayPath(machine, refusal.path)};
    if (column == 1)
        return reasonCell(refusal.reason);
    Cell note = proseCell(refusal.rule ? displayText(refusal.rule->note) : QString());
    note.toolTip = displayText(refusal.message);
    return note;
}

QStringList headingsFor(const PathChange* /*kind*/) {
    return {QObject::tr("Change"), QObject::tr("Path"), QObject::tr("Access"), QObject::tr("Why")};
}

Cell cellFor(const Machine& machine, const PathChange& change, int column) {
    if (column == 0)
        return directionCell(change.gains());
    if (column == 1)
        return change.exists
                   ? Cell{displayPath(machine, change.path)}
                   : Cell{QObject::tr("%1 (not found)").arg(displayPath(machine, change.path)), Tone::Muted};
    if (column == 2)
        return transitionCell(displayText(wordsFor(change.before)), displayText(wordsFor(change.after)));
    Cell why = proseCell(displayText(change.cause));
    if (change.except.empty())
        return why;
    why.text +=
        QObject::tr(" Paths beneath it that do not follow: %1.").arg(displayCount(change.except.size()));
    why.toolTip = why.text;
    constexpr std::size_t mostShown = 30;
    for (const std::string& path : std::span(change.except).first(std::min(change.except.size(), mostShown)))
        why.toolTip += '\n' + displayPath(machine, path);
    return why;
}

QStringList headingsFor(const ToolChange* /*kind*/) {
    return {QObject::tr("Change"), QObject::tr("Tool"), QObject::tr("Path"), QObject::tr("Verdict")};
}

Cell cellFor(const Machine& machine, const ToolChange& change, int column) {
    if (column == 0)
        return directionCell(change.gains());
    if (column == 1)
        return {displayText(change.tool)};
    if (column == 2)
        return {displayPath(machine, machine.locateForTool(change.path))};
    return transitionCell(verdictCell(change.before).text, verdictCell(change.after).text);
}

QStringList headingsFor(const Finding* /*kind*/) {
    return {QObject::tr("Tick to deny"), QObject::tr("Finding"), QObject::tr("What"),
            QObject::tr("With this grant")};
}

Cell cellFor(const Machine& machine, const Finding& finding, int column) {
    if (column == 0)
        return {displayPath(machine, finding.path)};
    return column == 1 ? certaintyCell(finding) : proseCell(whatOf(finding), Tone::Plain);
}

std::vector<HomeRow> homeRows(const Policy& policy) {
    std::vector<HomeRow> rows;
    for (const HomeOverview& overview : describeHomes(policy)) {
        rows.push_back({displayText(overview.title), overview.home.path, overview.home});
        for (const HomeItem& file : overview.files)
            rows.push_back({{}, overview.home.path, file});
    }
    return rows;
}

QStringList headingsFor(const HomeRow* /*kind*/) {
    return {QObject::tr("Home"), QObject::tr("Path"), QObject::tr("A run reads"), QObject::tr("A run writes"),
            QObject::tr("Holds")};
}

Cell cellFor(const Machine& machine, const HomeRow& row, int column) {
    const HomeItem& item = row.item;
    const bool isHome = !row.title.isEmpty();
    if (column == 0)
        return {row.title};
    if (column == 1) {
        const QString name = isHome ? displayPath(machine, item.path)
                                    : "    " + displayText(item.path.substr(row.home.size() + 1));
        return {.text = item.exists ? name : QObject::tr("%1 (not found)").arg(name),
                .tone = item.exists ? Tone::Plain : Tone::Muted,
                .toolTip = displayText(item.path)};
    }
    if (column == 4)
        return proseCell(displayText(item.purpose), isHome ? Tone::Plain : Tone::Muted);
    const Decision& decision = column == 2 ? item.read : item.write;
    Cell verdict = verdictCell(decision.verdict);
    verdict.toolTip = displayText(decision.message);
    return verdict;
}

QStringList headingsFor(const ExportNote* /*kind*/) {
    return {QObject::tr("Kind"), QObject::tr("Path"), QObject::tr("Difference from the policy")};
}

Cell cellFor(const Machine& machine, const ExportNote& note, int column) {
    if (column == 0)
        return {displayText(nameOf(note.kind)),
                note.kind == ExportNote::Kind::Widened ? Tone::Warning : Tone::Info, true};
    return column == 1 ? Cell{displayPath(machine, note.path)}
                       : proseCell(displaySentence(note.message), Tone::Plain);
}

} // namespace grantscope
