#include "model/snapshots/snapshot_tables.h"

#include "model/common/text.h"
#include "model/compare/compared_snapshots.h"

#include <algorithm>

namespace grantscope {
namespace {

// What the tables sort by: the graver the kind and the more of it, the earlier.
qlonglong rankOfTally(const AttentionTally& tally) {
    const Attention gravest = tally.gravest();
    return static_cast<qlonglong>(gravest) * 1'000'000'000 -
           (gravest == Attention::Clear ? 0 : static_cast<qlonglong>(tally.of(gravest)));
}

Cell sandboxCellOfMachine(const TeamMachine& machine, std::size_t column) {
    const std::optional<AttentionTally>& tally = machine.cells.at(column);
    const StyledText styled = machine.cell(column);
    if (!tally)
        return {.text = displayText(styled.text), .tone = Tone::Muted, .toolTip = QObject::tr("Not set up")};
    return {.text = displayText(styled.text),
            .tone = toneOf(styled.style),
            .badge = true,
            .toolTip = displayText(tally->gravest() == Attention::Clear ? styled.text : tally->whole())};
}

} // namespace

void TeamModel::show(TeamSummaryPtr summary) {
    beginResetModel();
    summary_ = std::move(summary);
    endResetModel();
}

const TeamMachine* TeamModel::machineAt(const QModelIndex& index) const {
    return index.isValid() ? &summary_->machines.at(static_cast<std::size_t>(index.row())) : nullptr;
}

QModelIndex TeamModel::indexOfOwner(const std::string& owner) const {
    for (int row = 0; row < rowCount() && !owner.empty(); ++row)
        if (machineAt(index(row, 0))->latest->snapshot.owner() == owner)
            return index(row, 0);
    return index(0, 0);
}

int TeamModel::changesColumn() const {
    return 1 + (summary_ ? static_cast<int>(summary_->columns.size()) : 0);
}

QStringList TeamModel::samples() const {
    return QStringList{""} + QStringList(changesColumn() - 1, "*88 warnings") +
           QStringList{"n worse, 8 better, 8 neutral", " 888 days ago", "a person's full name"};
}

int TeamModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !summary_ ? 0 : static_cast<int>(summary_->machines.size());
}

int TeamModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : changesColumn() + 3;
}

Cell TeamModel::cell(const TeamMachine& machine, int column) const {
    const MachineSnapshot& snapshot = machine.latest->snapshot;
    if (column == 0)
        return {displayText(snapshot.owner())};
    if (column < changesColumn())
        return sandboxCellOfMachine(machine, static_cast<std::size_t>(column - 1));
    if (column == changesColumn()) {
        const StyledText changes = machine.changes();
        return proseCell(displayText(changes.text),
                         machine.diff.changes.empty() ? Tone::Muted : toneOf(changes.style));
    }
    if (column == changesColumn() + 1) {
        const StyledText taken = machine.taken();
        return {.text = displayText(taken.text),
                .tone = toneOf(taken.style),
                .toolTip = displayText(snapshotTimeText(snapshot.time))};
    }
    if (!snapshot.signOff)
        return proseCell(QStringLiteral("–"));
    return {.text = displayText(snapshot.signOff->name),
            .prose = true,
            .toolTip = displayLines(snapshot.signOff->note)};
}

QVariant TeamModel::sortKey(const TeamMachine& machine, int column) const {
    if (column > 0 && column < changesColumn()) {
        const std::optional<AttentionTally>& tally = machine.cells.at(static_cast<std::size_t>(column - 1));
        return tally ? rankOfTally(*tally) : rankOfTally({}) + 1;
    }
    if (column == changesColumn())
        return -static_cast<qlonglong>(machine.diff.count(ChangeEffect::Worse) * 1'000'000 +
                                       machine.diff.changes.size());
    if (column == changesColumn() + 1)
        return static_cast<qlonglong>(machine.latest->snapshot.time);
    return cell(machine, column).text;
}

QVariant TeamModel::data(const QModelIndex& index, int role) const {
    const TeamMachine* machine = machineAt(index);
    if (machine == nullptr)
        return {};
    return role == SortRole ? sortKey(*machine, index.column()) : cell(*machine, index.column()).data(role);
}

QVariant TeamModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    if (section <= 0)
        return QObject::tr("Machine");
    if (section < changesColumn())
        return displayText(summary_->columns.at(static_cast<std::size_t>(section - 1)));
    return QStringList{QObject::tr("Changes"), QObject::tr("Taken"), QObject::tr("Signed off as")}.value(
        section - changesColumn());
}

AttentionModel::AttentionModel(QObject* parent)
    : RowTable({QObject::tr("Path"), QObject::tr("Sandbox"), QObject::tr("Finding"), QObject::tr("What")},
               parent) {}

void AttentionModel::show(TeamSummaryPtr summary, std::vector<AttentionItem> items) {
    const TeamSummaryPtr earlier = std::exchange(summary_, std::move(summary)); // the old rows point into it
    setRows(std::move(items));
}

Cell AttentionModel::cell(const AttentionItem& item, int column) const {
    switch (column) {
    case 0:
        return {displayText(item.path())};
    case 1:
        return proseCell(displayText(item.sandbox->title), Tone::Plain);
    case 2:
        return {displayText(nameOf(item.attention)), toneOf(styleOf(item.attention)), true};
    default:
        return proseCell(displayText(item.what()), Tone::Plain);
    }
}

SkippedSnapshotsModel::SkippedSnapshotsModel(QObject* parent)
    : RowTable({QObject::tr("File"), QObject::tr("Cause")}, parent) {}

Cell SkippedSnapshotsModel::cell(const SkippedSnapshot& skipped, int column) const {
    return column == 0 ? Cell{displayText(skipped.file)} : proseCell(displayText(skipped.cause), Tone::Plain);
}

} // namespace grantscope
