#include "engine/sandbox/held/run_watch.h"

#include "engine/base/error.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/rules/held_paths.h"
#include "engine/sandbox/held/hard_links.h"
#include "engine/sandbox/held/hold_back.h"
#include "engine/sandbox/held/journals.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <algorithm>
#include <fcntl.h>

namespace grantscope {
namespace {

// Every run reads these files, so a large one is kept only where the run could otherwise destroy it.
constexpr std::size_t keptUnderLayer = mebibyte / 4;
constexpr std::size_t keptInPlace = 16 * mebibyte;
constexpr std::size_t keptInAll = 256 * mebibyte;

// Another run may have planted a file that it will hold back when it ends. Its baseline has the operator's.
void adoptFrom(const Baseline& other, std::map<std::string, WatchedFile>& files, const WatchScope& scope) {
    const auto isTheirs = [&](const std::string& path) {
        return other.scope.groundOf(path) != nullptr && !other.scope.isClosed(path) &&
               std::ranges::none_of(other.layers, [&path](const HeldLayer& layer) {
                   return layer.mounted && isWithin(path, layer.path);
               });
    };
    std::erase_if(files, [&](const auto& entry) {
        const Ground* ground = other.scope.groundOf(entry.first);
        return isTheirs(entry.first) && isSearched(ground->path, ground->depth, entry.second.anchor);
    });
    for (const WatchedFile& file : other.files)
        if (isTheirs(file.path) && scope.groundOf(file.path) != nullptr)
            files.insert_or_assign(file.path, file);
}

} // namespace

RunWatch::RunWatch(const PreparedRun& run, bool usesSkeleton) : run_(run), usesSkeleton_(usesSkeleton) {
    const Policy& policy = *run.policy;
    baseline_.folder =
        joinPath(heldFolderOf(policy.machine(), policy.inputs().workspace),
                 run.request.id.empty() ? runIdAt(std::chrono::system_clock::now()) : run.request.id);
    if (usesSkeleton)
        planLayers();
}

RunWatch::~RunWatch() {
    try {
        finish(std::nullopt);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the journal stays for the next run
    }
}

void RunWatch::planLayers() {
    const Policy& policy = *run_.policy;
    std::map<std::string, std::string> directories;
    for (const Rule& rule : policy.rules())
        if (rule.waits && policy.judgeReal(rule.real, Access::Write).reason == Reason::Held)
            directories.emplace(rule.real, "Git");
    const std::string& workspace = policy.inputs().workspace;
    const HeldNameMatcher matcher(heldLists());
    for (const std::string& name : heldLists().layered)
        if (const std::string path = joinPath(workspace, name);
            fileKind(path) == FileKind::Directory && !policy.tree().nearest(path).split &&
            policy.judgeReal(path, Access::Write).admitted())
            directories.emplace(path, matcher.match(workspace, name, false).value().runner);

    for (const auto& [path, runner] : directories) {
        const std::string identity = directoryIdentity(path);
        const auto isAbove = [&inner = path](const HeldLayer& layer) { return isWithin(inner, layer.path); };
        if (identity.empty() || std::ranges::any_of(baseline_.layers, isAbove))
            continue;
        const std::string layer = protocol::workshopPath + ("/held" + std::to_string(grafts_.size()));
        baseline_.layers.push_back({path, runner, layer, identity});
        grafts_.push_back({.kind = Graft::Kind::Layered, .target = path, .source = path, .layer = layer});
    }
    for (const std::string& name : heldLists().neverLayered) {
        const std::string path = joinPath(workspace, name);
        if (!directories.contains(parentPath(path)) || !policy.judgeReal(path, Access::Write).admitted())
            continue;
        if (::mkdirat(openRealDirectory(parentPath(path)).get(), baseName(path).c_str(), ACCESSPERMS) == 0)
            baseline_.lent.push_back(path);
        if (fileKind(path) == FileKind::Directory)
            grafts_.push_back({.kind = Graft::Kind::Writable, .target = path, .source = path});
    }
}

bool RunWatch::isCovered(const Mount& mount) const {
    // The last graft over it decides. In a layer, a writable mount would lead back to the real directory.
    for (auto graft = grafts_.rbegin(); graft != grafts_.rend(); ++graft)
        if (isWithin(parentPath(mount.path), graft->target))
            return graft->kind == Graft::Kind::Writable ||
                   (mount.kind != MountKind::Writable &&
                    run_.policy->judgeReal(mount.path, Access::Write).reason != Reason::Held);
    return false;
}

WatchScope RunWatch::scopeUnder(const Policy& policy) const {
    const Machine& machine = policy.machine();
    WatchScope scope{.lists = heldLists(),
                     .home = machine.realHome(),
                     .checkouts = directoriesAround(machine, policy.inputs().workspace),
                     .globalSettings = {machine.locateForTool("~/.gitconfig"),
                                        machine.locateForTool("~/.config/git/config")}};
    for (const auto& [path, depth] : heldGround(policy))
        scope.ground.push_back({path, depth});
    for (const Rule& rule : policy.rules()) {
        if (!rule.denies() || !rule.inForce() || rule.isPattern() || scope.groundOf(rule.real) == nullptr)
            continue;
        // Without the skeleton, a file's mount that comes off when the operator saves the file stays off.
        const bool holds = rule.kind == RuleKind::Deny || usesSkeleton_
                               ? !rule.waits
                               : fileKind(rule.real) == FileKind::Directory;
        if (holds && rule.state == RuleState::Active)
            scope.closed.push_back(rule.real);
        else if (rule.placeholder == Placeholder::Withheld || rule.waits)
            scope.named.push_back({rule.real, "Git",
                                   rule.waits                          ? WatchRole::Program
                                   : rule.real.ends_with("/commondir") ? WatchRole::GitPointer
                                                                       : WatchRole::GitSettings,
                                   parentPath(rule.real)});
    }
    for (const Graft& graft : run_.plan.grafts)
        if (graft.kind == Graft::Kind::Text)
            scope.closed.push_back(graft.target);
    std::ranges::sort(scope.closed);
    for (const auto& [path, runner] : heldPathsInHome(policy))
        scope.named.push_back({path, runner, WatchRole::Program, parentPath(path)});
    return scope;
}

void RunWatch::extend(Baseline& baseline, const Policy& policy, bool isFirst) const {
    WatchScope scope = scopeUnder(policy);
    // Both before and after the search, since a run may end or begin during it.
    std::vector<Baseline> others = isFirst ? baselinesUnderWay(policy.machine()) : std::vector<Baseline>();
    OpenedDirectories opened;
    WatchFindings found = searchGround(scope, SearchTime::BeforeRun, opened);
    std::size_t room = keptInAll;
    for (auto& [path, file] : found.files) {
        const auto covers = [&inner = path](const HeldLayer& layer) { return isWithin(inner, layer.path); };
        file.image =
            imageOf(path, std::min(room, std::ranges::any_of(baseline.layers, covers) ? keptUnderLayer
                                                                                      : keptInPlace));
        file.anchorIdentity = directoryIdentity(file.anchor);
        room -= std::min(room, file.image.content.size());
    }
    if (isFirst) {
        std::ranges::move(baselinesUnderWay(policy.machine()), std::back_inserter(others));
        for (const Baseline& other : others)
            adoptFrom(other, found.files, scope);
        const std::string& workspace = policy.inputs().workspace;
        if (scope.groundOf(workspace) != nullptr)
            copySharedFiles(workspace, found, joinPath(parentPath(baseline.folder), "links-checked"),
                            [&](const std::string& path) {
                                const Ruling ruling = policy.judgeReal(path, Access::Write);
                                return ruling.admitted() && ruling.reason != Reason::Held &&
                                       !scope.isClosed(path);
                            });
    }
    // On the ground that the run had already, what is there by now may be the run's.
    const WatchScope earlier = std::move(baseline.scope);
    for (auto& [path, file] : found.files)
        if (earlier.groundOf(path) == nullptr)
            baseline.files.push_back(std::move(file));
    scope.named.insert(scope.named.end(), found.named.begin(), found.named.end());
    scope.named.insert(scope.named.end(), earlier.named.begin(), earlier.named.end());
    scope.gitDirectories = earlier.gitDirectories;
    scope.gitDirectories.insert(scope.gitDirectories.end(), found.gitDirectories.begin(),
                                found.gitDirectories.end());
    std::erase_if(scope.closed, [&earlier](const std::string& path) {
        return earlier.groundOf(path) != nullptr && !earlier.isClosed(path);
    });
    baseline.scope = std::move(scope);
}

protocol::HoldBackAtTheEnd RunWatch::begin() {
    Baseline baseline = baseline_;
    extend(baseline, *run_.policy, true);
    journal_ = startJournal(run_.policy->machine(), baseline);
    Descriptor shared(::fcntl(journal_.journal.get(), F_DUPFD_CLOEXEC, 0));
    if (!shared)
        throwSystemError("cannot share the run's journal");
    return {std::move(shared), journal_.file};
}

void RunWatch::noteMounted(std::vector<std::string>& unlayered) {
    for (const HeldLayer& layer : baseline_.layers)
        if (std::erase(unlayered, layer.path) == 0)
            writeAll(journal_.journal.get(), journalEntryOf(layer));
}

void RunWatch::widen(const Policy& wider) {
    std::optional<Baseline> baseline = readJournal(journal_.journal.get());
    if (!baseline || heldGround(wider).size() == baseline->scope.ground.size())
        return;
    extend(*baseline, wider, false);
    if (!writeAll(journal_.journal.get(), journalOf(*baseline)))
        throwSystemError("cannot watch what was granted");
}

std::vector<std::string> RunWatch::finish(const std::optional<protocol::HeldBack>& report) {
    const protocol::HoldBackAtTheEnd journal = std::exchange(journal_, {});
    protocol::HeldBack held = report.value_or(protocol::HeldBack());
    if (!report) {
        if (const std::optional<Baseline> baseline =
                journal.journal ? readJournal(journal.journal.get()) : std::nullopt)
            held = holdBack(*baseline);
        ::unlink(journal.file.c_str());
        for (const std::string& directory : baseline_.lent)
            ::rmdir(directory.c_str());
    }
    baseline_.lent.clear();
    return describeHeldBack(run_.policy->machine(), run_.policy->inputs().workspace, held);
}

} // namespace grantscope
