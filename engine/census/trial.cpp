#include "engine/census/trial.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/recorder.h"
#include "engine/sandbox/run.h"
#include "engine/sandbox/trace/trace_parser.h"

#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <poll.h>
#include <re2/re2.h>
#include <sys/wait.h>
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
    }
}

/// One command in a scratch directory that holds `home` and `work`.
class Trial {
public:
    Trial(const TrialSetting& setting, const CensusTool& tool, CensusMode mode)
        : setting_(setting), mode_(mode), fixture_(setting.fixture),
          root_(mode == CensusMode::Policy ? scratch_.path() : rootInSandbox) {
        fixture_.overlay(tool.fixture);
        if (mode == CensusMode::Policy)
            fixture_.overlay({.home = setting.machine.writableHomeDirectories()});
        plantFiles(scratch_.path() + "/home", fixture_.home);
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

    /// The exit status, or -1 after the time limit or a cancellation.
    int run(std::vector<std::string> argv, std::chrono::milliseconds limit) {
        for (std::string& word : argv)
            word = replaceEvery(word, "$HOME", home_);
        Environment environment = setting_.machine.environment();
        for (const auto& [name, value] : fixture_.environment)
            environment[name] = replaceEvery(value, "$HOME", home_);
        environment["HOME"] = home_;
        return mode_ == CensusMode::Policy ? runUnderPolicy(argv, std::move(environment), limit)
                                           : runTraced(argv, std::move(environment), limit);
    }

    const CensusRecorder& recorder() const { return recorder_; }

    std::string output() const {
        return setting_.machine.withoutOwnPaths(
            replaceEvery(replaceEvery(recorder_.output(), home_, "$HOME"), root_, "$CENSUS"));
    }

private:
    std::vector<std::string> tracedCommand(const std::vector<std::string>& argv) const {
        std::vector<std::string> command = setting_.machine.bubblewrap();
        command.insert(command.end(), {"--bind", scratch_.path(), root_, "--chdir", work_});
        // As mounts, so that a tool cannot change their mode back.
        if (mode_ == CensusMode::Refused)
            for (const std::string& directory : {home_ + "/.config", home_ + "/.cache"})
                command.insert(command.end(),
                               {"--perms", "0000", "--tmpfs", directory, "--remount-ro", directory});
        command.insert(command.end(), {"--", setting_.machine.strace(), "-o", "/proc/self/fd/3"});
        std::ranges::copy(straceArguments(), std::back_inserter(command));
        command.emplace_back("--");
        command.insert(command.end(), argv.begin(), argv.end());
        return command;
    }

    int runTraced(const std::vector<std::string>& argv, Environment environment,
                  std::chrono::milliseconds limit) {
        const auto deadline = std::chrono::steady_clock::now() + limit;
        Pipe output = makePipe();
        Pipe trace = makePipe();
        ChildProcess child({tracedCommand(argv),
                            std::move(environment),
                            {-1, output.writer.get(), output.writer.get(), trace.writer.get()}});
        output.writer.close();
        trace.writer.close();
        TraceParser parser(work_, [this](const TracedAccess& access) {
            recorder_.addAccess(access.path, nameOf(access.operation), access.error);
        });

        std::array<pollfd, 4> watched{{{output.reader.get(), POLLIN, 0},
                                       {trace.reader.get(), POLLIN, 0},
                                       {child.endNotice(), POLLIN, 0},
                                       {setting_.control.notice(), POLLIN, 0}}};
        std::array<char, 65536> buffer{};
        const auto take = [&buffer](pollfd& from) {
            const ssize_t size = from.revents != 0 ? ::read(from.fd, buffer.data(), buffer.size()) : -1;
            if (size == 0)
                from.fd = -1;
            return std::string_view(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
        };
        // strace would wait for the daemons that a build leaves behind, so the command's own end counts.
        for (bool ended = false; !ended && !parser.firstExitStatus();) {
            const auto left =
                std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
            if (left.count() <= 0 || watched[3].revents != 0)
                return -1;
            if (::poll(watched.data(), watched.size(), static_cast<int>(left.count())) <= 0)
                continue;
            recorder_.addOutput(take(watched[0]));
            parser.feed(take(watched[1]));
            ended = watched[2].revents != 0 && watched[1].revents == 0;
        }
        const int status = child.finish();
        parser.finish();
        while (::poll(watched.data(), 1, 0) > 0)
            recorder_.addOutput(take(watched[0]));
        return parser.firstExitStatus().value_or(WIFEXITED(status) ? WEXITSTATUS(status)
                                                                   : 128 + WTERMSIG(status));
    }

    int runUnderPolicy(const std::vector<std::string>& argv, Environment environment,
                       std::chrono::milliseconds limit) {
        const Policy policy(setting_.machine.policyFor(Host(environment, work_), work_));
        environment.erase("XDG_CACHE_HOME"); // a real run relocates it
        const RunRequest request{.commands = {argv},
                                 .providerEnvironment = std::move(environment),
                                 .watch = Watch::Trace,
                                 .timeLimit = limit};
        std::vector<std::string> refusals; // the latest, which are the likeliest causes of a failure
        const RunObserver observer{
            .onOutput = [this](Stream /*stream*/, std::string_view bytes) { recorder_.addOutput(bytes); },
            .onEvent =
                [&](const AccessEvent& event) {
                    recorder_.addAccess(event.path, nameOf(event.operation), event.error);
                    if (event.outcome != Outcome::Refused || event.narrowed)
                        return;
                    const std::string line =
                        fmt::format("grantscope: refused {} {} ({})\n", nameOf(event.operation),
                                    event.subject(), nameOf(event.reason));
                    std::erase(refusals, line);
                    refusals.push_back(line);
                    if (refusals.size() > refusalsInDiagnostic)
                        refusals.erase(refusals.begin());
                }};

        const RunControl control;
        Pipe running = makePipe();
        std::jthread stopper([&] {
            std::array<pollfd, 2> watched{
                {{setting_.control.notice(), POLLIN, 0}, {running.reader.get(), POLLIN, 0}}};
            TEMP_FAILURE_RETRY(::poll(watched.data(), watched.size(), -1));
            if (watched[0].revents != 0)
                control.stop();
        });
        const RunResult result = runConfined(policy, request, observer, control);
        running.writer.close();

        if (result.end == RunResult::End::SetupFailed)
            throw Error("cannot run under the policy: " + result.message);
        if (!result.message.empty())
            recorder_.addOutput(result.message + '\n');
        recorder_.addOutput(joinText(refusals, ""));
        return result.end == RunResult::End::TimedOut ? -1 : result.exitStatus();
    }

    const TrialSetting& setting_;
    CensusMode mode_;
    CensusFixture fixture_;
    ScratchDirectory scratch_{"grantscope-census"};
    std::string root_; ///< the scratch directory, as the command sees it
    std::string home_ = root_ + "/home";
    std::string work_ = root_ + "/work";
    CensusRecorder recorder_{home_};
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
                        .wholeHome = true};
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
