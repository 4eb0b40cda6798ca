#pragma once

#include "engine/sandbox/supervise/run.h"
#include "tests/support/synthetic_home.h"

#include <array>

namespace grantscope::test {

struct RunMode {
    const char* name;
    Watch watch;
    bool useSkeleton;
    WallChoice wall = WallChoice::Namespaces;

    bool isLandlock() const { return wall == WallChoice::Landlock; }
};

constexpr std::array<RunMode, 4> runModes{{{"skeleton", Watch::Skeleton, true},
                                           {"trace", Watch::Trace, true},
                                           {"off", Watch::Off, true},
                                           {"fallback", Watch::Skeleton, false}}};

/// Its verdicts differ, so it is not among those above.
constexpr RunMode landlockMode{"landlock", Watch::Trace, false, WallChoice::Landlock};

/// For initTestCase_data: every test of the class then runs once in each mode.
void addRunModeRows();

/// Adds to those the Landlock wall.
void addLandlockRow();

/// The mode of the current row.
RunMode currentRunMode();

struct RunTranscript {
    RunResult result;
    std::string output;
    std::string errors;
    std::string notices; ///< a line each
    std::vector<AccessEvent> events;

    /// Null if no refusal of that path was reported.
    const AccessEvent* refusalOf(const std::string& path) const;
};

/// Runs for real. Throws if the sandbox does not start, or not in the mode asked for, so that no failure of
/// ours passes for a refusal. `onOutput` is called as the command prints.
RunTranscript runConfinedOrThrow(const Policy& policy, const std::vector<std::string>& argv,
                                 const RunMode& mode, const std::function<void()>& onOutput = {});

/// A synthetic home and a policy, in which to run shell scripts confined.
class Scene : public SyntheticHome {
public:
    explicit Scene(RunMode runMode = runModes[0]) : mode(runMode) { options.wall = mode.wall; }

    RunMode mode;
    PolicyOptions options;
    RunTranscript last;

    void grant(const std::string& name) { options.entries.push_back({RootList::Read, name}); }
    void grantWrite(const std::string& name) { options.entries.push_back({RootList::Write, name}); }
    void deny(const std::string& name) { options.entries.push_back({RootList::Deny, name}); }

    /// Whether the script, under `sh -e`, exits with 0.
    bool can(const std::string& script);

    /// Runs `before`, then `change` on the host while the run waits, then `after`.
    bool canAfter(const std::string& before, const std::function<void()>& change, const std::string& after);

    /// Whether the last run reported a refusal of the path for that reason, as far as its mode reports any.
    bool reported(std::string_view name, Reason reason) const;

    Decision explain(std::string_view name, Access access = Access::Read) const;
};

/// The path of tests/probe, built.
std::string probeProgram();

} // namespace grantscope::test

/// For init(), in a class that has rows of modes.
#define REQUIRE_WALL_OF_ROW()                                                                                \
    do {                                                                                                     \
        if (grantscope::test::currentRunMode().isLandlock())                                                 \
            REQUIRE_LANDLOCK();                                                                              \
        else                                                                                                 \
            REQUIRE_SANDBOX();                                                                               \
    } while (false)

/// As QVERIFY(scene.can(script)), showing what the script printed.
#define VERIFY_CAN(scene, script)                                                                            \
    do {                                                                                                     \
        const bool could_ = (scene).can(script);                                                             \
        QVERIFY2(could_, ((scene).last.output + (scene).last.errors).c_str());                               \
    } while (false)
