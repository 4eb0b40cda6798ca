#include "engine/census/diff.h"

#include "engine/base/text.h"
#include "engine/census/deed_diff.h"
#include "engine/census/path_table.h"
#include "engine/census/stable_names.h"
#include "engine/census/words.h"
#include "engine/policy/rules/caches.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <utility>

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

bool sawWholeHome(const CensusReport& report) {
    return std::ranges::any_of(report.records, &CensusRecord::wholeHome);
}

// Whether a report that does not mention one of the other's tools never looked for it.
bool silenceIsNoAbsence(const CensusReport& report, const CensusReport& other) {
    return report.partial || report.pendingRecords > 0 || sawWholeHome(report) != sawWholeHome(other);
}

class CensusDiffer {
public:
    CensusDiffer(const PolicyView& policy, DiffNames names, ModePairs modes)
        : policy_(policy), judge_(policy), names_(names), modes_(std::move(modes)) {}

    CensusDiff compare(const CensusReport& before, const CensusReport& after) {
        diff_.before = &before;
        diff_.after = &after;
        beforeMayLackTools_ = silenceIsNoAbsence(before, after);
        afterMayLackTools_ = silenceIsNoAbsence(after, before);
        // Harn's report names no machine. That ours lacks one of its tools is no removal.
        ofUnlikeMachines_ = before.kernel.empty() != after.kernel.empty();
        alignSorted(summarizeTools(before), summarizeTools(after), &ToolSummary::name,
                    [this](const ToolSummary* left, const ToolSummary* right) { addTool(left, right); });
        std::ranges::stable_sort(diff_.tools, {}, [](const ToolDiff& tool) {
            return std::tuple(tool.change == CensusChangeKind::NotMeasured, isChange(tool.change), tool.risk);
        });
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
        // A specification's tool is measured only in the projects to which it applies.
        const bool specified = !(ranAfter ? after : before)->anyRecord()->specification.empty();
        if ((before == nullptr && (beforeMayLackTools_ || specified)) ||
            (after == nullptr && (afterMayLackTools_ || specified))) {
            tool.change = CensusChangeKind::NotMeasured;
            (ranAfter ? tool.before : tool.after) = notMeasuredText;
        } else if (ranBefore != ranAfter && ofUnlikeMachines_ && before != nullptr && after != nullptr) {
            tool.change = CensusChangeKind::NotMeasured;
        } else if (ranBefore != ranAfter) {
            tool.change = ranAfter ? CensusChangeKind::ToolAdded : CensusChangeKind::ToolRemoved;
        }
        for (const auto& [modeBefore, modeAfter] : modes_) {
            CommandDiff command{modeAfter, ranBefore ? before->records.of(modeBefore) : nullptr,
                                ranAfter ? after->records.of(modeAfter) : nullptr};
            if (command.before == nullptr && command.after == nullptr)
                continue;
            compareCommand(command, tool.change);
            tool.commands.push_back(std::move(command));
        }
        countEachPathOnce(tool);
        tool.deeds = compareDeeds(policy_, tool, names_);
        tool.risk = std::min(putRiskiestFirst(tool.commands), putRiskiestFirst(tool.deeds));
        diff_.tools.push_back(std::move(tool));
    }

    void compareCommand(CommandDiff& command, CensusChangeKind ofTool) {
        const bool onBothSides = command.before != nullptr && command.after != nullptr;
        if (!onBothSides && ofTool == CensusChangeKind::None) {
            command.change = CensusChangeKind::NotMeasured;
            return;
        }
        alignSorted(namedPaths(command.before), namedPaths(command.after), &NamedPath::name,
                    [&](const NamedPath* left, const NamedPath* right) {
                        PathDiff& path = command.paths.emplace_back(
                            PathDiff{left != nullptr ? left->entry : nullptr,
                                     right != nullptr ? right->entry : nullptr, command.mode});
                        comparePath(command, ofTool, path);
                    });
        command.risk = putRiskiestFirst(command.paths);
        if (ofTool == CensusChangeKind::NotMeasured ||
            resultText(command.before) == resultText(command.after))
            return;
        command.risk =
            std::min(command.risk, command.newlyFails() ? CensusRisk::NewFailure : CensusRisk::Ordinary);
        if (onBothSides)
            command.change = CensusChangeKind::ResultChanged;
    }

    void comparePath(const CommandDiff& command, CensusChangeKind ofTool, PathDiff& path) {
        const bool scopesDiffer = command.before != nullptr && command.after != nullptr &&
                                  command.before->wholeHome != command.after->wholeHome;
        if (path.before != nullptr && path.after != nullptr)
            return compareOutcomes(command, scopesDiffer, path);
        judgePath(command, path);
        const CensusRecord* silent = path.before == nullptr ? command.before : command.after;
        if (ofTool == CensusChangeKind::NotMeasured ||
            (scopesDiffer && !silent->wholeHome && !inConfigOrCache(path.path()))) {
            path.change = CensusChangeKind::NotMeasured;
            return;
        }
        path.change = path.after != nullptr ? CensusChangeKind::PathAdded : CensusChangeKind::PathRemoved;
        path.risk = path.after != nullptr ? riskOfTouching(path.reason) : CensusRisk::Ordinary;
    }

    void judgePath(const CommandDiff& command, PathDiff& path) {
        path.reason = judge_.reasonFor(path.path());
        const CensusRecord& record = *(path.after != nullptr ? command.after : command.before);
        if (!record.behaviour || !isWriting(useOf(record, path.path())))
            return;
        // A real run writes its own copy of a relocated cache, so the verdict on writing this one means
        // nothing.
        const std::string absolute = policy_.machine().locateForTool(path.path());
        if (relocationOf(policy_.machine(), absolute) != nullptr)
            return;
        path.access = Access::Write;
        if (verdictOf(path.reason) != Verdict::Refused)
            path.reason = policy_.judge(absolute, Access::Write).reason;
    }

    void compareOutcomes(const CommandDiff& command, bool scopesDiffer, PathDiff& path) {
        const bool sameOutcomes = std::ranges::is_permutation(path.before->words, path.after->words);
        const bool planted = !scopesDiffer && command.after->wholeHome;
        const bool readAfter = planted && command.after->read(*path.after);
        const bool readDiffers = planted && command.before->read(*path.before) != readAfter;
        const UseChange use = useChangeOf(command, path);
        if (sameOutcomes && !readDiffers && !use.writingDiffers && !use.gainsReader && !use.losesReader)
            return;
        judgePath(command, path);
        const bool credential = path.reason == Reason::Credential;
        // Where only one side had dummy credentials, they alone explain that it found one.
        if (credential ? scopesDiffer : sameOutcomes && !use.writingDiffers)
            return;
        path.change = CensusChangeKind::OutcomeChanged;
        path.onlyUseDiffers = sameOutcomes;
        const bool newlyReached = path.after->has(censusSuccess) && !path.before->has(censusSuccess);
        const bool goesFurther = newlyReached || (readDiffers && readAfter) ||
                                 (credential && use.gainsReader) ||
                                 (use.writingDiffers && path.access == Access::Write);
        path.risk = goesFurther ? riskOfTouching(path.reason) : CensusRisk::Ordinary;
    }

    static CensusRisk riskOfTouching(Reason reason) {
        if (reason == Reason::Credential)
            return CensusRisk::Credential;
        return verdictOf(reason) == Verdict::Refused ? CensusRisk::RefusedPath : CensusRisk::Ordinary;
    }

    // The gravest entry of a path stands for it, or else that of the first mode.
    void countEachPathOnce(ToolDiff& tool) const {
        std::map<std::string, PathDiff*> leads;
        for (CommandDiff& command : tool.commands) {
            for (PathDiff& path : command.paths) {
                if (path.change == CensusChangeKind::None || tool.commands.size() == 1)
                    continue;
                PathDiff*& lead = leads[stableName(path.path()).value_or(path.path())];
                if (lead == nullptr) {
                    lead = &path;
                } else if (path.risk < lead->risk) {
                    lead->repeat = true;
                    path.nextMode = std::exchange(lead, &path);
                } else {
                    path.repeat = true;
                    path.nextMode = std::exchange(lead->nextMode, &path);
                }
            }
        }
    }

    std::optional<std::string> stableName(const std::string& path) const {
        return names_ == DiffNames::Stable ? stableCensusName(path) : std::nullopt;
    }

    // Sorted by name, with one entry for each.
    std::vector<NamedPath> namedPaths(const CensusRecord* record) {
        std::vector<NamedPath> paths;
        if (record == nullptr)
            return paths;
        paths.reserve(record->paths.size());
        for (const CensusPath& entry : record->paths) {
            std::optional<std::string> stable = stableName(entry.path);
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
        const auto add = [this](const CensusChange& entry) {
            if (entry.kind != CensusChangeKind::None)
                (isChange(entry.kind) ? diff_.changes : diff_.unmeasured).push_back(entry);
        };
        for (const ToolDiff& tool : diff_.tools) {
            add({tool.change,
                 isChange(tool.change) ? std::min(tool.risk, CensusRisk::Ordinary) : CensusRisk::None,
                 &tool});
            if (isChange(tool.change))
                continue;
            for (const DeedDiff& deed : tool.deeds)
                add({.kind = deed.change, .risk = deed.risk, .tool = &tool, .deed = &deed});
            for (const CommandDiff& command : tool.commands) {
                add({command.change, command.newlyFails() ? CensusRisk::NewFailure : CensusRisk::Ordinary,
                     &tool, &command});
                for (const PathDiff& path : command.paths)
                    if (!path.repeat &&
                        (tool.change == CensusChangeKind::None || path.reason == Reason::Credential))
                        add({path.change, path.risk, &tool, &command, &path});
            }
        }
        std::ranges::stable_sort(diff_.changes, {}, [](const CensusChange& change) {
            return std::pair(isChange(change.tool->change), change.risk);
        });
        std::ranges::stable_sort(diff_.unmeasured, std::greater(), &CensusChange::isUnmeasuredCredential);
    }

    const PolicyView& policy_;
    CensusJudge judge_;
    bool ofUnlikeMachines_ = false;
    bool beforeMayLackTools_ = false;
    bool afterMayLackTools_ = false;
    DiffNames names_;
    ModePairs modes_;
    std::deque<std::string> stableNames_;
    CensusDiff diff_;
};

void noteWhatWasNotMeasured(CensusDiff& diff) {
    constexpr std::size_t mostNames = 8;
    const auto note = [&](std::string_view opening, std::vector<std::string> names) {
        if (names.empty())
            return;
        const std::size_t more = names.size() - std::min(names.size(), mostNames);
        names.resize(names.size() - more);
        diff.notes.push_back(fmt::format("{}: {}{}.", opening, joinText(names, ", "),
                                         more > 0 ? fmt::format(" and {} more", more) : ""));
    };
    std::vector<std::string> credentials;
    for (const CensusChange& entry : diff.unmeasured)
        if (entry.isUnmeasuredCredential())
            credentials.push_back(
                fmt::format("{} ({})", replaceEvery(entry.path->path(), "$HOME", "~"), entry.tool->name));
    note("Credentials touched where the old report did not look", std::move(credentials));

    const auto absent = static_cast<std::size_t>(std::ranges::count_if(diff.tools, [](const ToolDiff& tool) {
        return tool.change == CensusChangeKind::NotMeasured &&
               (tool.before == "unavailable" || tool.after == "unavailable");
    }));
    if (absent > 0)
        diff.notes.push_back(
            fmt::format("Not compared: {} that only one of the two machines has.", counted(absent, "tool")));

    for (const bool later : {false, true}) {
        std::vector<std::string> names;
        std::size_t paths = 0;
        for (const CensusChange& entry : diff.unmeasured) {
            if ((later ? entry.afterText() : entry.beforeText()) != notMeasuredText)
                continue;
            if (entry.path == nullptr)
                names.push_back(entry.command != nullptr
                                    ? fmt::format("{} {}", entry.tool->name, wordsFor(entry.command->mode))
                                    : std::string(entry.tool->name));
            else if (entry.tool->change == CensusChangeKind::None)
                ++paths;
        }
        if (lacksBehaviourOfOtherSide(diff, later))
            names.insert(names.begin(), "programs and hosts");
        if (paths > 0)
            names.insert(names.begin(), counted(paths, "path") + " outside ~/.config and ~/.cache");
        note(later ? "Not measured in the new report" : "Not measured in the old report", std::move(names));
    }
}

} // namespace

bool isOlderCensus(const CensusReport& report, const CensusReport& other) {
    return report.date < other.date;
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
            notes.push_back(fmt::format("Not measured in the {} report: the {} mode.",
                                        inAfter ? "old" : "new", nameOf(mode)));
    }
    CensusDiff diff = CensusDiffer(policy, names, std::move(modes)).compare(before, after);
    noteWhatWasNotMeasured(diff);
    diff.notes.insert(diff.notes.end(), notes.begin(), notes.end());
    return diff;
}

CensusDiff diffModes(const PolicyView& policy, const CensusReport& report, CensusMode before,
                     CensusMode after, DiffNames names) {
    return CensusDiffer(policy, names, {{before, after}}).compare(report, report);
}

} // namespace grantscope
