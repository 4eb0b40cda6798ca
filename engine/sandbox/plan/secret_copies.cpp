#include "engine/sandbox/plan/secret_copies.h"

#include "engine/base/text.h"
#include "engine/policy/explanation.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

std::vector<Graft> copyGrafts(const Policy& policy) {
    std::vector<Graft> grafts;
    for (const Rule& rule : policy.rules())
        if (policy.tree().showsCopyOf(rule)) {
            // A credential that is a link cannot be followed in a run, so the copy takes the link's place.
            const auto link = std::ranges::find(rule.links, true, &FollowedLink::last);
            grafts.push_back({.kind = Graft::Kind::Text,
                              .target = link != rule.links.end() ? link->location : rule.real,
                              .text = *rule.copy});
        }
    return grafts;
}

std::vector<std::string> hintsOnCopies(const Policy& policy) {
    constexpr std::size_t mostNamed = 12;
    const Machine& machine = policy.machine();
    std::vector<std::string> flags;
    std::vector<std::string> hints;
    for (const Rule& rule : policy.rules()) {
        if (!policy.tree().showsCopyOf(rule))
            continue;
        if (rule.reason == Reason::Secret)
            flags.push_back(grantFlag(machine, rule.real, Access::Read));
        else if (rule.reason == Reason::Credential)
            hints.push_back(fmt::format("the run got only the registry mappings of {}; a registry's token "
                                        "can go in the project's .npmrc, "
                                        "as ${{NPM_TOKEN}} with --env NPM_TOKEN",
                                        machine.abbreviate(rule.path)));
    }
    if (flags.size() > mostNamed) {
        const std::size_t more = flags.size() - mostNamed;
        flags.resize(mostNamed);
        flags.push_back(fmt::format("and {} more that `policy lint` lists", more));
    }
    if (!flags.empty())
        hints.insert(
            hints.begin(),
            fmt::format("the run got {} without the secrets; if it needs {}: {}",
                        flags.size() == 1 ? "a read-only copy of a file" : "read-only copies of files",
                        flags.size() == 1 ? "the real one" : "a real one", joinText(flags, ", ")));
    return hints;
}

} // namespace grantscope
