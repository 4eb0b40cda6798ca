#include "engine/sandbox/walls/namespace_walls.h"

#include "engine/base/paths.h"
#include "engine/sandbox/walls/bubblewrap.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>
#include <unistd.h>

namespace grantscope {
namespace {

// Names the deepest directory that holds most of the mounts.
[[noreturn]] void refuseTooManyMounts(const Policy& policy, const MountPlan& plan, std::string_view limit) {
    std::map<std::string, std::size_t> beneath;
    for (const Mount& mount : plan.mounts)
        for (std::string above = parentPath(mount.path); above != "/"; above = parentPath(above))
            ++beneath[above];
    std::string crowded = "/";
    for (const auto& [directory, count] : beneath)
        if (2 * count > plan.mounts.size() && directory.size() > crowded.size())
            crowded = directory;
    const std::string advice =
        crowded == "/" || crowded == policy.workspace() || policy.machine().isHomeOrAbove(crowded)
            ? "deny and grant whole directories in place of their files"
            : "deny that directory whole, or deny nothing inside it";
    throw Error(fmt::format("this policy needs {} mounts, and the limit is {}. Most are in {}: {}",
                            plan.mounts.size(), limit, policy.machine().abbreviate(crowded), advice));
}

// What the two walls of namespaces share.
class NamespacesWall : public Wall {
public:
    std::string_view planHeading() const override { return "Mounts"; }
    bool usesBubblewrap() const override { return true; }

    std::unique_ptr<WallProps> setUp(const PreparedRun& /*run*/) const override { return nullptr; }

    void instructInit(const RunPlan& /*plan*/, protocol::Begin& /*order*/) const override {}
};

class SkeletonWall final : public NamespacesWall {
public:
    void adapt(PolicyInputs& inputs, RunRequest& /*request*/) const override {
        if (inputs.presetWrites != PresetWrites::Refused)
            inputs.presetWrites = PresetWrites::ToLayer;
    }

    void probe() const override {
        if (::access("/dev/fuse", R_OK | W_OK) != 0)
            throw SetupError(Failure::NoFuse, "/dev/fuse: " + std::generic_category().message(errno));
        if (targetKind(protocol::workshopPath) != FileKind::Directory)
            throw SetupError(Failure::NoFuse, std::string(protocol::workshopPath) + " does not exist");
    }

    MountPlan plan(const Policy& policy) const override {
        constexpr std::size_t limit = 50'000; // half of what the kernel allows a namespace by default
        MountPlan planned = planMounts(policy);
        if (planned.mounts.size() > limit)
            refuseTooManyMounts(policy, planned, "50,000");
        return planned;
    }

    // Bubblewrap reads the whole mount table again for each mount that it makes or finds. So it starts on the
    // bare skeleton, unless strace needs its libraries, and even then it gets only the outermost of many
    // mounts.
    Construction construct(const MountPlan& plan, const std::vector<Graft>& grafts,
                           bool traced) const override {
        constexpr std::size_t quicklyTaken = 150;
        Construction construction{
            .launch = {.argv = {"--bind", protocol::stagePath, "/"},
                       .buildsStage = true,
                       .layout = {plan.listings, plan.aliases, plan.denied, plan.hidden, plan.madeUp}},
            .later = {.grafts = grafts}};
        std::map<std::string, std::size_t> siblings;
        std::set<std::string_view> mounted;
        for (const Mount& mount : plan.mounts)
            ++siblings[parentPath(mount.path)];
        for (const Mount& mount : plan.mounts) {
            bool waits = !traced || (plan.mounts.size() > quicklyTaken &&
                                     siblings[parentPath(mount.path)] > quicklyTaken / 2 &&
                                     parentPath(mount.path) != "/");
            for (std::string above = mount.path; plan.mounts.size() > quicklyTaken && !waits && above != "/";)
                waits = mounted.contains(above = parentPath(above));
            (waits ? construction.later.mounts : construction.launch.mounts).push_back(mount);
            mounted.insert(mount.path);
            const auto covers = [&mount](const Graft& graft) {
                return graft.keepsMasks && isWithin(mount.path, graft.target);
            };
            if (mount.kind == MountKind::Mask && std::ranges::any_of(grafts, covers))
                construction.later.masksOnTop.push_back(mount);
        }
        construction.launch.keepsMounter = !construction.later.mounts.empty() || !grafts.empty();
        return construction;
    }

    std::vector<std::string> notices(const PreparedRun& /*run*/, bool /*traced*/,
                                     std::string_view /*cause*/) const override {
        return {};
    }

    bool usesSkeleton() const override { return true; }
    bool seesRefusals() const override { return true; }

    std::optional<WallKind> fallbackAfter(Failure failure) const override {
        // Some systems let Bubblewrap, and no other program, make a user namespace.
        return failure == Failure::NoFuse || failure == Failure::NoUserNamespaces
                   ? std::optional(WallKind::Plain)
                   : std::nullopt;
    }
};

// Bubblewrap cannot mount over a link.
std::optional<std::string> gapAtLink(const Policy& policy, const Mount& mount) {
    if (mount.file != FileKind::Link)
        return std::nullopt;
    const std::string link = policy.machine().abbreviate(mount.path);
    if (policy.writeRuleOver(mount.path) != nullptr)
        return fmt::format(
            "the fallback cannot keep the run from replacing the link {}, through which a denial resolves",
            link);
    if (isDenial(policy.judgeReal(mount.path, Access::Read).reason) &&
        policy.judgeReal(realPath(mount.path), Access::Read).admitted())
        return fmt::format("the fallback cannot hide the link {}, which leads to an admitted place", link);
    return std::nullopt;
}

// It goes before the root is sealed, since Bubblewrap may have to make its mount point.
void addText(const Graft& graft, protocol::Launch& launch) {
    launch.argv.insert(std::ranges::find(launch.argv, "--remount-ro"), {"--ro-bind-data", "", graft.target});
    launch.texts.push_back(graft.text);
}

class PlainWall final : public NamespacesWall {
public:
    void adapt(PolicyInputs& inputs, RunRequest& /*request*/) const override {
        inputs.presetWrites = PresetWrites::Refused;
    }

    void probe() const override {}

    MountPlan plan(const Policy& policy) const override {
        constexpr std::size_t argumentLimit = 8850; // Bubblewrap takes 9,000, and a mount needs three or more
        MountPlan planned = planMounts(policy);
        if (bubblewrapMountArguments(planned).size() > argumentLimit)
            refuseTooManyMounts(policy, planned, "about 2,900 without FUSE");
        for (const Mount& mount : planned.mounts)
            if (std::optional<std::string> gap = gapAtLink(policy, mount))
                planned.notices.push_back({.path = mount.path, .message = std::move(*gap)});
        return planned;
    }

    Construction construct(const MountPlan& plan, const std::vector<Graft>& grafts,
                           bool /*traced*/) const override {
        Construction construction{.launch = {.argv = bubblewrapMountArguments(plan)}};
        std::vector<std::string>& arguments = construction.launch.argv;
        for (const Graft& graft : grafts) {
            if (graft.kind == Graft::Kind::Writable)
                arguments.insert(arguments.end(), {"--bind", graft.source, graft.target});
            else if (graft.kind == Graft::Kind::Unreadable)
                arguments.insert(arguments.end(),
                                 {"--perms", "0000", "--tmpfs", graft.target, "--remount-ro", graft.target});
            else if (graft.kind == Graft::Kind::Text)
                addText(graft, construction.launch);
            else if (graft.kind == Graft::Kind::Layered)
                construction.unlayered.push_back(graft.source);
        }
        return construction;
    }

    std::vector<std::string> notices(const PreparedRun& run, bool traced,
                                     std::string_view cause) const override {
        const std::string_view watching = run.request.watch == Watch::Off ? ""
                                          : traced ? ", and strace supplies the refusals"
                                                   : ", and without strace the run is unwatched";
        std::vector<std::string> lines{
            fmt::format("no FUSE skeleton ({}), so this run uses the plain Bubblewrap fallback: what "
                        "nothing grants is absent, the presets' caches and Git's hooks are read-only{}",
                        cause.empty() ? "it was not asked for" : cause, watching)};
        if (run.request.askFor)
            lines.emplace_back("the fallback cannot make an access wait, so nothing is asked");
        return lines;
    }

    bool isFallback() const override { return true; }
    bool seesRefusals() const override { return false; }
    std::optional<WallKind> fallbackAfter(Failure /*failure*/) const override { return std::nullopt; }
};

} // namespace

const Wall& skeletonWall() {
    static const SkeletonWall wall;
    return wall;
}

const Wall& plainWall() {
    static const PlainWall wall;
    return wall;
}

} // namespace grantscope
