#pragma once

#include "engine/base/json.h"
#include "engine/policy/policy.h"

#include <functional>
#include <memory>
#include <string>

namespace CLI {
class App;
}

namespace grantscope::cli {

constexpr int exitYes = 0;
constexpr int exitFinding = 1;
constexpr int exitBadInput = 2;
constexpr int exitUnexamined = 2; ///< nothing was found, but a place that matters could not be examined
constexpr int exitRunFailure = 125;

/// What every command is given: the options that may follow any of them.
struct Invocation {
    Machine machine;
    PolicyOptions options;
    bool json = false;
    std::vector<std::string> verbatim; ///< what follows `--` under `run` and `explain`

    PolicyPtr policy() const { return loadPolicy(machine, options); }

    /// A file named on the command line, made absolute.
    std::string locate(std::string_view file) const { return machine.locate(file); }
};

/// Gives the exit status. A thrown Error is printed and gives 2, or 125 under `run`.
using Action = std::function<int(const Invocation&)>;

/// The tree of commands. Each file of this folder adds its own.
class CommandLine {
public:
    CommandLine();
    ~CommandLine();

    /// A command that only holds others, such as `policy`. Asking again gives the same one.
    CLI::App& group(const std::string& name, const std::string& description);

    /// Adds a command with the shared options; the caller adds its own to the result.
    CLI::App& add(CLI::App& parent, const std::string& name, const std::string& description, Action action);

    CLI::App& root() { return *root_; }

    int run(int argc, char** argv);

private:
    struct SharedOptions;

    std::unique_ptr<CLI::App> root_;
    std::unique_ptr<SharedOptions> shared_;
    Action chosen_;
};

} // namespace grantscope::cli
