#include "engine/census/tool_behaviour.h"

#include "engine/base/text.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {

ToolBehaviour behaviourOf(const ToolSummary& tool) {
    ToolBehaviour all;
    for (const CensusRecord* record : tool.records) {
        if (record == nullptr || !record->behaviour)
            continue;
        std::ranges::copy(record->behaviour->programs, std::back_inserter(all.programs));
        if (record->behaviour->hosts)
            all.hosts = *record->behaviour->hosts;
    }
    sortCensusPaths(all.programs);
    return all;
}

std::string useTextOf(const ToolSummary& tool, std::string_view path) {
    PathUse use = PathUse::Unknown;
    std::set<std::string> users;
    for (const CensusRecord* record : tool.records) {
        if (record == nullptr || findCensusPath(record->paths, path) == nullptr)
            continue;
        use = combinedUse(use, useOf(*record, path));
        for (std::string& user : usersOf(*record, path))
            users.insert(std::move(user));
    }
    if (use == PathUse::Unknown)
        return {};
    const std::string_view verb = use == PathUse::LookUp ? "looks" : verbFor(use);
    return users.empty() ? std::string(verb)
                         : fmt::format("{}: {}", verb, joinText({users.begin(), users.end()}, ", "));
}

std::string namesWithPrograms(const std::vector<CensusPath>& list) {
    std::vector<std::string> parts;
    parts.reserve(list.size());
    for (const auto& [name, programs] : list)
        parts.push_back(programs.empty() ? name : fmt::format("{} (by {})", name, joinText(programs, ", ")));
    return joinText(parts, ", ");
}

} // namespace grantscope
