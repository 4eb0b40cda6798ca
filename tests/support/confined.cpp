#include "tests/support/confined.h"

#include "engine/base/paths.h"
#include "tests/support/test.h"

namespace grantscope::test {

void addRunModeRows() {
    QTest::addColumn<std::size_t>("runMode");
    for (std::size_t i = 0; i < runModes.size(); ++i)
        QTest::newRow(runModes[i].name) << i;
}

void addLandlockRow() {
    QTest::newRow(landlockMode.name) << runModes.size();
}

RunMode currentRunMode() {
    QFETCH_GLOBAL(std::size_t, runMode);
    return runMode < runModes.size() ? runModes.at(runMode) : landlockMode;
}

const AccessEvent* RunTranscript::refusalOf(const std::string& path) const {
    const auto found = std::ranges::find_if(events, [&path](const AccessEvent& event) {
        return event.path == path && event.outcome == Outcome::Refused;
    });
    return found != events.end() ? &*found : nullptr;
}

RunTranscript runConfinedOrThrow(const Policy& policy, const std::vector<std::string>& argv,
                                 const RunMode& mode, const std::function<void()>& onOutput) {
    RunTranscript run;
    const RunObserver observer{.onNotice = [&](const std::string& notice) { run.notices += notice + '\n'; },
                               .onOutput =
                                   [&](Stream stream, std::string_view bytes) {
                                       (stream == Stream::Output ? run.output : run.errors) += bytes;
                                       if (onOutput && stream == Stream::Output)
                                           onOutput();
                                   },
                               .onEvent = [&](const AccessEvent& event) { run.events.push_back(event); }};
    run.result = runConfined(policy,
                             {.commands = {argv},
                              .watch = mode.watch,
                              .wall = mode.useSkeleton ? WallKind::Skeleton : WallKind::Plain,
                              .timeLimit = std::chrono::minutes(3)},
                             observer, RunControl());
    if (run.result.end != RunResult::End::Exited)
        throw Error(run.result.summary() + ": " + run.result.message);
    if (run.result.wallSeesRefusals != mode.useSkeleton ||
        run.result.usedFallback != (!mode.useSkeleton && !mode.isLandlock()))
        throw Error("the skeleton is needed here: " + run.notices);
    return run;
}

bool Scene::can(const std::string& script) {
    last = runConfinedOrThrow(*policy(options), {"/bin/sh", "-ec", script}, mode);
    return last.result.succeeded();
}

bool Scene::canAfter(const std::string& before, const std::function<void()>& change,
                     const std::string& after) {
    const std::string script = before + "\necho waiting; until [ -e changed ]; do sleep 0.01; done\n" + after;
    last = runConfinedOrThrow(*policy(options), {"/bin/sh", "-ec", script}, mode, [&] {
        if (exists("changed"))
            return;
        change();
        write("changed");
    });
    if (::unlink(path("changed").c_str()) != 0)
        throw Error("the run ended before the change: " + last.errors);
    return last.result.succeeded();
}

bool Scene::reported(std::string_view name, Reason reason) const {
    const AccessEvent* event = last.refusalOf(path(name));
    return mode.watch == Watch::Off ? last.events.empty() : event != nullptr && event->reason == reason;
}

Decision Scene::explain(std::string_view name, Access access) const {
    return policy(options)->decide(path(name), access);
}

std::string probeProgram() {
    return joinPath(parentPath(realPath("/proc/self/exe")), "access-probe");
}

} // namespace grantscope::test
