#include "engine/sandbox/walls/landlock_wall.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/protocol/landlock.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <random>
#include <re2/re2.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// Only where a path can start and end: in a list of paths, after `=`, or as the whole text.
void replaceAlias(std::string& text, const std::string& alias, const std::string& real) {
    std::string replacement = real;
    RE2::GlobalReplace(&replacement, R"(\\)", R"(\\\\)");
    RE2::GlobalReplace(&text, "(^|[=:])" + RE2::QuoteMeta(alias) + "($|[/:])",
                       R"(\1)" + replacement + R"(\2)");
}

// A specification writes /workspace and /toolchain/<mount> in a tool's words and variables.
void resolveAliases(const PolicyInputs& inputs, RunRequest& request) {
    const auto resolve = [&inputs](std::string& text) {
        if (!isWithin(inputs.workspace, workspaceAlias))
            replaceAlias(text, std::string(workspaceAlias), inputs.workspace);
        for (const ToolchainRoot& root : inputs.toolchainRoots)
            replaceAlias(text, root.alias(), root.path);
    };
    for (std::vector<std::string>& argv : request.commands)
        std::ranges::for_each(argv, resolve);
    for (auto& [name, value] : request.providerEnvironment)
        resolve(value);
}

// Each read-only or writable "mount" stands for a rule that admits.
MountPlan planLandlock(const Policy& policy) {
    MountPlan mounted = planMounts(policy);
    MountPlan plan{.notices = std::move(mounted.notices)};
    std::optional<std::string>
        writable; // the outermost such mount so far; each comes before those beneath it
    for (Mount& mount : mounted.mounts) {
        const bool inWritable = writable && isWithin(mount.path, *writable);
        if (mount.kind == MountKind::Writable && !inWritable)
            writable = mount.path;
        // The policy's obstacles rule this out. Were one missed, leaving the mask out would open what it
        // hides.
        const bool takesAway =
            mount.kind == MountKind::Mask || mount.kind == MountKind::Split ||
            (mount.kind == MountKind::ReadOnly && mount.file != FileKind::Link && inWritable);
        if (takesAway)
            throw Error("the Landlock wall cannot keep " + mount.path + " closed");
        if (mount.file != FileKind::Link)
            plan.mounts.push_back(std::move(mount));
    }
    for (const Rule& rule : policy.rules())
        if (rule.reason == Reason::Private && policy.judgeReal(rule.real, Access::Read).admitted())
            plan.mounts.push_back({rule.kind == RuleKind::Write ? MountKind::Writable : MountKind::ReadOnly,
                                   rule.real,
                                   isWithin(rule.real, "/dev") ? fileKind(rule.real) : FileKind::Directory});
    return plan;
}

constexpr std::string_view standInPrefix = "grantscope-run-";

Descriptor lockStandIn(const std::string& path, int how) {
    Descriptor directory(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return directory && ::flock(directory.get(), how) == 0 ? std::move(directory) : Descriptor();
}

// A run that is killed cannot remove its own. One that is alive holds a lock on it.
void removeAbandonedStandIns(const std::string& parent) {
    for (const DirectoryEntry& entry : tryListDirectory(parent).value_or(DirectoryEntries())) {
        const std::string path = joinPath(parent, entry.name);
        if (!entry.name.starts_with(standInPrefix) || entry.kind != FileKind::Directory || !isOwnedByUs(path))
            continue;
        ::fchmodat(AT_FDCWD, path.c_str(), S_IRWXU, AT_SYMLINK_NOFOLLOW); // its run may have closed it
        if (const Descriptor lock = lockStandIn(path, LOCK_EX | LOCK_NB))
            removeTree(path);
    }
}

// The directory that stands in for a private /tmp. It is removed with all that the run has left in it.
class StandInTemp final : public WallProps {
public:
    explicit StandInTemp(std::string path) : path_(std::move(path)) {
        removeAbandonedStandIns(parentPath(path_));
        // Until it is locked, another run that starts may take it for abandoned.
        do {
            if (::mkdir(path_.c_str(), S_IRWXU) != 0)
                throwSystemError("cannot create " + path_);
            lock_ = lockStandIn(path_, LOCK_SH);
        } while (fileKind(path_) == FileKind::Absent);
    }
    ~StandInTemp() override { removeTree(path_); }

private:
    std::string path_;
    Descriptor lock_;
};

class LandlockWall final : public Wall {
public:
    std::string_view planHeading() const override { return "Landlock rules"; }
    bool usesBubblewrap() const override { return false; }

    // Puts real paths in place of those that only namespaces can make up.
    void adapt(PolicyInputs& inputs, RunRequest& request) const override {
        if (!request.grafts.empty())
            throw Error("this run needs a made-up home, which only --wall namespaces can give it");
        if (inputs.standInTemp.empty()) {
            std::random_device random;
            inputs.standInTemp =
                fmt::format("{}/{}{:08x}{:08x}", realPath("/tmp"), standInPrefix, random(), random());
        }
        if (request.atWorkspaceTop) // as every typed tool is
            resolveAliases(inputs, request);
        inputs.presetWrites = PresetWrites::Refused;
        request.offline = true;
    }

    void probe() const override {
        if (!landlockCanBeTheWall())
            throw SetupError(Failure::NoLandlock,
                             landlockVersion() < 0
                                 ? "Landlock is not available here, so nothing can be confined by it"
                                 : "this kernel's Landlock is too old to keep a run's signals inside it");
    }

    MountPlan plan(const Policy& policy) const override { return planLandlock(policy); }

    Construction construct(const MountPlan& /*plan*/, const std::vector<Graft>& /*grafts*/,
                           bool /*traced*/) const override {
        return {.launch = {.isolates = false}};
    }

    std::unique_ptr<WallProps> setUp(const PreparedRun& run) const override {
        probe();
        return std::make_unique<StandInTemp>(run.policy->ownTemp());
    }

    void instructInit(const RunPlan& plan, protocol::Begin& order) const override {
        for (const Mount& mount : plan.mounts.mounts)
            order.landlockRoots.push_back({mount.path, mount.kind == MountKind::Writable});
    }

    std::vector<std::string> notices(const PreparedRun& run, bool traced,
                                     std::string_view /*cause*/) const override {
        const bool exposesGit = std::ranges::any_of(run.policy->rules(), [](const Rule& rule) {
            return rule.source == repositorySource && rule.kind == RuleKind::DenyWrite && !rule.inForce();
        });
        std::vector<std::string> lines{fmt::format(
            "this run is under the weaker Landlock wall, with no network{}",
            exposesGit ? "; it can change Git's hooks and configuration, which are put back only as it ends"
                       : "")};
        if (run.request.askFor)
            lines.emplace_back("the Landlock wall cannot make an access wait, so nothing is asked");
        if (run.request.watch != Watch::Off && !traced)
            lines.emplace_back("without strace, the run is unwatched");
        return lines;
    }

    bool seesRefusals() const override { return false; }
    std::optional<WallKind> fallbackAfter(Failure /*failure*/) const override { return std::nullopt; }
};

} // namespace

const Wall& landlockWall() {
    static const LandlockWall wall;
    return wall;
}

std::string landlockOffer() {
    return "pass --wall landlock, which needs no namespaces; `grantscope doctor --wall landlock --keep` "
           "keeps that choice. It is weaker:\n  - " +
           joinText(abilitiesOf(WallChoice::Landlock).losses, "\n  - ");
}

} // namespace grantscope
