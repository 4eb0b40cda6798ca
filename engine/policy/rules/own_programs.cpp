#include "engine/policy/rules/own_programs.h"

#include "engine/base/paths.h"

#include <filesystem>
#include <set>
#include <sys/auxv.h>

namespace grantscope {
namespace {

const std::string& ownProgram() {
    static const std::string program = realPath("/proc/self/exe");
    return program;
}

std::string installationPrefix() {
    return parentPath(parentPath(ownProgram()));
}

// Whole directories, since Qt and the loader also take what they find beside a program.
std::set<std::string> ownPlaces() {
    std::set<std::string> places{parentPath(ownProgram()), helperDirectory()};
    for (const char* name : {"bin", "syntax-highlighting"})
        if (const std::string path = joinPath(installationPrefix(), name); fileKind(path) != FileKind::Absent)
            places.insert(path);
    // The name by which we were started may pass through links, which must stay too.
    // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it
    const auto* started = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
    std::error_code noDirectory;
    const std::string typed = std::filesystem::absolute(started, noDirectory).string();
    if (const Resolution way = resolvePath(typed); way.path == ownProgram() && !way.links.empty())
        places.insert(tidyPath(typed));
    return places;
}

} // namespace

std::string helperDirectory() {
    return joinPath(installationPrefix(), GRANTSCOPE_HELPER_DIR);
}

void protectOwnPrograms(const WritableGround& ground, RuleList& list) {
    for (const std::string& place : ownPlaces())
        if (!ground.isTrusted(place) || ground.liesIn(place))
            list.add({RuleKind::DenyWrite, Reason::Protected, place, std::string(builtInSource),
                      "Grantscope's own programs are there, and they run outside the sandbox"});
}

} // namespace grantscope
