#include "model/compare/compared_model.h"

#include <QRegularExpression>
#include <QStringMatcher>
#include <span>

namespace grantscope {
namespace {

Cell comparedCell(const ComparedRow& row, int column, bool isGroup) {
    const bool quiet = row.mark == DiffMark::Unknown || (row.mark == DiffMark::Same && !isGroup);
    const auto side = [&](const QString& text) {
        return text.isEmpty() && !isGroup ? proseCell(QStringLiteral("–"))
                                          : proseCell(text, quiet || isGroup ? Tone::Muted : Tone::Plain);
    };
    switch (column) {
    case ComparedModel::What:
        // The command line's tilde would be lost beside that of a path.
        return {row.mark == DiffMark::Same
                    ? row.what
                    : QStringLiteral("%1  %2").arg(QStringLiteral(" +−≠?").at(static_cast<int>(row.mark)),
                                                   row.what),
                quiet && row.tone == Tone::Plain ? Tone::Muted : row.tone};
    case ComparedModel::Before:
        return side(row.before);
    case ComparedModel::After:
        return side(row.after);
    case ComparedModel::Verdict:
        return row.reason ? verdictCell(*row.reason) : Cell();
    default:
        return proseCell(row.note, row.tone == Tone::Plain ? Tone::Muted : row.tone);
    }
}

} // namespace

void ComparedModel::show(ComparedPtr compared) {
    const ComparedPtr earlier = std::exchange(compared_, std::move(compared)); // the old rows point into it
    rebuild();
}

void ComparedModel::setFilter(const QString& text) {
    static const QRegularExpression mark(QStringLiteral("^[+−≠?]  ")); // as copied from a row
    filter_ = QString(text).remove(mark).trimmed();
    rebuild();
}

void ComparedModel::rebuild() {
    const QStringMatcher matcher(filter_, Qt::CaseInsensitive);
    const auto holds = [&](const QString& text) { return filter_.isEmpty() || matcher.indexIn(text) >= 0; };
    beginResetModel();
    groups_.clear();
    changes_.clear();
    for (const ComparedGroup& group :
         compared_ ? std::span(compared_->groups) : std::span<const ComparedGroup>()) {
        const bool named = holds(group.head.what);
        const auto number = static_cast<int>(groups_.size());
        ShownGroup shown{&group};
        for (const ComparedRow& row : group.rows)
            if (named || holds(row.what) || holds(row.note) || holds(row.after) || holds(row.before) ||
                holds(row.programs))
                shown.rows.push_back(&row);
        if (!named && shown.rows.empty())
            continue;
        if (group.head.isChange)
            changes_.emplace_back(number, -1);
        for (int place = 0; const ComparedRow* row : shown.rows) {
            if (row->isChange)
                changes_.emplace_back(number, place);
            ++place;
        }
        groups_.push_back(std::move(shown));
    }
    endResetModel();
}

// A row's internal id is its group's number plus one, and a group's is 0.
ComparedModel::Place ComparedModel::placeOf(const QModelIndex& index) {
    return index.internalId() == 0 ? Place(index.row(), -1)
                                   : Place(static_cast<int>(index.internalId()) - 1, index.row());
}

QModelIndex ComparedModel::indexOf(Place place) const {
    const auto [group, row] = place;
    return row < 0 ? createIndex(group, 0, quintptr{0})
                   : createIndex(row, 0, static_cast<quintptr>(group) + 1);
}

const ComparedRow* ComparedModel::rowAt(const QModelIndex& index) const {
    if (!index.isValid())
        return nullptr;
    const auto [group, row] = placeOf(index);
    const ShownGroup& shown = groups_.at(static_cast<std::size_t>(group));
    return row < 0 ? &shown.group->head : shown.rows.at(static_cast<std::size_t>(row));
}

QModelIndex ComparedModel::find(const QString& group, const QString& what) const {
    const auto shown =
        std::ranges::find_if(groups_, [&](const ShownGroup& each) { return each.group->head.what == group; });
    if (shown == groups_.end())
        return {};
    const auto row = std::ranges::find_if(shown->rows, [&](const ComparedRow* each) {
        return what.isEmpty() ? each->isChange : each->what == what;
    });
    return indexOf({static_cast<int>(shown - groups_.begin()),
                    row == shown->rows.end() ? -1 : static_cast<int>(row - shown->rows.begin())});
}

QModelIndex ComparedModel::changeBeside(const QModelIndex& from, bool forwards) const {
    if (changes_.empty())
        return {};
    if (forwards) {
        const auto next = std::ranges::upper_bound(changes_, placeOf(from));
        return indexOf(next == changes_.end() ? changes_.front() : *next);
    }
    const auto here = std::ranges::lower_bound(changes_, placeOf(from));
    return indexOf(here == changes_.begin() ? changes_.back() : *std::prev(here));
}

std::size_t ComparedModel::changeNumber(const QModelIndex& index) const {
    const auto found = std::ranges::lower_bound(changes_, placeOf(index));
    return found != changes_.end() && *found == placeOf(index)
               ? static_cast<std::size_t>(found - changes_.begin()) + 1
               : 0;
}

QModelIndexList ComparedModel::groupsToExpand(std::size_t rowLimit) const {
    QModelIndexList expanded;
    std::size_t rows = 0;
    for (int number = 0; const ShownGroup& shown : groups_) {
        const QModelIndex group = indexOf({number++, -1});
        if (shown.group->folded && filter_.isEmpty())
            continue;
        if (rows += shown.rows.size(); rows > rowLimit)
            break;
        expanded << group;
    }
    return expanded;
}

QModelIndex ComparedModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent)
               ? createIndex(row, column, parent.isValid() ? static_cast<quintptr>(parent.row()) + 1 : 0)
               : QModelIndex();
}

QModelIndex ComparedModel::parent(const QModelIndex& child) const {
    return child.internalId() == 0 ? QModelIndex() : indexOf({placeOf(child).first, -1});
}

int ComparedModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid())
        return static_cast<int>(groups_.size());
    return parent.column() > 0 || parent.internalId() != 0
               ? 0
               : static_cast<int>(groups_.at(static_cast<std::size_t>(parent.row())).rows.size());
}

QVariant ComparedModel::data(const QModelIndex& index, int role) const {
    const ComparedRow* row = rowAt(index);
    if (row == nullptr)
        return {};
    if (role == RowToneRole)
        return static_cast<int>(row->tone);
    return comparedCell(*row, index.column(), index.internalId() == 0).data(role);
}

QVariant ComparedModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const QStringList headings{QObject::tr("What changed"), QObject::tr("Old"), QObject::tr("New"),
                               QObject::tr("The policy"), QObject::tr("Why it matters")};
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return (compared_ && !compared_->headings.isEmpty() ? compared_->headings : headings).value(section);
}

} // namespace grantscope
