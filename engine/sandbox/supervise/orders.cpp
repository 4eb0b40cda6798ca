#include "engine/sandbox/supervise/orders.h"

#include "engine/sandbox/plan/outside_sockets.h"
#include "engine/sandbox/trace/trace_parser.h"
#include "engine/sandbox/walls/bubblewrap.h"

namespace grantscope {
namespace {

// The mode 1777 marks the file systems that a run can fill.
std::vector<std::string> withTemporarySize(const std::vector<std::string>& arguments, int mebibytes) {
    std::vector<std::string> sized;
    for (const std::string& argument : arguments) {
        if (argument == "--tmpfs" && sized.back() == "1777")
            sized.insert(sized.end(),
                         {"--size", std::to_string(static_cast<std::size_t>(mebibytes) * mebibyte)});
        sized.push_back(argument);
    }
    return sized;
}

} // namespace

namespace {

Construction constructWithHolds(const PreparedRun& run, const RunWatch& watch, bool traced) {
    MountPlan mounts = run.plan.mounts;
    GatePlan gate = planGate(*run.policy, run.plan.grafts, mounts.mounts);
    std::vector<Graft> grafts = watch.grafts();
    grafts.insert(grafts.end(), run.plan.grafts.begin(), run.plan.grafts.end());
    Construction construction = wallOf(run.request.wall).construct(mounts, grafts, traced);
    construction.launch.gate = std::move(gate);
    construction.launch.keepsMounter = true; // for masks that come off
    std::ranges::copy_if(mounts.mounts, std::back_inserter(construction.later.masksOnTop),
                         [&watch](const Mount& mount) { return watch.isCovered(mount); });
    return construction;
}

} // namespace

Construction constructionFor(const Attempt& attempt, const RunWatch* watch) {
    const RunRequest& request = attempt.run.request;
    const RunPlan& plan = attempt.run.plan;
    const Wall& wall = wallOf(request.wall);
    const bool traced = attempt.programs.strace.has_value();
    Construction construction = watch != nullptr && wall.usesSkeleton()
                                    ? constructWithHolds(attempt.run, *watch, traced)
                                    : wall.construct(plan.mounts, plan.grafts, traced);
    protocol::Launch& launch = construction.launch;
    launch.layers = attempt.run.plan.layers;
    attempt.store.limit(launch.layers);
    launch.reportsAttempts = request.watch != Watch::Off && !attempt.programs.strace;
    launch.holdsRefusals = request.askFor && launch.buildsStage;
    launch.keepsMounter = launch.keepsMounter || launch.holdsRefusals;
    launch.temporaryMebibytes = request.limits.temporaryMebibytes;
    if (attempt.deadline) {
        const auto left =
            std::chrono::ceil<std::chrono::seconds>(*attempt.deadline - std::chrono::steady_clock::now());
        launch.secondsToLive =
            static_cast<int>((std::max(left, std::chrono::seconds(0)) + cleanUpTime).count());
    }

    std::vector<std::string>& argv = launch.argv;
    const auto append = [&argv](const std::vector<std::string>& more) {
        argv.insert(argv.end(), more.begin(), more.end());
    };
    const std::string init = launch.isolates ? protocol::initPath : attempt.programs.init;
    if (launch.isolates) {
        argv.insert(argv.begin(), attempt.programs.bubblewrap);
        append(bubblewrapIsolationArguments());
        append({"--perms", "0500", "--file", std::to_string(protocol::InitProgram), init});
        append(bubblewrapDeviceArguments(plan.mounts));
        // Bubblewrap's own /dev is in memory too, and takes no size.
        append({"--perms", "1777", "--tmpfs", "/dev/shm", "--remount-ro", "/dev"});
        append({"--perms", "0700", "--dir", runsRuntimeDirectory});
        append({"--as-pid-1", "--chdir", "/", "--"});
        argv = withTemporarySize(argv, request.limits.temporaryMebibytes);
    }
    append({init});
    if (attempt.programs.strace) {
        append({*attempt.programs.strace});
        append(straceArguments());
        append({"-o", "/proc/self/fd/" + std::to_string(protocol::Trace), init});
    }
    return construction;
}

protocol::Prepare preparationFor(const protocol::Attach& later) {
    constexpr std::ptrdiff_t most = 48; // each holds a descriptor, and few more would be done in time
    return {{later.mounts.begin(), later.mounts.begin() + std::min(most, std::ssize(later.mounts))},
            later.grafts};
}

protocol::Begin beginningOf(const Attempt& attempt) {
    const RunPlan& plan = attempt.run.plan;
    protocol::Begin order{.directory = plan.directory,
                          .traced = attempt.programs.strace.has_value(),
                          .leftoverMilliseconds = static_cast<int>(attempt.run.request.leftoverTime.count()),
                          .limits = attempt.run.request.limits,
                          .sockets = grantedSockets(*attempt.run.policy),
                          .argv = attempt.argv};
    if (wallOf(attempt.run.request.wall).usesBubblewrap())
        order.temporaryPlaces.emplace_back("/dev/shm");
    const Policy& policy = *attempt.run.policy;
    if (const std::string temp = policy.ownTemp();
        !temp.empty() && policy.judgeReal(temp, Access::Write).admitted())
        order.temporaryPlaces.push_back(temp);
    wallOf(attempt.run.request.wall).instructInit(plan, order);
    for (const auto& [name, value] : plan.environment)
        order.environment.push_back(std::string(name).append("=").append(value));
    return order;
}

} // namespace grantscope
