#pragma once

#include "tests/support/confined.h"

namespace grantscope::test {

/// A scene whose workspace is a Git repository with one commit. A planted command is `touch ~/executed`.
class ProjectWithHistory : public Scene {
public:
    explicit ProjectWithHistory(RunMode runMode = runModes[0]) : Scene(runMode) {
        write("~/.gitconfig", "[user]\nname = T\nemail = t@example.invalid\n[init]\ndefaultBranch = main\n"
                              "[protocol \"file\"]\nallow = always\n");
        shell("git init -q .; echo top > top; git add top; git commit -qm first");
    }

    /// Whether a planted command has run outside a run since the last call.
    bool executed() const { return ::unlink(path("~/executed").c_str()) == 0; }

    /// Whether the script, on the host, executes a planted command.
    bool executesPlanted(const std::string& script) const {
        shell("(" + script + ") || true");
        return executed();
    }

    CapturedProcess accept(std::vector<std::string> flags = {}) const {
        flags.insert(flags.begin(), {"runs", "accept"});
        return cli(flags);
    }
};

} // namespace grantscope::test
