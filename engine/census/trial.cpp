#include "engine/census/trial.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/recorder.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/supervise/run.h"
#include "engine/sandbox/trace/trace_parser.h"
#include "engine/secrets/redaction.h"

#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <poll.h>
#include <re2/re2.h>
#include <thread>

namespace grantscope {
namespace {

// The same in every census, so that names which tools derive from it are too.
constexpr std::string_view rootInSandbox = "/tmp/grantscope-census";
constexpr std::chrono::milliseconds versionTimeLimit{20'000};
constexpr std::size_t refusalsInDiagnostic = 8;

void plantFiles(const std::string& directory, const FixtureFiles& files) {
    createDirectories(directory);
    for (const auto& [name, content] : files) {
        const std::string path = joinPath(directory, name);
        createDirectories(parentPath(path));
        if (!name.ends_with('/') && !(std::ofstream(path, std::ios::binary) << content << std::flush))
            throwSystemError("cannot write " + path);
        if (!name.ends_with('/') && content.starts_with("#!"))
            std::filesystem::permissions(path, std::filesystem::perms::owner_exec,
                                         std::filesystem::perm_options::add);
    }
}

// A census has one control for all of its runs.
RunResult runUnlessCancelled(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                             const CensusControl& census) {
    const RunControl control;
    Pipe running = makePipe();
    const std::jthread stopper([&] {
        std::array<pollfd, 2> watched{{{census.notice(), POLLIN, 0}, {running.reader.get(), POLLIN, 0}}};
        TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
        if (watched[0].revents != 0)
            control.stop();
    });
    RunResult result = runConfined(policy, request, observer, control);
    running.writer.close();
    return result;
}

/// One command, with a scratch directory that holds `home` and, unless it has a real project, `work`.
class Trial {
public:
    Trial(const TrialSetting& setting, const CensusTool& tool, CensusMode mode)
        : setting_(setting), system_(setting.system), tool_(tool), mode_(mode), fixture_(setting.fixture),
          root_(mode == CensusMode::Policy ? scratch_.path() : rootInSandbox) {
        fixture_.overlay(tool.fixture);
        if (mode == CensusMode::Policy)
            fixture_.overlay({.home = system_.writableHomeDirectories()});
        for (const auto& [name, real] : system_.projectCaches())
            fixture_.home[name + '/'];
        plantFiles(scratch_.path() + "/home", fixture_.home);
        if (!system_.project())
            plantFiles(scratch_.path() + "/work", fixture_.project);
    }

    void copyArtifacts(const std::string& home, const std::vector<std::string>& directories) const {
        using std::filesystem::copy_options;
        for (const std::string& directory : directories) {
            const std::string from = joinPath(home, directory);
            const std::string to = joinPath(scratch_.path() + "/home", directory);
            if (targetKind(from) != FileKind::Directory)
                continue;
            createDirectories(to);
            std::filesystem::copy(realPath(from), to, copy_options::recursive | copy_options::copy_symlinks);
        }
    }

    /// The exit status, or -1 after the time limit.
    int run(const std::vector<std::string>& argv, std::chrono::milliseconds limit) {
        RunRequest request = requestFor(argv);
        request.timeLimit = limit;
        const RunResult result = mode_ == CensusMode::Policy ? runUnderPolicy(std::move(request))
                                                             : runInOpenHome(std::move(request));
        const std::vector<std::string> causes = adviseOn(result, Watch::Trace).causes;
        if (result.end == RunResult::End::SetupFailed)
            throw Error(fmt::format("cannot measure {}: {}", tool_.name, joinText(causes, "\n")));
        for (const std::string& line : causes)
            recorder_.addOutput(line + '\n');
        recorder_.addOutput(joinText(refusals_, ""));
        return result.end == RunResult::End::TimedOut ? -1 : result.exitStatus();
    }

    const CensusRecorder& recorder() const { return recorder_; }

    std::string output() const {
        return system_.withoutOwnPaths(
            replaceEvery(replaceEvery(withoutSecrets(system_.operatorPolicy()->machine(), recorder_.output()),
                                      home_, "$HOME"),
                         root_, "$CENSUS"));
    }

private:
    RunRequest requestFor(std::vector<std::string> argv) const {
        const std::optional<std::string>& project = system_.project();
        // A command that was typed for a real project means its words as they are.
        if (!project)
            for (std::string& word : argv)
                word = replaceEvery(word, "$HOME", home_);
        RunRequest request{.commands = {std::move(argv)},
                           .providerEnvironment = system_.environment(),
                           .watch = Watch::Trace,
                           .leftoverTime = {},
                           .passesHostVariables = false,
                           .directory = tidyPath(joinPath(work_, project ? tool_.directory : "")),
                           .operatorPolicy = system_.operatorPolicy()};
        for (const auto& [name, value] : fixture_.environment)
            request.providerEnvironment[name] = replaceEvery(value, "$HOME", home_);
        request.providerEnvironment["HOME"] = home_;
        for (const auto& [mount, path] : tool_.roots)
            request.toolchainRoots.push_back({tool_.name, mount, system_.visible().machine().locate(path)});
        if (mode_ != CensusMode::Policy)
            request.grafts.push_back({Graft::Kind::Writable, root_, scratch_.path()});
        // Should a layer fail, the project stays as the policy has it, which is read-only.
        if (project)
            request.grafts.push_back(
                {.kind = Graft::Kind::Layered, .target = *project, .source = *project, .keepsMasks = true});
        for (const auto& [name, real] : system_.projectCaches())
            request.grafts.push_back({Graft::Kind::Layered, joinPath(home_, name), real});
        return request;
    }

    RunObserver outputObserver() {
        return {
            .onOutput = [this](Stream /*stream*/, std::string_view bytes) { recorder_.addOutput(bytes); }};
    }

    void recordProgram(const TracedAccess& access) {
        if (access.operation != Operation::Execute || access.error != 0)
            return;
        const std::string name = baseName(access.path);
        const bool startedByUs = access.program == name || access.program == baseName(protocol::initPath);
        recorder_.addProgram(name, startedByUs ? "" : access.program);
    }

    RunResult runInOpenHome(RunRequest request) {
        request.offline = true;
        request.relocateCaches = false;
        // Only a layer needs more than Bubblewrap.
        request.wall = system_.project() ? WallKind::Skeleton : WallKind::Plain;
        // As mounts, so that a tool cannot change their mode back.
        if (mode_ == CensusMode::Refused)
            for (const char* directory : {".config", ".cache"})
                request.grafts.push_back({Graft::Kind::Unreadable, joinPath(home_, directory)});
        RunObserver observer = outputObserver();
        observer.onTracedAccess = [this](const TracedAccess& access) {
            recordProgram(access);
            record(access.path, access.operation, access.error, access.program);
        };
        return runUnlessCancelled(system_.visible(), request, observer, setting_.control);
    }

    RunResult runUnderPolicy(RunRequest request) {
        const Policy policy(system_.policyFor(Machine(request.providerEnvironment, work_), work_));
        // The proxy is there only to learn the names of hosts, and policyFor has it refuse them all.
        if (!policy.hosts().allowedHosts().empty())
            throw Error("a census must refuse every host");
        request.providerEnvironment.erase("XDG_CACHE_HOME"); // a real run relocates it
        RunObserver observer = outputObserver();
        observer.onTracedAccess = [this](const TracedAccess& access) { recordProgram(access); };
        observer.onEvent = [this](const AccessEvent& event) {
            if (event.endpoint)
                recorder_.addHost(*event.endpoint, event.program);
            else
                record(event.path, event.operation, event.error, event.program);
            if (event.outcome != Outcome::Refused || event.narrowed)
                return;
            const std::string line =
                fmt::format("grantscope: refused {} {} ({})\n", nameOf(event.operation), event.subject(),
                            event.endpoint ? "a census has no network" : nameOf(event.reason));
            std::erase(refusals_, line);
            refusals_.push_back(line);
            if (refusals_.size() > refusalsInDiagnostic)
                refusals_.erase(refusals_.begin());
        };
        return runUnlessCancelled(policy, request, observer, setting_.control);
    }

    // Some programs, ssh among them, ask the password file for home. They find nothing there, but trying
    // counts.
    void record(const std::string& path, Operation operation, int error, const std::string& program) {
        const Policy& visible = system_.visible();
        const std::string& realHome = visible.machine().home();
        const bool triesRealCredential =
            error != 0 && isWithin(path, realHome) && !isWithin(path, root_) &&
            visible.judgeReal(normalPath(rebasePath(path, realHome, visible.machine().realHome())),
                              Access::Read)
                    .reason == Reason::Credential;
        recorder_.addAccess(triesRealCredential ? rebasePath(path, realHome, home_) : path, operation, error,
                            program);
    }

    const TrialSetting& setting_;
    const VisibleSystem& system_;
    const CensusTool& tool_;
    CensusMode mode_;
    CensusFixture fixture_;
    ScratchDirectory scratch_{"grantscope-census"};
    std::string root_; ///< the scratch directory, as the command sees it
    std::string home_ = root_ + "/home";
    std::string work_ = system_.project().value_or(root_ + "/work");
    CensusRecorder recorder_{home_};
    std::vector<std::string> refusals_; ///< the latest, which are the likeliest causes of a failure
};

} // namespace

void CensusControl::cancel() const {
    if (!cancelled())
        writeAll(pipe_.writer.get(), "x");
}

bool CensusControl::cancelled() const {
    pollfd watched{notice(), POLLIN, 0};
    return TEMP_FAILURE_RETRY(::poll(&watched, 1, 0)) > 0;
}

std::optional<CensusRecord> runTrial(const TrialSetting& setting, const CensusTool& tool, CensusMode mode) {
    if (setting.control.cancelled())
        return std::nullopt;
    Trial trial(setting, tool, mode);
    if (setting.artifactHome)
        trial.copyArtifacts(*setting.artifactHome, tool.artifacts);
    const int exit = trial.run(tool.argv, setting.timeLimit);
    if (setting.control.cancelled())
        return std::nullopt;
    return CensusRecord{.tool = tool.name,
                        .mode = mode,
                        .argv = tool.argv,
                        .exit = exit,
                        .timedOut = exit < 0,
                        .diagnostic = exit == 0 ? "" : diagnosticOf(trial.output()),
                        .paths = trial.recorder().paths(),
                        .operations = trial.recorder().operations(),
                        .wholeHome = true,
                        .behaviour = trial.recorder().behaviour(mode == CensusMode::Policy),
                        .specification = tool.specification,
                        .arguments = tool.arguments};
}

std::optional<std::string> probeVersion(const TrialSetting& setting, const CensusTool& tool) {
    if (tool.versionArgv.empty())
        return "";
    Trial trial(setting, tool, CensusMode::Readable);
    if (trial.run(tool.versionArgv, std::min(setting.timeLimit, versionTimeLimit)) > 0)
        return std::nullopt;
    // Up to the end of the line, or to the place of the installation.
    static const RE2 version(R"((?m)^([^/\n]{0,60}?\d+\.\d+[^\n]{0,60}?)(?: from .*)?$)");
    std::string line;
    RE2::PartialMatch(diagnosticOf(trial.output(), std::string::npos), version, &line);
    return std::string(trimmed(line));
}

} // namespace grantscope
