#pragma once

#include "engine/dialects/sandboxes.h"
#include "tests/support/synthetic_home.h"

namespace grantscope::test {

/// A synthetic home with an /etc of its own, in which to read another sandbox's settings.
class SandboxScene : public SyntheticHome {
public:
    explicit SandboxScene(std::string name);

    SandboxOptions options;

    ForeignPolicyPtr load() const { return loadSandbox(machine(), options); }

    /// Every flaw, a line each: `~/file:3: message`.
    std::string flaws(Flaw::Kind kind) const;

    /// Puts the real program, and Node.js for it, on the PATH. False if it is not installed.
    bool borrowProgram();
    /// Runs a script under the real program, with the settings in `file`. Codex finds this scene's
    /// `codex` directory in /etc, in a mount namespace of its own.
    CapturedProcess runReal(const std::string& file, const std::string& script) const;
};

/// An srt settings file with these members of `filesystem`, and the required lists that they leave out.
std::string runtimeSettings(std::string_view filesystem);

} // namespace grantscope::test
