#include "engine/sandbox/plan/run_cache.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/caches.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

constexpr const char* layersFolder = "layers";

std::string chooseCacheDirectory(const Policy& policy, std::vector<PlanNotice>& notices) {
    std::string inTemp = joinPath(policy.ownTemp(), baseName(cacheInRunsTemp));
    if (!policy.workspace())
        return inTemp;
    std::string directory = joinPath(*policy.workspace(), baseName(cacheInRunsTemp));
    if (!policy.judgeReal(directory, Access::Write).admitted() ||
        ::access(policy.workspace()->c_str(), W_OK) != 0)
        return inTemp;
    if (const FileKind kind = fileKind(directory); kind == FileKind::Absent || kind == FileKind::Directory)
        return directory;
    notices.push_back(
        {.path = directory,
         .message = policy.machine().abbreviate(directory) +
                    " is not a plain directory, so this run's caches go to its /tmp; remove it"});
    return inTemp;
}

// The overlays are mounted in the run's /tmp, so that a search or a clean-up of the workspace does not walk
// through the host's caches.
void planWarmCaches(const Policy& policy, RunPlan& plan) {
    const std::vector<WarmCache> caches = warmCaches(policy);
    if (caches.empty() || !policy.judgeReal("/tmp", Access::Write).admitted())
        return;
    const bool lasts = plan.cacheDirectory != cacheInRunsTemp && !policy.variesBeneath(plan.cacheDirectory);
    if (lasts)
        plan.grafts.push_back({Graft::Kind::Writable, cacheInRunsTemp, plan.cacheDirectory});
    for (const WarmCache& cache : caches) {
        Graft& graft = plan.grafts.emplace_back(Graft{Graft::Kind::Layered, cache.source, cache.source});
        if (lasts)
            graft.layer =
                joinPath(joinPath(plan.cacheDirectory, layersFolder), replaceEvery(cache.name, "/", "+"));
        if (cache.kind->variable.empty())
            continue;
        graft.target = joinPath(cacheInRunsTemp, cache.name);
        graft.earlier = lasts ? joinPath(plan.cacheDirectory, cache.name) : "";
        plan.environment[cache.kind->variable] = joinPath(cacheInRunsTemp, cache.kind->directory);
    }
}

// pnpm cannot link from home into the workspace's mount, so it would start a store there, and empty a
// node_modules that came from any other. npm warns of the variable, so only pnpm's projects and commands get
// it.
void pinPnpmStore(const Policy& policy, const RunRequest& request, RunPlan& plan) {
    const auto inWorkspace = [&policy](const char* name) { return joinPath(*policy.workspace(), name); };
    const bool isNamed = std::ranges::any_of(request.commands, [](const std::vector<std::string>& argv) {
        return joinText(argv, " ").find("pnpm") != std::string::npos;
    });
    if (!policy.workspace() || (!isNamed && fileKind(inWorkspace("pnpm-lock.yaml")) == FileKind::Absent))
        return;
    const std::string ofHost = policy.machine().locateForTool("~/.local/share/pnpm/store");
    const std::string ofRuns = joinPath(plan.cacheDirectory, "pnpm-store");
    std::string store =
        targetKind(ofHost) == FileKind::Directory && policy.judge(ofHost, Access::Read).admitted() ? ofHost
                                                                                                   : ofRuns;
    if (const auto record = readRegularFile(inWorkspace("node_modules/.modules.yaml"), 16 * mebibyte)) {
        const auto names = [&record](const std::string& path) {
            return record->find(path) != std::string::npos;
        };
        if (!names(ofHost) && !names(ofRuns))
            return; // the project has a store of its own choosing
        store = names(ofHost) ? ofHost : ofRuns;
    }
    plan.environment["npm_config_store_dir"] = plan.environment["pnpm_config_store_dir"] = store;
}

// By descriptors, so that a link which a run has left leads nowhere. Gives the bytes freed.
std::uint64_t removeCachedEntry(int parent, const std::string& name, const std::string& shown) {
    struct stat status {};
    const Descriptor entry(::openat(parent, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!entry && errno == ENOENT)
        return 0;
    if (!entry || ::fstat(entry.get(), &status) != 0)
        throwSystemError("cannot clear " + shown);
    const bool isDirectory = S_ISDIR(status.st_mode);
    std::uint64_t bytes = isDirectory ? 0 : static_cast<std::uint64_t>(status.st_size);
    if (isDirectory) {
        const std::string pinned = "/proc/self/fd/" + std::to_string(entry.get());
        ::chmod(pinned.c_str(), S_IRWXU);
        for (const DirectoryEntry& inner : listDirectory(pinned + '/'))
            bytes += removeCachedEntry(entry.get(), inner.name, shown);
    }
    if (::unlinkat(parent, name.c_str(), isDirectory ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT)
        throwSystemError("cannot clear " + shown);
    return bytes;
}

} // namespace

void planCaches(const Policy& policy, const RunRequest& request, RunPlan& plan) {
    plan.cacheDirectory = chooseCacheDirectory(policy, plan.mounts.notices);
    for (const CacheRelocation& cache : cacheRelocations())
        plan.environment[cache.variable] = joinPath(plan.cacheDirectory, cache.directory);
    planWarmCaches(policy, plan);
    pinPnpmStore(policy, request, plan);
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

std::uint64_t clearRunCache(const std::string& workspace) {
    const std::string directory = joinPath(workspace, baseName(cacheInRunsTemp));
    const std::string layers = joinPath(directory, layersFolder);
    for (const DirectoryEntry& entry : listDirectory(layers)) {
        const Descriptor layer(
            ::open(joinPath(layers, entry.name).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (layer && ::flock(layer.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            throw Error("a run is using " + directory + "; clear it once that has ended");
    }
    const Descriptor parent = openRealDirectory(workspace);
    if (!parent)
        throwSystemError("cannot open " + workspace);
    return removeCachedEntry(parent.get(), baseName(directory), directory);
}

} // namespace grantscope
