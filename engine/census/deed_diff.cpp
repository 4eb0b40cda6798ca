#include "engine/census/deed_diff.h"

#include "engine/census/stable_names.h"
#include "engine/policy/hosts/host_rules.h"

#include <algorithm>
#include <map>
#include <set>

namespace grantscope {
namespace {

struct DeedSide {
    std::string name; ///< as it was spelt
    std::set<std::string> by;
    std::set<CensusMode> modes;
};

// Null where the record did not watch for that kind.
const std::vector<CensusPath>* deedsIn(const CensusRecord* record, DeedDiff::Kind kind) {
    if (record == nullptr || !record->behaviour)
        return nullptr;
    const CensusBehaviour& behaviour = *record->behaviour;
    if (kind == DeedDiff::Kind::Program)
        return &behaviour.programs;
    return behaviour.hosts ? &*behaviour.hosts : nullptr;
}

std::map<std::string, std::array<DeedSide, 2>> alignDeeds(const ToolDiff& tool, DeedDiff::Kind kind,
                                                          DiffNames names) {
    std::map<std::string, std::array<DeedSide, 2>> aligned;
    for (const CommandDiff& command : tool.commands) {
        const std::array lists{deedsIn(command.before, kind), deedsIn(command.after, kind)};
        if (!isChange(tool.change) && (lists[0] == nullptr || lists[1] == nullptr))
            continue;
        for (std::size_t side = 0; side < lists.size(); ++side) {
            if (lists.at(side) == nullptr)
                continue;
            for (const CensusPath& entry : *lists.at(side)) {
                const bool stable = names == DiffNames::Stable && kind == DeedDiff::Kind::Program;
                DeedSide& deed = aligned[stable ? stableProgramName(entry.path) : entry.path].at(side);
                deed.name = entry.path;
                deed.by.insert(entry.words.begin(), entry.words.end());
                deed.modes.insert(command.mode);
            }
        }
    }
    return aligned;
}

std::set<std::string> readersOf(const CensusRecord& record, const CensusPath& path) {
    std::set<std::string> readers;
    if (const CensusPath* entry = findCensusPath(record.behaviour.value().readBy, path.path))
        for (const std::string& program : entry->words)
            readers.insert(stableProgramName(program));
    return readers;
}

} // namespace

std::vector<DeedDiff> compareDeeds(const PolicyView& policy, const ToolDiff& tool, DiffNames names) {
    using enum CensusChangeKind;
    std::vector<DeedDiff> deeds;
    for (const DeedDiff::Kind kind : {DeedDiff::Kind::Program, DeedDiff::Kind::Host}) {
        const bool host = kind == DeedDiff::Kind::Host;
        for (const auto& [name, sides] : alignDeeds(tool, kind, names)) {
            const auto& [before, after] = sides;
            const DeedSide& shown = after.modes.empty() ? before : after;
            DeedDiff deed{.kind = kind,
                          .name = shown.name,
                          .by = {shown.by.begin(), shown.by.end()},
                          .modes = {shown.modes.begin(), shown.modes.end()}};
            if (host)
                deed.reason = policy.hosts().judge(Endpoint::parse(deed.name)).reason;
            if (after.modes.empty()) {
                deed.change = host ? HostRemoved : ProgramRemoved;
                deed.risk = CensusRisk::Ordinary;
            } else if (before.modes.empty()) {
                deed.change = host ? HostAdded : ProgramAdded;
                // All the programs of a new tool are new, which is no news.
                deed.risk = host                       ? CensusRisk::NewHost
                            : tool.change == ToolAdded ? CensusRisk::Ordinary
                                                       : CensusRisk::NewProgram;
            }
            deeds.push_back(std::move(deed));
        }
    }
    return deeds;
}

UseChange useChangeOf(const CommandDiff& command, const PathDiff& path) {
    if (!command.before->behaviour || !command.after->behaviour)
        return {};
    const std::set<std::string> before = readersOf(*command.before, *path.before);
    const std::set<std::string> after = readersOf(*command.after, *path.after);
    return {.writingDiffers = isWriting(useOf(*command.before, path.before->path)) !=
                              isWriting(useOf(*command.after, path.after->path)),
            .gainsReader = !std::ranges::includes(before, after),
            .losesReader = !std::ranges::includes(after, before)};
}

bool lacksBehaviourOfOtherSide(const CensusDiff& diff, bool later) {
    for (const ToolDiff& tool : diff.tools)
        for (const CommandDiff& command : tool.commands)
            if (command.before != nullptr && command.after != nullptr &&
                command.before->behaviour.has_value() == later &&
                command.after->behaviour.has_value() != later)
                return true;
    return false;
}

} // namespace grantscope
