#include "model/policy/policy_table_model.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/review/review.h"
#include "model/common/text.h"

namespace grantscope {

Cell writingCell(Writing writing) {
    switch (writing) {
    case Writing::Admitted:
        return {verdictCell(Verdict::Admitted).text, Tone::Warning};
    case Writing::ToLayer:
        return {.text = QObject::tr("to a layer"),
                .toolTip = QObject::tr("A run's writes go to a private layer, and never to your files")};
    case Writing::Held:
        return {.text = QObject::tr("held"),
                .toolTip = QObject::tr("A run's writes wait until you accept them")};
    case Writing::Entries:
        return {.text = QObject::tr("its entries"),
                .tone = Tone::Warning,
                .toolTip = QObject::tr("What is in it can be written, but it takes no new entries")};
    case Writing::Asks:
        return {QObject::tr("asks first"), Tone::Muted};
    case Writing::Refused:
        break;
    }
    return {verdictCell(Verdict::Refused).text, Tone::Muted};
}

PolicyTableModel::PolicyTableModel(Job::Failure failed, QObject* parent)
    : QAbstractTableModel(parent), failed_(std::move(failed)) {}

void PolicyTableModel::setSubject(const InspectedPtr& subject, const PolicyPtr& own,
                                  const ReportPtr& census) {
    secretsJob_.cancel();
    rowsJob_.start(
        [subject, own, census](const std::stop_token& stop) {
            return std::make_shared<const PolicyRows>(
                subject->view(), subject->otherSettings() ? nullptr : own, *census, stop);
        },
        [this, subject, own](std::shared_ptr<const PolicyRows> rows) {
            rows_ = std::move(rows);
            // At first one group is open, to show what the others hold, unless it would push them out of
            // sight.
            constexpr std::size_t mostRowsOpenAtFirst = 10;
            if (!rows_->tools().empty() && rows_->tools().front().rows.size() <= mostRowsOpenAtFirst)
                opened_.try_emplace(Grouping::Tool, std::set{rows_->tools().front().key});
            opened_[Grouping::Folder].insert(rows_->machine().home());
            arrange();
            findSecrets(subject, own);
        },
        [this](const QString& failure) {
            linesJob_.cancel();
            rows_.reset();
            showLines({});
            failed_(failure);
        });
}

void PolicyTableModel::findSecrets(const InspectedPtr& subject, const PolicyPtr& own) {
    secretsJob_.start(
        [subject, own](const std::stop_token& stop) {
            Exposures found;
            const Review reviewed = review(subject, untilStopped(stop), {.own = own});
            for (const Finding& finding : reviewed.findings)
                if (finding.gap)
                    found.gaps.insert(finding.path);
                else if (finding.secret && !finding.hidden && !finding.isUncertain())
                    found.secrets.emplace(realPath(finding.path), finding);
            return found;
        },
        [this](Exposures found) {
            exposures_ = std::move(found);
            if (rowCount() > 0)
                emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1));
        },
        failed_);
}

void PolicyTableModel::setGrouping(Grouping grouping) {
    grouping_ = grouping;
    closedUnderFilter_.clear();
    arrange();
}

void PolicyTableModel::setFilter(const QString& text, const std::string& asked) {
    filter_ = text.trimmed();
    asked_ = asked;
    closedUnderFilter_.clear();
    arrange();
}

std::set<std::string>& PolicyTableModel::toggled() {
    return filter_.isEmpty() ? opened_[grouping_] : closedUnderFilter_;
}

void PolicyTableModel::setOpen(int number, bool open) {
    if (!line(number).foldable)
        return;
    if (open == filter_.isEmpty())
        toggled().insert(line(number).foldKey());
    else
        toggled().erase(line(number).foldKey());
    arrange(grouping_ == Grouping::Folder && !filter_.isEmpty());
}

void PolicyTableModel::setAllOpen(bool open) {
    toggled().clear();
    if (open == filter_.isEmpty())
        for (const PolicyLine& each : lines_.lines)
            if (each.row == nullptr)
                toggled().insert(each.foldKey());
    arrange();
}

void PolicyTableModel::reveal(Grouping grouping, const Place& place) {
    if (grouping == Grouping::Folder) {
        revealed_ = place.path;
        for (std::string above = place.path; above != "/"; above = parentPath(above))
            opened_[grouping].insert(above);
        opened_[grouping].insert("/");
    } else {
        opened_[grouping] = {place.group};
    }
    setGrouping(grouping);
}

// A search of home is slow, so what is known already shows first.
void PolicyTableModel::arrange(bool searchesHome) {
    if (!rows_)
        return;
    const PolicyQuery query{grouping_, filter_, asked_, revealed_, toggled(), searchesHome};
    linesJob_.start(
        [rows = rows_, query](const std::stop_token& stop) { return arrangePolicyRows(rows, query, stop); },
        [this, searchesHome](PolicyLines lines) {
            if (grouping_ == Grouping::Folder && !filter_.isEmpty() && !searchesHome)
                arrange(true);
            showLines(std::move(lines));
        },
        [this](const QString& failure) {
            showLines({});
            failed_(failure);
        });
}

void PolicyTableModel::showLines(PolicyLines lines) {
    beginResetModel();
    lines_ = std::move(lines);
    endResetModel();
}

PolicyTableModel::Place PolicyTableModel::placeOf(int number) const {
    const PolicyLine& at = line(number);
    return {at.group != nullptr ? at.group->key : "", at.row != nullptr ? at.row->path : ""};
}

int PolicyTableModel::find(const Place& place) const {
    const auto found = std::ranges::find_if(lines_.lines, [&place](const PolicyLine& each) {
        // A place with no group is that path wherever it is listed.
        const bool inGroup = place.group.empty() ? each.row != nullptr
                                                 : each.group != nullptr && each.group->key == place.group;
        return inGroup && (each.row != nullptr ? each.row->path == place.path : place.path.empty());
    });
    return found != lines_.lines.end() ? static_cast<int>(found - lines_.lines.begin()) : -1;
}

const Finding* PolicyTableModel::exposureAt(const PolicyRow& row) const {
    if (!row.exists() || row.alone || verdictOf(row.read) == Verdict::Refused)
        return nullptr;
    for (std::string above = row.real; above != "/"; above = parentPath(above))
        if (const auto found = exposures_.secrets.find(above); found != exposures_.secrets.end())
            return &found->second;
    return nullptr;
}

bool PolicyTableModel::holdsExposure(const PolicyRow& row) const {
    if (!row.directory || row.alone || verdictOf(row.read) == Verdict::Refused)
        return false;
    const auto next = exposures_.secrets.lower_bound(row.real == "/" ? row.real : row.real + '/');
    return next != exposures_.secrets.end() && isWithin(next->first, row.real);
}

int PolicyTableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(lines_.lines.size());
}

int PolicyTableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

Cell PolicyTableModel::headingCell(const PolicyLine& line, int column) const {
    const PolicyGroup& group = *line.group;
    if (column == Path) {
        const QString state = lines_.grouping == Grouping::Tool ? tr("%1 (not installed)") : tr("%1 (off)");
        return group.dimmed ? Cell{state.arg(group.title), Tone::Muted} : Cell{group.title};
    }
    if (column == Read && line.rows > 0)
        return proseCell(tr("%1 of %2 admitted").arg(displayCount(line.admitted), displayCount(line.rows)));
    // A tool is described by what admits its paths, which says nothing of a filter's refused ones.
    const bool describes = lines_.grouping != Grouping::Tool || line.admitted > 0 || line.rows == 0;
    return proseCell(column == Why && describes ? group.about : QString());
}

Cell PolicyTableModel::rowCell(const PolicyLine& line, int column) const {
    const PolicyRow& row = *line.row;
    switch (column) {
    case Path: {
        const bool inFolder = line.group == nullptr && line.depth > 0;
        QString name = inFolder ? displayText(baseName(row.path)) : row.shown;
        if (inFolder && (row.directory || line.foldable))
            name += '/';
        return {.text = name,
                .tone = row.exists() ? Tone::Plain : Tone::Muted,
                .toolTip = row.exists() ? row.shown : tr("%1 is not on this machine").arg(row.shown)};
    }
    case Read: {
        Cell verdict = verdictCell(row.read);
        if (const Finding* finding = exposureAt(row); finding != nullptr && row.read != Reason::Asks)
            verdict.tone = finding->isAccepted() ? Tone::Info : Tone::Bad;
        else if (holdsExposure(row) || exposures_.gaps.contains(row.real))
            verdict.tone = Tone::Warning;
        return verdict;
    }
    case Write:
        return writingCell(row.writing);
    case Tools:
        return proseCell(row.tools);
    default:
        break;
    }
    if (const Finding* finding = exposureAt(row))
        return proseCell((finding->isAccepted() ? tr("holds %1, accepted; %2") : tr("holds %1; %2"))
                             .arg(displayText(finding->secret.value().holds), row.why),
                         finding->isAccepted() ? Tone::Info : Tone::Bad);
    if (exposures_.gaps.contains(row.real))
        return proseCell(tr("could not be examined; %1").arg(row.why), Tone::Warning);
    if (holdsExposure(row))
        return proseCell(tr("has a readable secret; %1").arg(row.why), Tone::Warning);
    // Under a preset's own heading, its name would only take the room of the reason.
    const QString prefix = line.group != nullptr ? line.group->title + ": " : QString();
    return proseCell(lines_.grouping == Grouping::Preset && row.why.startsWith(prefix)
                         ? row.why.mid(prefix.size())
                         : row.why,
                     Tone::Plain);
}

QVariant PolicyTableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    const PolicyLine& at = line(index.row());
    if (role == Qt::AccessibleDescriptionRole && at.foldable)
        return at.open ? tr("expanded") : tr("collapsed");
    return (at.row != nullptr ? rowCell(at, index.column()) : headingCell(at, index.column())).data(role);
}

QVariant PolicyTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole)
        return {};
    return QStringList{tr("Path"), tr("Read"), tr("Write"), tr("Tools"), tr("Why")}.value(section);
}

} // namespace grantscope
