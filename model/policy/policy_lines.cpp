#include "model/policy/policy_lines.h"

#include "engine/base/paths.h"
#include "engine/policy/words.h"
#include "model/common/text.h"
#include "model/review/home_search.h"

#include <QStringList>

namespace grantscope {
namespace {

class Arranger {
public:
    Arranger(PolicyLines& result, const PolicyQuery& query, std::stop_token stop)
        : result_(result), source_(*result.source), query_(query), stop_(std::move(stop)),
          words_(query.asked.empty() ? query.filter.split(' ', Qt::SkipEmptyParts)
                                     : QStringList(displayPath(source_.machine(), query.asked))) {}

    // The answer stands above the other matches, unless it is the only one.
    void addAsked() {
        const auto isAsked = [this](const PolicyLine& line) {
            return line.row != nullptr && line.row->path == query_.asked;
        };
        std::vector<PolicyLine>& lines = result_.lines;
        const auto listed = static_cast<std::size_t>(std::ranges::count_if(lines, isAsked));
        if (listed == 0 || listed < result_.matching)
            lines.insert(lines.begin(), {.row = rowAt(query_.asked)});
        result_.matching = std::max<std::size_t>(result_.matching, 1);
    }

    void addGroups(const std::vector<PolicyGroup>& groups) {
        for (const PolicyGroup& group : groups) {
            std::vector<PolicyLine>& lines = result_.lines;
            PolicyLine heading{.group = &group, .open = isOpen(group.key)};
            const std::size_t place = lines.size();
            lines.push_back(heading);
            for (const PolicyRow* row : group.rows) {
                if (!matches(*row, group.title))
                    continue;
                ++heading.rows;
                heading.admitted += verdictOf(row->read) == Verdict::Admitted ? 1 : 0;
                if (heading.open)
                    lines.push_back({.group = &group, .row = row, .depth = 1});
            }
            heading.foldable = heading.rows > 0;
            lines[place] = heading;
            if (heading.rows == 0 && !matches({}, group.title))
                lines.pop_back();
            result_.matching += heading.rows;
            result_.total += group.rows.size();
        }
    }

    void addFolders() {
        for (const auto& [path, row] : source_.byPath())
            if (matches(*row, {}))
                addWayTo(row->path);
        if (!query_.shown.empty() && words_.isEmpty())
            addWayTo(query_.shown);
        if (query_.searchesHome) {
            const std::vector<std::string> found = searchHome(source_.machine(), words_.join(' '), stop_);
            for (const std::string& path : found)
                addWayTo(path);
            result_.searchWasCut = found.size() == homeSearchLimit;
        }
        for (const std::string& top : {source_.machine().home(), std::string("/")})
            if (words_.isEmpty() || inside_.contains(top))
                addFolderLine(rowAt(top), 0);
        result_.total = std::max(result_.matching, words_.isEmpty() ? 0 : source_.byPath().size());
    }

private:
    bool isOpen(const std::string& key) const { return query_.toggled.contains(key) == words_.isEmpty(); }

    bool matches(const PolicyRow& row, const QString& title) const {
        const std::string_view verdict = row.path.empty() ? "" : wordsFor(verdictOf(row.read));
        return std::ranges::all_of(words_, [&](const QString& word) {
            const auto in = [&word](const auto& text) { return text.contains(word, Qt::CaseInsensitive); };
            return in(row.shown) || in(title) || in(row.why) ||
                   in(QLatin1String(verdict.data(), std::ssize(verdict))) ||
                   (query_.grouping != Grouping::Tool && in(row.tools));
        });
    }

    const PolicyRow* rowAt(const std::string& path) {
        const auto known = source_.byPath().find(path);
        return known != source_.byPath().end()
                   ? known->second
                   : result_.fromDisk.emplace_back(std::make_unique<PolicyRow>(source_.judge(path))).get();
    }

    // Home is a top of its own, so a way ends there.
    void addWayTo(std::string path) {
        while (path != "/" && path != source_.machine().home()) {
            std::string parent = parentPath(path);
            if (!inside_[parent].insert(std::move(path)).second)
                return;
            path = std::move(parent);
        }
    }

    void addFolderLine(const PolicyRow* row, int depth) {
        const auto known = inside_.find(row->path);
        const bool listsDisk = row->directory && words_.isEmpty();
        const bool foldable = listsDisk || known != inside_.end();
        const bool open = foldable && isOpen(row->path);
        result_.lines.push_back({.row = row, .depth = depth, .foldable = foldable, .open = open});
        ++result_.matching;
        if (!open)
            return;
        std::set<std::string> paths =
            known != inside_.end() ? std::move(known->second) : std::set<std::string>();
        if (listsDisk) // the row of one that runs could read, but we cannot list, says so
            for (const DirectoryEntry& entry : tryListDirectory(row->path).value_or(DirectoryEntries()))
                paths.insert(joinPath(row->path, entry.name));
        paths.erase(source_.machine().home());
        std::vector<const PolicyRow*> children;
        for (const std::string& path : paths)
            if (!stop_.stop_requested())
                children.push_back(rowAt(path));
        std::ranges::stable_sort(children, [](const PolicyRow* first, const PolicyRow* second) {
            const auto rank = [](const PolicyRow* of) { return std::pair(!of->exists(), !of->directory); };
            return rank(first) != rank(second) ? rank(first) < rank(second)
                                               : first->shown.compare(second->shown, Qt::CaseInsensitive) < 0;
        });
        for (const PolicyRow* child : children)
            addFolderLine(child, depth + 1);
    }

    PolicyLines& result_;
    const PolicyRows& source_;
    const PolicyQuery& query_;
    std::stop_token stop_;
    QStringList words_;
    std::map<std::string, std::set<std::string>> inside_; ///< for each folder, the paths to list in it
};

} // namespace

PolicyLines arrangePolicyRows(std::shared_ptr<const PolicyRows> rows, const PolicyQuery& query,
                              const std::stop_token& stop) {
    PolicyLines result{.source = std::move(rows), .grouping = query.grouping};
    Arranger arranger(result, query, stop);
    if (query.grouping == Grouping::Folder)
        arranger.addFolders();
    else
        arranger.addGroups(query.grouping == Grouping::Tool ? result.source->tools()
                                                            : result.source->sources());
    if (!query.asked.empty())
        arranger.addAsked();
    return result;
}

} // namespace grantscope
