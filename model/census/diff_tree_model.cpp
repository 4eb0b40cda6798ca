#include "model/census/diff_tree_model.h"

#include "engine/census/words.h"
#include "model/census/census_tables.h"
#include "model/common/text.h"

#include <cstring>

namespace grantscope {
namespace {

using Subject = DiffTreeModel::Subject;

CensusChangeKind changeOf(const Subject& row) {
    if (row.tool->change != CensusChangeKind::None || row.command == nullptr)
        return row.tool->change;
    return row.path != nullptr ? row.path->change : row.command->change;
}

// A tool's row has the gravest risk beneath it.
CensusRisk riskOf(const Subject& row) {
    if (row.path != nullptr)
        return row.path->risk;
    if (row.command == nullptr)
        return row.tool->risk;
    return row.command->newlyFails() ? CensusRisk::NewFailure
           : isChange(changeOf(row)) ? CensusRisk::Ordinary
                                     : CensusRisk::None;
}

Cell diffSideCell(const Subject& row, bool later) {
    if (row.path != nullptr) {
        const CensusPath* side = later ? row.path->after : row.path->before;
        Cell outcomes = censusOutcomesCell(side != nullptr ? side->words : std::vector<std::string>());
        if (const std::string text = row.path->sideText(later); !text.empty())
            outcomes.text = displayText(text);
        if (side != nullptr)
            outcomes.toolTip = displayCensusPath(side->path) + '\n' + outcomes.toolTip;
        return outcomes;
    }
    if (row.command == nullptr) {
        const std::string& text = later ? row.tool->after : row.tool->before;
        const bool tells = text != "installed" || row.tool->change != CensusChangeKind::None;
        if (text == "unavailable")
            return proseCell(QObject::tr("not installed"));
        return proseCell(text.empty() ? QStringLiteral("–") : tells ? displayText(text) : QString());
    }
    const CensusRecord* record = later ? row.command->after : row.command->before;
    Cell result = censusResultCell(resultOf(record));
    result.text = record == nullptr && changeOf(row) == CensusChangeKind::NotMeasured
                      ? displayText(notMeasuredText)
                      : displayText(resultText(record));
    return result;
}

Cell diffCell(const Subject& row, int column, bool topLevel) {
    const DiffMark mark = markOf(changeOf(row));
    switch (column) {
    case DiffTreeModel::Name: {
        const QString name = topLevel              ? displayText(row.tool->name)
                             : row.path != nullptr ? displayCensusPath(row.path->path())
                                                   : QObject::tr("result");
        if (mark == DiffMark::Same)
            return {name, topLevel && row.tool->risk != CensusRisk::None ? Tone::Plain : Tone::Muted};
        // The command line's tilde would be lost beside that of a path.
        return {QStringLiteral("%1  %2").arg(QStringLiteral(" +−≠?").at(static_cast<int>(mark)), name),
                mark == DiffMark::Unknown ? Tone::Muted : toneOf(riskOf(row))};
    }
    case DiffTreeModel::Mode:
        return proseCell(displayText(
            CensusChange{changeOf(row), riskOf(row), row.tool, row.command, row.path}.modesText()));
    case DiffTreeModel::Before:
    case DiffTreeModel::After:
        return diffSideCell(row, column == DiffTreeModel::After);
    case DiffTreeModel::Verdict: {
        if (row.path == nullptr || row.path->change == CensusChangeKind::None)
            return {};
        Cell verdict = verdictCell(verdictOf(row.path->reason));
        verdict.toolTip = displayText(rulingWords(row.path->reason));
        return verdict;
    }
    default:
        return proseCell(displayText(nameOf(riskOf(row))),
                         mark == DiffMark::Same ? Tone::Muted : toneOf(riskOf(row)));
    }
}

} // namespace

Tone toneOf(CensusRisk risk) {
    switch (risk) {
    case CensusRisk::Credential:
        return Tone::Bad;
    case CensusRisk::RefusedPath:
    case CensusRisk::NewFailure:
        return Tone::Warning;
    case CensusRisk::Ordinary:
    case CensusRisk::None:
        return Tone::Plain;
    }
    return {};
}

void DiffTreeModel::show(ComparisonPtr comparison) {
    const ComparisonPtr earlier =
        std::exchange(comparison_, std::move(comparison)); // the old rows point into it
    rebuild();
}

void DiffTreeModel::setFilter(bool changesOnly, const QString& text) {
    changesOnly_ = changesOnly;
    // A path that was copied from a row begins with a symbol and with ~.
    filter_ = text.mid(text.indexOf("~/") + 1).section("  ", -1).trimmed().toStdString();
    rebuild();
}

void DiffTreeModel::rebuild() {
    beginResetModel();
    nodes_.assign(1, {});
    changes_.clear();
    if (comparison_)
        for (const ToolDiff& tool : comparison_->diff.tools)
            addTool(tool);
    endResetModel();
}

void DiffTreeModel::addTool(const ToolDiff& tool) {
    const auto matches = [this](const std::string& text) {
        return ::strcasestr(text.c_str(), filter_.c_str()) != nullptr;
    };
    const bool named = matches(std::string(tool.name));
    // Two modes of one report are one command for each tool, whose result then stands on the tool's row.
    const bool oneCommand = comparison_->after.mode && !tool.commands.empty();
    const Subject top{&tool, oneCommand ? &tool.commands.front() : nullptr};

    std::vector<Subject> rows;
    for (const CommandDiff& command : tool.commands) {
        if (named && !oneCommand && (!changesOnly_ || isChange(command.change)))
            rows.push_back({&tool, &command});
        for (const PathDiff& path : command.paths)
            if (!path.repeat && (!changesOnly_ || isChange(path.change)) && (named || matches(path.path())))
                rows.push_back({&tool, &command, &path});
    }
    if (rows.empty() && !(named && (!changesOnly_ || isChange(changeOf(top)))))
        return;
    std::ranges::stable_sort(rows, {}, riskOf);
    const std::size_t parent = addNode(0, top);
    for (const Subject& row : rows)
        addNode(parent, row);
}

std::size_t DiffTreeModel::addNode(std::size_t parent, const Subject& subject) {
    const std::size_t node = nodes_.size();
    nodes_.push_back({subject, parent, static_cast<int>(nodes_[parent].children.size())});
    nodes_[parent].children.push_back(node);
    if (isChange(changeOf(subject)) && (parent == 0 || subject.tool->change == CensusChangeKind::None))
        changes_.push_back(node);
    return node;
}

QModelIndex DiffTreeModel::indexOf(std::size_t node) const {
    return node == 0 ? QModelIndex() : createIndex(nodes_[node].row, 0, node);
}

DiffTreeModel::Subject DiffTreeModel::subject(const QModelIndex& index) const {
    return nodeAt(index).subject;
}

QModelIndex DiffTreeModel::find(const Subject& like) const {
    const auto key = [](const Subject& row) {
        return std::tuple(row.tool->name,
                          row.command != nullptr ? std::optional(row.command->mode) : std::nullopt,
                          row.path != nullptr ? std::string_view(row.path->path()) : std::string_view());
    };
    for (std::size_t node = 1; like.tool != nullptr && node < nodes_.size(); ++node)
        if (key(nodes_[node].subject) == key(like))
            return indexOf(node);
    return {};
}

QModelIndex DiffTreeModel::changeBeside(const QModelIndex& from, bool forwards) const {
    if (changes_.empty())
        return {};
    if (forwards) {
        const auto next = std::ranges::upper_bound(changes_, from.internalId());
        return indexOf(next == changes_.end() ? changes_.front() : *next);
    }
    const auto here = std::ranges::lower_bound(changes_, from.internalId());
    return indexOf(here == changes_.begin() ? changes_.back() : *std::prev(here));
}

std::size_t DiffTreeModel::changeNumber(const QModelIndex& index) const {
    const auto found = std::ranges::lower_bound(changes_, index.internalId());
    return found != changes_.end() && *found == index.internalId()
               ? static_cast<std::size_t>(found - changes_.begin()) + 1
               : 0;
}

QModelIndexList DiffTreeModel::rowsToExpand(std::size_t rowLimit) const {
    QModelIndexList rows;
    std::size_t shown = 0;
    for (std::size_t node = 1; node < nodes_.size(); ++node) {
        const Node& row = nodes_[node];
        if (row.children.empty() || (row.subject.tool->risk == CensusRisk::None && filter_.empty()))
            continue;
        if (shown += row.children.size(); shown > rowLimit)
            break;
        rows << indexOf(node);
    }
    return rows;
}

QModelIndex DiffTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, nodeAt(parent).children[static_cast<std::size_t>(row)])
               : QModelIndex();
}

QModelIndex DiffTreeModel::parent(const QModelIndex& child) const {
    return indexOf(nodeAt(child).parent);
}

int DiffTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(nodeAt(parent).children.size());
}

QVariant DiffTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const Node& node = nodeAt(index);
    if (role == RowToneRole)
        return static_cast<int>(isChange(changeOf(node.subject)) ? toneOf(riskOf(node.subject))
                                                                 : Tone::Plain);
    return diffCell(node.subject, index.column(), node.parent == 0).data(role);
}

QVariant DiffTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const QStringList headings{QObject::tr("Tool and path"), QObject::tr("Mode"),       QObject::tr("Old"),
                               QObject::tr("New"),           QObject::tr("The policy"), QObject::tr("Risk")};
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? headings.value(section) : QVariant();
}

} // namespace grantscope
