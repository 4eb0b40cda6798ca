#include "model/overview/findings_model.h"

#include "model/common/text.h"

#include <QDateTime>
#include <QLocale>
#include <algorithm>

namespace grantscope {
namespace {

Cell badgeOf(const FindingCell& cell) {
    if (cell.isAccepted())
        return {.text = QObject::tr("accepted"), .badge = true, .mark = "history"};
    if (cell.openness == Openness::Hidden)
        return {.text = QObject::tr("hidden"), .badge = true};
    if (cell.openness == Openness::Asks)
        return verdictCell(Reason::Asks);
    if (cell.openness == Openness::Exposed || cell.openness == Openness::Closed)
        return verdictCell(cell.openness == Openness::Exposed ? Verdict::Admitted : Verdict::Refused);
    return {.text = cell.finding && !cell.finding->gap ? displayText(nameOf(cell.finding->severity))
                                                       : QObject::tr("unknown"),
            .badge = true};
}

// A row that is accepted as a whole says for how long and why.
std::string wordsOfFindingRow(const FindingRow& row) {
    const std::optional<Finding>& finding = row.cells[row.gravestColumn()].finding;
    if (row.concern != Concern::Accepted || !finding || !finding->acceptance)
        return row.what;
    return "until " + finding->acceptance->until + ": " + finding->acceptance->reason;
}

QString subheadingOf(const SandboxColumn& sandbox) {
    if (!sandbox.isMeasured)
        return displayText(sandbox.evidence);
    const QDate date = QDateTime::fromSecsSinceEpoch(sandbox.measurement->time).date();
    const bool recent = date.daysTo(QDate::currentDate()) < 300;
    return QObject::tr("measured %1").arg(QLocale().toString(date, recent ? "d MMM" : "MMM yyyy"));
}

} // namespace

Tone toneOf(Concern concern) {
    switch (concern) {
    case Concern::Error:
        return Tone::Bad;
    case Concern::Warning:
        return Tone::Warning;
    case Concern::Note:
        return Tone::Muted;
    case Concern::Accepted:
        return Tone::Info;
    case Concern::None:
        break;
    }
    return Tone::Good;
}

void FindingsTableModel::show(const Machine& machine, FindingsTable table) {
    beginResetModel();
    machine_ = std::make_unique<Machine>(machine);
    table_ = std::move(table);
    chooseRows();
    endResetModel();
}

void FindingsTableModel::setNotesShown(bool shown) {
    beginResetModel();
    notesShown_ = shown;
    chooseRows();
    endResetModel();
}

void FindingsTableModel::chooseRows() {
    shown_.clear();
    for (const FindingRow& finding : table_.rows)
        if (notesShown_ || finding.concern != Concern::Note)
            shown_.push_back(&finding);
}

std::size_t FindingsTableModel::noteCount() const {
    return static_cast<std::size_t>(std::ranges::count(table_.rows, Concern::Note, &FindingRow::concern));
}

int FindingsTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int FindingsTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstSandbox + static_cast<int>(table_.columns.size());
}

Cell FindingsTableModel::cell(const FindingRow& finding, int column) const {
    const Tone usual = finding.concern < Concern::Note ? Tone::Plain : Tone::Muted;
    if (column == Path)
        return {displayPath(*machine_, finding.path), usual};
    if (column == What)
        return proseCell(displaySentence(wordsOfFindingRow(finding)), usual);
    const auto number = static_cast<std::size_t>(column - FirstSandbox);
    const FindingCell& own = finding.cells.at(number);
    if (!own.isEmpty()) {
        Cell badge = badgeOf(own);
        // In a measured column, a star marks what is still a prediction.
        if (table_.columns.at(number).isMeasured && own.openness && own.openness != Openness::Unknown &&
            !own.measured)
            badge.text += '*';
        badge.tone = toneOf(own.concern);
        badge.toolTip = displayLines(own.finding && own.finding->acceptance
                                         ? own.finding->acceptance->sentence() + '\n' + own.why
                                         : own.why);
        return badge;
    }
    const std::string& error = table_.columns.at(number).error;
    if (finding.secret && !error.empty())
        return {.text = tr("unknown"), .tone = Tone::Warning, .badge = true, .toolTip = displayLines(error)};
    return {};
}

QVariant FindingsTableModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? cell(row(index.row()), index.column()).data(role) : QVariant();
}

QVariant FindingsTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || section >= columnCount())
        return {};
    if (section < FirstSandbox)
        return role != Qt::DisplayRole ? QVariant() : QVariant(section == Path ? tr("Where") : tr("What"));
    const SandboxColumn& sandbox = table_.columns.at(static_cast<std::size_t>(section - FirstSandbox));
    if (role == Qt::AccessibleDescriptionRole)
        return subheadingOf(sandbox);
    if (role == Qt::ToolTipRole && !sandbox.basis.empty())
        return plainToolTip(displaySentence(sandbox.basis));
    return role == Qt::DisplayRole ? displayText(sandbox.title) : QVariant();
}

} // namespace grantscope
