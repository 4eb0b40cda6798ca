#include "engine/review/ceiling/ceiling_check.h"

#include "engine/base/text.h"
#include "engine/review/ceiling/beyond_ceiling.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// What no verdict shows, and could take a run past any ceiling.
void doubtOwnPolicy(const Policy& policy, bool aboutHosts, Excess& excess) {
    for (const std::string& obstacle : policy.obstacles())
        excess.doubt({}, obstacle);
    if (policy.inputs().platform == Platform::Windows)
        excess.doubt({}, "Windows confines no child process.");
    for (const Layer& layer : policy.inputs().layers) {
        const HarnRole& role = layer.role;
        if (!role.unconfinedProfile.empty())
            excess.doubt({layer.source}, fmt::format("Under the profile {}, Harn confines no command.",
                                                     role.unconfinedProfile));
        if (!role.sshAgentSocket.empty() || !role.socketRoots.empty())
            excess.doubt({layer.source},
                         "Under Harn a command can use sockets, whose servers run outside the sandbox.");
        if (role.loopback && aboutHosts)
            excess.doubt({layer.source}, "Under Harn a command can connect to any port of localhost.");
    }
}

void doubtOtherSandbox(const ForeignPolicy& other, Excess& excess) {
    for (const std::string& warning : other.warnings())
        excess.doubt({}, warning);
    for (const Flaw& flaw : other.flaws())
        if (flaw.kind == Flaw::Kind::WayOut && !flaw.showsInHosts)
            excess.doubt(flaw.place, flaw.message);
}

void checkOneCeiling(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines,
                     CeilingCheck& check) {
    for (const Restriction& restriction : ceiling.restrictions)
        for (const std::string& key : restriction.layer.ignoredKeys)
            check.doubt({ceiling.source},
                        fmt::format(R"(The key "{}" is not read, so what it limits is not known.)", key));
    if (limitsPaths(ceiling))
        check.add(pathsBeyond(subject, ceiling, lines));
    if (limitsHosts(ceiling))
        check.add(hostsBeyond(subject, ceiling, lines));
    if (limitsVariables(ceiling))
        check.add(variablesBeyond(subject, ceiling, lines));
    if (!limitsPaths(ceiling) && !limitsHosts(ceiling) && !limitsVariables(ceiling))
        check.notes.push_back(subject.view()->machine().abbreviate(ceiling.source) + " sets no limit.");
}

// Where "holds" would otherwise promise more than it means.
void noteWhatDoesNotCount(const Inspected& subject, bool aboutWrites, bool aboutHosts, CeilingCheck& check) {
    const PolicyViewPtr view = subject.view();
    const auto isLayered = [](const Rule& rule) {
        return rule.inForce() && rule.writes == PresetWrites::ToLayer;
    };
    if (aboutWrites && std::ranges::any_of(view->rules(), isLayered))
        check.notes.emplace_back(
            "Writes to the presets' caches do not count, since they go to a private layer. "
            "--restrict would refuse those too.");
    if (aboutHosts && view->hosts().unlisted == Reason::Asks)
        check.notes.push_back(subject.title() +
                              " asks you about any other host, and what you then allow does not count.");
}

} // namespace

CeilingCheck checkWithin(const Inspected& subject, const std::vector<std::string>& ceilings) {
    const PolicyViewPtr view = subject.view();
    SourceLines lines(view->machine(), view->workspace().value_or(subject.startDirectory()));
    CeilingCheck check;
    bool aboutWrites = false;
    bool aboutHosts = false;
    for (const std::string& named : ceilings) {
        check.ceilings.push_back(named);
        try {
            const Ceiling ceiling = loadCeiling(view->machine(), named);
            check.ceilings.back() = ceiling.source;
            aboutHosts = aboutHosts || limitsHosts(ceiling);
            for (const Restriction& restriction : ceiling.restrictions)
                aboutWrites = aboutWrites || restriction.layer.hasWriteRoots;
            checkOneCeiling(subject, ceiling, lines, check);
        } catch (const Error& error) {
            for (const std::string_view line : splitText(error.what(), '\n'))
                check.doubt({}, std::string(line));
        }
    }
    if (const PolicyPtr own = subject.ownPolicy())
        doubtOwnPolicy(*own, aboutHosts, check);
    else
        doubtOtherSandbox(*subject.otherSettings(), check);
    noteWhatDoesNotCount(subject, aboutWrites, aboutHosts, check);
    return check;
}

} // namespace grantscope
