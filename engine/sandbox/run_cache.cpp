#include "engine/sandbox/run_cache.h"

#include "engine/base/descriptor.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace grantscope {

bool isWhollyReadable(const Policy& policy, const std::string& path) {
    const auto readable = [&policy](const std::string& real) {
        return policy.judgeReal(real, Access::Read).admitted() && !policy.isPrivate(real);
    };
    return readable(path) && (!policy.variesBeneath(path) ||
                              std::ranges::all_of(policy.boundaries(), [&](const std::string& boundary) {
                                  return !isWithin(boundary, path) || readable(boundary);
                              }));
}

std::string chooseCacheDirectory(const Policy& policy, std::vector<PlanNotice>& notices) {
    if (!policy.workspace())
        return cacheInRunsTemp;
    std::string directory = joinPath(*policy.workspace(), baseName(cacheInRunsTemp));
    if (!policy.judgeReal(directory, Access::Write).admitted() ||
        ::access(policy.workspace()->c_str(), W_OK) != 0)
        return cacheInRunsTemp;
    if (const FileKind kind = fileKind(directory); kind == FileKind::Absent || kind == FileKind::Directory)
        return directory;
    notices.push_back(
        {.path = directory,
         .message = policy.host().abbreviate(directory) +
                    " is not a plain directory, so this run's caches go to its /tmp; remove it"});
    return cacheInRunsTemp;
}

void prepareCacheDirectory(const Policy& policy, const std::string& directory) {
    if (parentPath(directory) != policy.workspace())
        return;
    ::mkdir(directory.c_str(), ACCESSPERMS);
    const Descriptor cache(::open(directory.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!cache)
        throwSystemError("cannot create " + directory);

    constexpr std::string_view everything = "*\n";
    const std::string file = joinPath(directory, ".gitignore");
    if (fileKind(file) == FileKind::Regular && readRegularFile(file, everything.size()) == everything)
        return;
    if (!replaceEntry(cache.get(), ".gitignore", everything))
        throwSystemError("cannot write " + file);
}

} // namespace grantscope
