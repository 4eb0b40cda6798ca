#include "engine/sandbox/supervise/orders.h"

#include "engine/sandbox/trace/trace_parser.h"
#include "engine/sandbox/walls/bubblewrap.h"

namespace grantscope {

Construction constructionFor(const Attempt& attempt) {
    const RunRequest& request = attempt.run.request;
    Construction construction =
        wallOf(request.wall)
            .construct(attempt.run.plan.mounts, attempt.run.plan.grafts, attempt.programs.strace.has_value());
    protocol::Launch& launch = construction.launch;
    launch.reportsAttempts = request.watch != Watch::Off && !attempt.programs.strace;
    launch.holdsRefusals = request.askFor && launch.buildsStage;
    launch.keepsMounter = launch.keepsMounter || launch.holdsRefusals;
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
        append({"--as-pid-1", "--chdir", "/", "--"});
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
                          .argv = attempt.argv};
    wallOf(attempt.run.request.wall).instructInit(plan, order);
    for (const auto& [name, value] : plan.environment)
        order.environment.push_back(std::string(name).append("=").append(value));
    return order;
}

} // namespace grantscope
