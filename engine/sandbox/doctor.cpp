#include "engine/sandbox/doctor.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/sandbox/facilities.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/run.h"

#include <array>

namespace grantscope {
namespace {

using Status = Check::Status;

// A confined shell must read one file and fail to read another.
class Probe {
public:
    explicit Probe(const Host& host) {
        const std::string workspace = joinPath(scratch_.path(), "project");
        scratch_.write("project/open", "open\n");
        scratch_.write("closed", "closed\n");
        Environment environment{{"HOME", scratch_.path()}};
        if (const std::optional<std::string> searchPath = host.variable("PATH"))
            environment["PATH"] = *searchPath;
        policy_ = loadPolicy({environment, workspace}, {});
    }

    const Policy& policy() const { return *policy_; }

    /// What went wrong; empty if nothing did.
    std::string attempt(Watch watch, bool useSkeleton) const {
        std::string fallback;
        bool reported = false;
        const RunObserver observer{.onNotice =
                                       [&fallback](const std::string& notice) {
                                           if (notice.starts_with("no FUSE"))
                                               fallback = notice.substr(0, notice.find(", so this run"));
                                       },
                                   .onEvent =
                                       [&](const AccessEvent& event) {
                                           reported = reported || (event.path == closed_ &&
                                                                   event.outcome == Outcome::Refused);
                                       }};
        const RunResult result =
            runConfined(*policy_,
                        {.commands = {{"/bin/sh", "-c", R"(read x < open && ! (read x < "$0"))", closed_}},
                         .watch = watch,
                         .useSkeleton = useSkeleton,
                         .timeLimit = std::chrono::seconds(20)},
                        observer, RunControl());
        if (useSkeleton && watch == Watch::Skeleton && result.usedFallback)
            return fallback;
        if (!result.succeeded())
            return result.message.empty() ? "the trial run went wrong: " + result.summary()
                                          : result.message.substr(0, result.message.find("\nRemedy"));
        return watch == Watch::Off || reported ? "" : "the trial run's refusal was not reported";
    }

private:
    ScratchDirectory scratch_{"grantscope-doctor"};
    std::string closed_ = joinPath(scratch_.path(), "closed");
    PolicyPtr policy_;
};

Check checkOf(std::string name, const std::string& failure, Status ifFailed, std::string success) {
    if (failure.empty())
        return {std::move(name), Status::Ok, std::move(success)};
    return {std::move(name), ifFailed, failure, remedyFor(failure)};
}

Check checkOperatorsPolicy(const Host& host, const PolicyOptions& options) {
    try {
        const PolicyPtr policy = loadPolicy(host, options);
        return {"policy", Status::Ok,
                counted(policy->rules().size(), "rule") + "; " +
                    (policy->workspace() ? "the workspace is " + *policy->workspace()
                                         : policy->workspaceRefusal())};
    } catch (const Error& error) {
        return {"policy", Status::Failed, error.what(), "mend the file or option that is named"};
    }
}

} // namespace

std::string_view nameOf(Check::Status status) {
    constexpr std::array names{"ok", "warning", "failed"};
    return names.at(static_cast<std::size_t>(status));
}

std::vector<Check> diagnose(const Host& host, const PolicyOptions& options) {
    const Probe probe(host);
    std::vector<Check> checks{checkOf("bubblewrap", probe.attempt(Watch::Off, false), Status::Failed,
                                      "a confined shell read the workspace and was refused its home")};
    const bool confines = checks.back().status == Status::Ok;
    const auto tryWatching = [&](Watch watch) {
        return confines ? probe.attempt(watch, true) : "not tried, as Bubblewrap does not work";
    };
    checks.push_back(checkOf("skeleton", tryWatching(Watch::Skeleton), Status::Warning,
                             "FUSE mounted, and a refused read was reported"));
    if (findStrace(probe.policy()))
        checks.push_back(checkOf("trace", tryWatching(Watch::Trace), Status::Warning,
                                 "strace ran inside the sandbox, and a refused read was reported"));
    else
        checks.push_back({"trace", Status::Warning,
                          "strace is not on PATH; traced runs and the census need it",
                          std::string(straceRemedy)});
    if (kernelGuardsSockets())
        checks.push_back(
            {"sockets", Status::Ok, "Landlock can refuse host sockets in read-only directories"});
    else
        checks.push_back({"sockets", Status::Warning,
                          "a run can connect to a host socket in a readable directory",
                          "use a kernel with Landlock ABI 9, or deny the sockets that runs warn of"});
    checks.push_back(checkOperatorsPolicy(host, options));
    return checks;
}

} // namespace grantscope
