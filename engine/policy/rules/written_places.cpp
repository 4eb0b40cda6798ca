#include "engine/policy/rules/written_places.h"

#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <sys/stat.h>
#include <tuple>

namespace grantscope {
namespace {

std::string recordOfPlace(const Machine& machine, const std::string& place) {
    return joinPath(joinPath(machine.ownHome(XdgHome::State), writtenPlacesFolder), projectSlug(place));
}

} // namespace

void rememberWrittenPlaces(const Machine& machine, const std::vector<Rule>& rules) {
    for (const Rule& rule : rules) {
        // What a preset makes writable is so in other projects too, whose own policies therefore distrust it.
        const bool counts = rule.kind == RuleKind::Write && rule.inForce() &&
                            rule.reason != Reason::Private && rule.reason != Reason::Preset;
        if (counts && fileKind(recordOfPlace(machine, rule.real)) != FileKind::Regular)
            OperatorFile::inOwnHome(machine, recordOfPlace(machine, rule.real)).save(rule.real + '\n');
    }
}

// An entry's change time is the one that no process can set back.
bool mayStemFromARun(const Machine& machine, const std::string& realPath) {
    struct stat entry {};
    if (::lstat(realPath.c_str(), &entry) != 0)
        return false;
    for (std::string place = realPath;; place = parentPath(place)) {
        if (struct stat record{}; ::stat(recordOfPlace(machine, place).c_str(), &record) == 0 &&
                                  std::tie(entry.st_ctim.tv_sec, entry.st_ctim.tv_nsec) >=
                                      std::tie(record.st_mtim.tv_sec, record.st_mtim.tv_nsec))
            return true;
        if (place == "/")
            return false;
    }
}

bool mayLeadToWorkOfARun(const Machine& machine, const std::string& absolutePath) {
    const Resolution way = resolvePath(absolutePath);
    return mayStemFromARun(machine, way.path) ||
           std::ranges::any_of(way.links, [&machine](const FollowedLink& link) {
               return mayStemFromARun(machine, link.location);
           });
}

} // namespace grantscope
