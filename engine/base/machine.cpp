#include "engine/base/machine.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>
#include <filesystem>
#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

namespace grantscope {
namespace {

struct XdgDefault {
    XdgHome kind;
    std::string_view variable;
    std::string_view inHome;
};

constexpr std::array<XdgDefault, 4> xdgDefaults{{{XdgHome::Config, "XDG_CONFIG_HOME", ".config"},
                                                 {XdgHome::Cache, "XDG_CACHE_HOME", ".cache"},
                                                 {XdgHome::Data, "XDG_DATA_HOME", ".local/share"},
                                                 {XdgHome::State, "XDG_STATE_HOME", ".local/state"}}};

std::optional<std::string_view> afterHomePrefix(std::string_view path) {
    for (const std::string_view prefix : {"~", "$HOME", "${HOME}"})
        if (isWithin(path, prefix))
            return path.substr(prefix.size());
    return std::nullopt;
}

} // namespace

Machine::Machine(Environment environment, std::string currentDirectory, FixedPlaces fixedPlaces)
    : environment_(std::move(environment)), currentDirectory_(std::move(currentDirectory)),
      fixedPlaces_(std::move(fixedPlaces)) {
    const std::optional<std::string> home = pathVariable("HOME");
    if (!home)
        throw Error("HOME is not set to an absolute path, so the credentials to deny cannot be located");
    home_ = *home;
    realHome_ = realPath(home_);
    if (realHome_ == "/")
        throw Error("HOME is /, which would put the whole system in home; set it to a directory of your own");
}

Machine Machine::current() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    std::error_code deleted;
    const std::string directory = std::filesystem::current_path(deleted).string();
    return {std::move(environment), deleted ? linkTarget("/proc/self/cwd").value_or("/") : directory};
}

std::optional<std::string> Machine::accountHome() const {
    if (fixedPlaces_.accountHome)
        return fixedPlaces_.accountHome;
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> buffer{};
    ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
    if (found == nullptr || found->pw_dir == nullptr || found->pw_dir[0] != '/' ||
        realPath(found->pw_dir) == "/")
        return std::nullopt;
    return tidyPath(found->pw_dir);
}

std::optional<std::string> Machine::variable(std::string_view name) const {
    const auto found = environment_.find(name);
    if (found == environment_.end() || found->second.empty())
        return std::nullopt;
    return found->second;
}

std::optional<std::string> Machine::pathVariable(std::string_view name) const {
    const std::optional<std::string> value = variable(name);
    if (!value || !value->starts_with('/'))
        return std::nullopt;
    return tidyPath(*value);
}

std::string Machine::xdgHome(XdgHome kind) const {
    const XdgDefault& entry = *std::ranges::find(xdgDefaults, kind, &XdgDefault::kind);
    return pathVariable(entry.variable).value_or(joinPath(home_, entry.inHome));
}

std::string Machine::ownHome(XdgHome kind) const {
    return joinPath(xdgHome(kind), "grantscope");
}

std::string Machine::relocate(const std::string& path) const {
    for (const XdgDefault& entry : xdgDefaults) {
        const std::optional<std::string> moved = pathVariable(entry.variable);
        if (!moved)
            continue;
        if (const std::string usual = joinPath(home_, entry.inHome); isWithin(path, usual))
            return rebasePath(path, usual, *moved);
    }
    return path;
}

std::string Machine::expand(std::string_view path, std::string_view base) const {
    if (const std::optional<std::string_view> rest = afterHomePrefix(path))
        return tidyPath(home_ + std::string(*rest));
    return tidyPath(joinPath(base, path));
}

std::string Machine::abbreviate(std::string_view path) const {
    for (const std::string* home : {&home_, &realHome_})
        if (isWithin(path, *home))
            return rebasePath(path, *home, "~");
    return std::string(path);
}

bool Machine::isHomeOrAbove(std::string_view realPath) const {
    return isWithin(realHome_, realPath) || isWithin(home_, realPath);
}

std::optional<std::string> pathSpellingProblem(std::string_view path) {
    if (path.empty())
        return "a path cannot be empty";
    if (path.find('\0') != std::string_view::npos)
        return "a path cannot hold a NUL character";
    if (path.size() >= PATH_MAX)
        return fmt::format("a path cannot be longer than {} bytes", PATH_MAX - 1);
    if (path.front() == ' ' || path.front() == '\t')
        return fmt::format("\"{}\" begins with white space; remove it, or begin with ./", path);
    if ((path.front() == '~' || path.front() == '$') && !afterHomePrefix(path))
        return fmt::format("\"{}\": only ~/ and $HOME/ are expanded; write the path out, or begin with ./",
                           path);
    return std::nullopt;
}

std::optional<std::string> locateListedPath(const Machine& machine, std::string_view path) {
    if (!path.starts_with('$') || !pathSpellingProblem(path))
        return machine.expand(path, machine.home());
    const std::string_view variable = path.substr(0, path.find('/'));
    const std::optional<std::string> value = machine.pathVariable(variable.substr(1));
    if (!value)
        return std::nullopt;
    return tidyPath(rebasePath(path, variable, *value));
}

std::optional<std::string> fromWorkspace(std::string_view written) {
    if (!written.starts_with('/'))
        return afterHomePrefix(written) ? std::nullopt : std::optional<std::string>(written);
    const std::string path = tidyPath(written);
    if (isWithin(path, workspaceAlias) && fileKind(std::string(workspaceAlias)) == FileKind::Absent)
        return rebasePath(path, workspaceAlias, ".");
    return std::nullopt;
}

std::string slugSpelling(std::string_view path) {
    std::string spelt;
    for (const char c : path) {
        const auto byte = static_cast<unsigned char>(c);
        spelt += byte < 0x80 && (std::isalnum(byte) != 0 || c == '.' || c == '_') ? c : '-';
    }
    return spelt;
}

std::string projectSlug(std::string_view workspace) {
    // FNV-1a. Stored files are named by it, so it can never change.
    std::uint32_t hash = 2166136261U;
    for (const char c : workspace)
        hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
    std::string slug = slugSpelling(workspace);
    constexpr std::size_t longest = 64;
    if (slug.size() > longest)
        slug.erase(0, slug.size() - longest);
    slug.erase(0, slug.find_first_not_of("-."));
    return fmt::format("{}-{:08x}", slug, hash);
}

} // namespace grantscope
