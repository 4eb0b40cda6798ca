#pragma once

#include "engine/base/files.h"
#include "engine/base/process.h"
#include "engine/policy/policy.h"

namespace grantscope::test {

/// A throwaway home with a workspace in it, `~/project`. Paths are `~/…`, absolute, or in the workspace.
class SyntheticHome {
public:
    SyntheticHome();

    /// Holds the home, and is a place for files outside it.
    const std::string& outside() const { return scratch_.path(); }
    std::string home() const { return path("~"); }
    std::string workspace() const { return path("~/project"); }
    std::string path(std::string_view name) const;

    /// These make the parent directories too, and give the absolute path.
    std::string write(std::string_view name, std::string_view content = "dummy\n") const;
    std::string writeProgram(std::string_view name, std::string_view script) const;
    std::string makeDirectory(std::string_view name) const;
    /// A `~/` target is made absolute; any other stays as it is.
    std::string link(std::string_view name, std::string_view target) const;

    /// Renames a new file over it, as editors do.
    void replace(std::string_view name, std::string_view content) const;
    std::string read(std::string_view name) const;
    bool exists(std::string_view name) const;

    /// The environment and the current directory of host() and of programs.
    Environment environment;
    std::string directory;

    /// Puts the machine's own program, wherever it is installed, on the PATH. False if there is none.
    bool borrow(std::string_view program);

    /// Its restrict file is `etc/restrict.json` in outside(). The built command knows nothing of that one.
    Machine machine() const { return {environment, directory, {outside() + "/etc/restrict.json", home()}}; }
    PolicyPtr policy(const PolicyOptions& options = {}) const { return loadPolicy(machine(), options); }

    /// Runs the built `grantscope` command.
    CapturedProcess cli(const std::vector<std::string>& arguments, std::string_view input = {}) const;

    /// Runs a script confined, through that command.
    CapturedProcess run(const std::string& script, std::vector<std::string> flags = {}) const;
    /// Runs a script on the host, to set a scene. Throws if it fails.
    std::string shell(const std::string& script) const;

private:
    ScratchDirectory scratch_{"grantscope-test"};
};

/// Makes the synthetic homes of this process in /var/tmp, since other sandboxes treat /tmp apart.
void keepHomesOutOfTmp();

/// The path of the built `grantscope` command.
std::string cliProgram();

} // namespace grantscope::test
