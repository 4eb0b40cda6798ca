#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace grantscope {

using Environment = std::map<std::string, std::string, std::less<>>;

constexpr const char* defaultSearchPath = "/usr/local/bin:/usr/bin:/bin";

enum class XdgHome { Config, Cache, Data, State };

/// What an administrator has settled. No variable moves these places, so an operator cannot.
struct FixedPlaces {
    std::string restrictFile = "/etc/grantscope/restrict.json"; ///< binds every run, if it exists
    std::optional<std::string> accountHome;                     ///< default: as the password database has it
};

/// The operator's surroundings. All code asks a Machine, never getenv, so that a synthetic home is only a
/// value.
class Machine {
public:
    /// Throws unless `environment` has an absolute HOME other than `/`.
    Machine(Environment environment, std::string currentDirectory, FixedPlaces fixedPlaces = {});

    static Machine current();

    const Environment& environment() const { return environment_; }
    const std::string& currentDirectory() const { return currentDirectory_; }
    const std::string& home() const { return home_; }
    const std::string& realHome() const { return realHome_; }
    const FixedPlaces& fixedPlaces() const { return fixedPlaces_; }

    /// The home of the operator's account, whatever HOME says. Nothing for an account that has none.
    std::optional<std::string> accountHome() const;

    /// Nothing for a variable that is unset or empty.
    std::optional<std::string> variable(std::string_view name) const;

    /// The tidy value of a variable that holds an absolute path.
    std::optional<std::string> pathVariable(std::string_view name) const;

    /// PATH, or defaultSearchPath without one.
    std::string searchPath() const { return variable("PATH").value_or(defaultSearchPath); }

    std::string xdgHome(XdgHome kind) const;

    /// Grantscope's own directory in an XDG home.
    std::string ownHome(XdgHome kind) const;

    /// Where a path under a default XDG home lies once XDG_*_HOME is followed.
    std::string relocate(const std::string& path) const;

    /// An absolute path for `/…`, `~/…`, `$HOME/…` or a path relative to `base`.
    std::string expand(std::string_view path, std::string_view base) const;

    /// The same for a file that the operator names, from the current directory.
    std::string locate(std::string_view path) const { return expand(path, currentDirectory_); }

    /// Where a tool looks for a `~/…` or `$HOME/…` path, once XDG_*_HOME is followed.
    std::string locateForTool(std::string_view path) const { return relocate(expand(path, home_)); }

    /// `~/…` for a path in home.
    std::string abbreviate(std::string_view path) const;

    bool isHomeOrAbove(std::string_view realPath) const;

private:
    Environment environment_;
    std::string currentDirectory_;
    std::string home_;
    std::string realHome_;
    FixedPlaces fixedPlaces_;
};

/// Why a path that an operator typed cannot be taken literally, if it cannot.
std::optional<std::string> pathSpellingProblem(std::string_view path);

/// Where a path of one of our lists lies before XDG relocation. It may begin with a `$VARIABLE`, and then
/// gives nothing while that is unset.
std::optional<std::string> locateListedPath(const Machine& machine, std::string_view path);

/// What a run may call its workspace, wherever that lies.
constexpr std::string_view workspaceAlias = "/workspace";

/// The relative path that a written one stands for, if it starts at the workspace.
std::optional<std::string> fromWorkspace(std::string_view written);

/// The path with `-` for each byte that a slug does not keep.
std::string slugSpelling(std::string_view path);

/// The name under which a workspace's files are kept in the config and state homes.
std::string projectSlug(std::string_view workspace);

} // namespace grantscope
