#include "engine/sandbox/plan/run_cache.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/rules/preset_writes.h"
#include "engine/sandbox/plan/notices.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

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

// The layers are mounted in the run's /tmp, and never on a directory of the workspace's: a search there would
// walk through the host's caches, and `git clean` could not remove a mount point.
void planWarmCaches(const Policy& policy, RunPlan& plan) {
    const std::string kept =
        policy.workspace() ? joinPath(*policy.workspace(), baseName(cacheInRunsTemp)) : "";
    const bool writesToKept = plan.cacheDirectory == kept;
    const bool seesKept = !kept.empty() && fileKind(kept) == FileKind::Directory &&
                          policy.judgeReal(kept, Access::Read).admitted();
    const auto layer = [&plan](std::string target, std::string source) -> Graft& {
        return plan.grafts.emplace_back(Graft{.kind = Graft::Kind::Layered,
                                              .target = std::move(target),
                                              .source = std::move(source),
                                              .lasts = true});
    };
    if (seesKept && !writesToKept)
        layer(cacheInRunsTemp, kept);
    for (const WarmCache& cache : warmCaches(policy)) {
        const CacheRelocation& kind = *cache.kind;
        if (kind.variable.empty()) {
            layer(cache.source, cache.source);
            continue;
        }
        // Where just some caches in the variable's directory are warm, the others need a lasting place beside
        // them.
        const std::string directory = joinPath(cacheInRunsTemp, kind.directory);
        const std::string keptDirectory = joinPath(kept, kind.directory);
        if (std::exchange(plan.environment[kind.variable], directory) != directory &&
            cache.name != kind.directory && writesToKept &&
            policy.judgeReal(keptDirectory, Access::Read).admitted())
            layer(directory, keptDirectory);
        Graft& graft = layer(joinPath(cacheInRunsTemp, cache.name), cache.source);
        if (const std::string earlier = joinPath(kept, cache.name);
            seesKept && fileKind(earlier) == FileKind::Directory && realPath(earlier) == earlier &&
            isWhollyReadable(policy, earlier))
            graft.earlier = earlier;
    }
}

void planWithoutLayers(const Policy& policy, RunPlan& plan) {
    for (const CacheRelocation& cache : relocationsWithoutLayers()) {
        const std::string place = realPath(policy.machine().locateForTool(cache.replaces));
        if (policy.reachAt(place) == Reach::Read)
            plan.environment[cache.variable] = joinPath(plan.cacheDirectory, cache.directory);
    }
    // Gradle can still read what the operator's own builds have downloaded.
    const std::string downloads = policy.machine().locateForTool("~/.gradle/caches");
    if (plan.environment.contains("GRADLE_USER_HOME") &&
        targetKind(joinPath(downloads, "modules-2")) == FileKind::Directory)
        plan.environment["GRADLE_RO_DEP_CACHE"] = downloads;
    std::vector<std::string> cold;
    for (const WarmCache& cache : warmCaches(policy))
        cold.push_back(cache.source);
    if (!cold.empty())
        plan.failureHints.push_back(coldCacheHint(policy.machine(), cold));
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

} // namespace

std::string coldCacheHint(const Machine& machine, const std::vector<std::string>& sources) {
    return "no overlay could be mounted here, so the run's cache was cold: it did not have what is in " +
           listedPaths(machine, sources);
}

void planCaches(const Policy& policy, const RunRequest& request, RunPlan& plan) {
    plan.cacheDirectory = chooseCacheDirectory(policy, plan.mounts.notices);
    for (const CacheRelocation& cache : cacheRelocations())
        plan.environment[cache.variable] = joinPath(plan.cacheDirectory, cache.directory);
    if (presetWritesOf(policy.inputs()) == PresetWrites::Refused)
        planWithoutLayers(policy, plan);
    else if (policy.judgeReal("/tmp", Access::Write).admitted())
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

} // namespace grantscope
