#include "engine/review/advice/shell_places.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/held_names.h"
#include "engine/policy/rules/held_paths.h"
#include "engine/policy/rules/installations.h"
#include "engine/review/advice/advice_lists.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {

// Gives the real path. Whoever can repoint a link on the way decides where it leads, so those count too.
std::string ShellPlaces::add(const std::string& path) {
    Resolution resolution = resolvePath(path);
    for (const FollowedLink& link : resolution.links)
        places_->insert(link.location);
    if (!policy_.machine().isHomeOrAbove(resolution.path))
        places_->insert(resolution.path);
    return std::move(resolution.path);
}

void ShellPlaces::addSearchDirectory(const std::string& directory) {
    const std::string real = add(directory);
    if (isWithin(real, "/usr")) // its thousands of links lead to places that are listed
        return;
    const auto addInstallation = [this](const std::string& path) {
        if (const std::optional<Installation> whole = installationAround(policy_.machine(), path))
            places_->insert(whole->root);
    };
    addInstallation(real);
    if (baseName(real) == "bin")
        for (const char* libraries : {"lib", "libexec"})
            add(joinPath(parentPath(real), libraries));
    for (const DirectoryEntry& entry : tryListDirectory(real).value_or(DirectoryEntries()))
        if (entry.kind == FileKind::Link)
            addInstallation(add(joinPath(real, entry.name)));
}

void ShellPlaces::addStartUpFile(const std::string& file, int depth) {
    static const RE2 sourced(
        R"re((?m)(?:^|[\s;&|{])(?:source|\\?\.)\s+["']?(?:(~|\$HOME|\$\{HOME\})"?)?(/[^\s"';$*]*))re",
        RE2::Latin1);
    const std::string text = readRegularFile(add(file), mebibyte).value_or("");
    re2::StringPiece rest(text);
    for (std::string home, path; depth > 0 && RE2::FindAndConsume(&rest, sourced, &home, &path);)
        addStartUpFile(tidyPath(home.empty() ? path : policy_.machine().home() + path), depth - 1);
}

void ShellPlaces::find() {
    constexpr int sourcingDepth = 2;
    const Machine& machine = policy_.machine();
    places_.emplace();
    const std::string searchPath = machine.searchPath();
    for (const std::string_view entry : splitText(searchPath, ':'))
        if (entry.starts_with('/'))
            addSearchDirectory(tidyPath(entry));
    for (const HeldName& held : heldLists().home)
        if (std::ranges::count(adviceLists().shellRunners, held.runner) > 0)
            addStartUpFile(machine.locateForTool(held.pattern), sourcingDepth);
    for (const std::string& listed : adviceLists().shellPlaces)
        if (const std::optional<std::string> place = locateListedPath(machine, listed))
            add(machine.relocate(*place));
    // Such as the project's own .venv/bin, about which a grant changes nothing.
    for (const std::string& place : *places_)
        if (!policy_.isPrivate(place) && policy_.reachAt(place) == Reach::Write)
            writable_.insert(place);
    std::erase_if(*places_, [this](const std::string& place) { return writable_.contains(place); });
}

bool ShellPlaces::areOpenedBy(const std::string& realPath) {
    if (isSocketFile(realPath)) {
        static const RE2 commanding(adviceLists().commandingSockets, RE2::Latin1);
        return RE2::PartialMatch(realPath, commanding);
    }
    if (!places_)
        find();
    return std::ranges::any_of(*places_, [&realPath](const std::string& place) {
        return isWithin(place, realPath) || isWithin(realPath, place);
    });
}

std::optional<std::string> ShellPlaces::leftOpenBy(const Rule& grant) {
    if (policy_.workspace() && isWithin(grant.real, *policy_.workspace()))
        return std::nullopt;
    if (isSocketFile(grant.real))
        return areOpenedBy(grant.real) ? std::optional(grant.real) : std::nullopt;
    if (!places_)
        find();
    const auto isOpen = [this](const std::string& path) {
        return !runnerOf(policy_, path) && !policy_.isLayered(path) &&
               !(policy_.workspace() && isWithin(path, *policy_.workspace()));
    };
    for (const std::string& place : writable_)
        if (isWithin(place, grant.real) && isOpen(place))
            return place;
    const auto holdsGrant = [&grant](const std::string& place) { return isWithin(grant.real, place); };
    return std::ranges::any_of(*places_, holdsGrant) && isOpen(grant.real) ? std::optional(grant.real)
                                                                           : std::nullopt;
}

void ShellPlaces::withholdGrant(Decision& decision) {
    if (decision.access == Access::Read || !decision.suggestion || !areOpenedBy(*decision.suggestion))
        return;
    decision.suggestion.reset();
    decision.message += fmt::format(" No grant is offered, since it would {}.", changesTheShell);
}

} // namespace grantscope
