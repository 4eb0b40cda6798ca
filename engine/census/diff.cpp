#include "engine/census/diff.h"

#include "engine/base/text.h"
#include "engine/census/path_table.h"
#include "engine/census/stable_names.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

using ModePairs = std::vector<std::pair<CensusMode, CensusMode>>;

// Calls `visit(before, after)`, with null for a side that lacks the key. Both lists are sorted by it.
template <typename Item, typename Key, typename Visit>
void alignSorted(const std::vector<Item>& before, const std::vector<Item>& after, Key key, Visit visit) {
    auto left = before.begin();
    auto right = after.begin();
    while (left != before.end() || right != after.end()) {
        const int order = left == before.end()   ? 1
                          : right == after.end() ? -1
                                                 : ((*left).*key).compare((*right).*key);
        visit(order <= 0 ? &*left++ : nullptr, order >= 0 ? &*right++ : nullptr);
    }
}

template <typename Item>
CensusRisk putRiskiestFirst(std::vector<Item>& items) {
    if (!std::ranges::is_sorted(items, {}, &Item::risk))
        std::ranges::stable_sort(items, {}, &Item::risk);
    return items.empty() ? CensusRisk::None : items.front().risk;
}

std::string installationText(const ToolSummary* tool) {
    const CensusRecord* record = tool != nullptr ? tool->anyRecord() : nullptr;
    if (record == nullptr)
        return tool != nullptr ? "unavailable" : "";
    return record->version.empty() ? "installed" : record->version;
}

class CensusDiffer {
public:
    CensusDiffer(const PolicyView& policy, DiffNames names, ModePairs modes)
        : judge_(policy), names_(names), modes_(std::move(modes)) {}

    CensusDiff compare(const CensusReport& before, const CensusReport& after) {
        alignSorted(summarizeTools(before), summarizeTools(after), &ToolSummary::name,
                    [this](const ToolSummary* left, const ToolSummary* right) { addTool(left, right); });
        putRiskiestFirst(diff_.tools);
        listChanges();
        return std::move(diff_);
    }

private:
    struct NamedPath {
        std::string_view name;
        const CensusPath* entry;
    };

    void addTool(const ToolSummary* before, const ToolSummary* after) {
        const bool ranBefore = before != nullptr && before->anyRecord() != nullptr;
        const bool ranAfter = after != nullptr && after->anyRecord() != nullptr;
        if (!ranBefore && !ranAfter)
            return;
        ToolDiff tool{(ranAfter ? after : before)->name, installationText(before), installationText(after)};
        if (ranBefore != ranAfter)
            tool.change = ranAfter ? CensusChangeKind::ToolAdded : CensusChangeKind::ToolRemoved;
        for (const auto& [modeBefore, modeAfter] : modes_) {
            CommandDiff command{modeAfter, ranBefore ? before->records.of(modeBefore) : nullptr,
                                ranAfter ? after->records.of(modeAfter) : nullptr};
            if (command.before == nullptr && command.after == nullptr)
                continue;
            compareCommand(command, ranBefore != ranAfter);
            tool.commands.push_back(std::move(command));
        }
        tool.risk = putRiskiestFirst(tool.commands);
        diff_.tools.push_back(std::move(tool));
    }

    void compareCommand(CommandDiff& command, bool wholeTool) {
        // A command that did not run says nothing about its paths.
        if (wholeTool || (command.before != nullptr && command.after != nullptr))
            alignSorted(namedPaths(command.before), namedPaths(command.after), &NamedPath::name,
                        [&](const NamedPath* left, const NamedPath* right) {
                            command.paths.push_back(comparePath(left != nullptr ? left->entry : nullptr,
                                                                right != nullptr ? right->entry : nullptr));
                        });
        command.risk = putRiskiestFirst(command.paths);
        if (resultText(command.before) == resultText(command.after))
            return;
        command.risk =
            std::min(command.risk, command.newlyFails() ? CensusRisk::NewFailure : CensusRisk::Ordinary);
        if (!wholeTool)
            command.change = CensusChangeKind::ResultChanged;
    }

    PathDiff comparePath(const CensusPath* before, const CensusPath* after) {
        PathDiff path{before, after};
        if (before == nullptr || after == nullptr)
            path.change = after != nullptr ? CensusChangeKind::PathAdded : CensusChangeKind::PathRemoved;
        else if (!std::ranges::is_permutation(before->words, after->words))
            path.change = CensusChangeKind::OutcomeChanged;
        else
            return path;

        path.reason = judge_.reasonFor(path.path());
        const bool newlyTouched =
            after != nullptr &&
            (before == nullptr || (after->has(censusSuccess) && !before->has(censusSuccess)));
        if (!newlyTouched || verdictOf(path.reason) != Verdict::Refused)
            path.risk = CensusRisk::Ordinary;
        else
            path.risk = path.reason == Reason::Credential ? CensusRisk::Credential : CensusRisk::RefusedPath;
        return path;
    }

    // Sorted by name, with one entry for each.
    std::vector<NamedPath> namedPaths(const CensusRecord* record) {
        std::vector<NamedPath> paths;
        if (record == nullptr)
            return paths;
        paths.reserve(record->paths.size());
        for (const CensusPath& entry : record->paths) {
            std::optional<std::string> stable =
                names_ == DiffNames::Stable ? stableCensusName(entry.path) : std::nullopt;
            paths.push_back({stable ? stableNames_.emplace_back(std::move(*stable)) : entry.path, &entry});
        }
        if (!std::ranges::is_sorted(paths, {}, &NamedPath::name))
            std::ranges::stable_sort(paths, {}, &NamedPath::name);

        std::size_t kept = 0;
        for (const NamedPath& path : paths) {
            if (kept == 0 || paths[kept - 1].name != path.name) {
                paths[kept++] = path;
                continue;
            }
            for (const std::string& word : path.entry->words) {
                if (const CensusPath*& first = paths[kept - 1].entry; !first->has(word)) {
                    diff_.merged.emplace_back(*first).words.push_back(word);
                    first = &diff_.merged.back();
                }
            }
        }
        paths.resize(kept);
        return paths;
    }

    void listChanges() {
        std::vector<CensusChange>& changes = diff_.changes;
        for (const ToolDiff& tool : diff_.tools) {
            if (tool.change != CensusChangeKind::None) {
                changes.push_back({tool.change, std::min(tool.risk, CensusRisk::Ordinary), &tool});
                continue;
            }
            for (const CommandDiff& command : tool.commands) {
                if (command.change != CensusChangeKind::None)
                    changes.push_back({command.change,
                                       command.newlyFails() ? CensusRisk::NewFailure : CensusRisk::Ordinary,
                                       &tool, &command});
                for (const PathDiff& path : command.paths)
                    if (path.change != CensusChangeKind::None)
                        changes.push_back({path.change, path.risk, &tool, &command, &path});
            }
        }
        putRiskiestFirst(changes);
    }

    CensusJudge judge_;
    DiffNames names_;
    ModePairs modes_;
    std::deque<std::string> stableNames_;
    CensusDiff diff_;
};

std::string sideText(const CensusChange& change, bool later) {
    if (change.path != nullptr) {
        const CensusPath* side = later ? change.path->after : change.path->before;
        return side != nullptr ? outcomeText(side->words) : "";
    }
    if (change.command != nullptr)
        return resultText(later ? change.command->after : change.command->before);
    return later ? change.tool->after : change.tool->before;
}

} // namespace

std::string_view nameOf(CensusChangeKind kind) {
    constexpr std::array names{
        "", "tool-added", "tool-removed", "path-added", "path-removed", "outcome-changed", "result-changed"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(CensusRisk risk) {
    constexpr std::array names{"credential newly touched", "newly refused path", "newly fails", "", ""};
    return names.at(static_cast<std::size_t>(risk));
}

DiffMark markOf(CensusChangeKind kind) {
    using enum DiffMark;
    constexpr std::array marks{Same, Added, Removed, Added, Removed, Changed, Changed};
    return marks.at(static_cast<std::size_t>(kind));
}

char symbolOf(DiffMark mark) {
    return std::string_view(" +-~").at(static_cast<std::size_t>(mark));
}

std::string CensusChange::beforeText() const {
    return sideText(*this, false);
}

std::string CensusChange::afterText() const {
    return sideText(*this, true);
}

std::size_t CensusDiff::count(DiffMark mark) const {
    return static_cast<std::size_t>(
        std::ranges::count(changes, mark, [](const CensusChange& change) { return markOf(change.kind); }));
}

std::size_t CensusDiff::count(CensusRisk risk) const {
    return static_cast<std::size_t>(std::ranges::count(changes, risk, &CensusChange::risk));
}

std::string CensusDiff::summary() const {
    if (changes.empty())
        return "No changes";
    return fmt::format("{}: {} added, {} removed, {} changed", counted(changes.size(), "change"),
                       count(DiffMark::Added), count(DiffMark::Removed), count(DiffMark::Changed));
}

CensusDiff diffReports(const PolicyView& policy, const CensusReport& before, const CensusReport& after,
                       DiffNames names) {
    const std::vector<CensusMode> modesBefore = modesOf(before);
    const std::vector<CensusMode> modesAfter = modesOf(after);
    ModePairs modes;
    std::vector<std::string> notes;
    for (const CensusMode mode : censusModes) {
        const bool inBefore = std::ranges::count(modesBefore, mode) > 0;
        const bool inAfter = std::ranges::count(modesAfter, mode) > 0;
        if (inBefore == inAfter || modesBefore.empty() || modesAfter.empty())
            modes.emplace_back(mode, mode);
        else
            notes.push_back(fmt::format("Only the {} report has the {} mode, so it is not compared.",
                                        inAfter ? "new" : "old", nameOf(mode)));
    }
    CensusDiff diff = CensusDiffer(policy, names, std::move(modes)).compare(before, after);
    diff.notes = std::move(notes);
    return diff;
}

CensusDiff diffModes(const PolicyView& policy, const CensusReport& report, CensusMode before,
                     CensusMode after, DiffNames names) {
    return CensusDiffer(policy, names, {{before, after}}).compare(report, report);
}

} // namespace grantscope
