#include "engine/policy/rules/installations.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

// These are only ever suggested: a link into one is no sign that its owner wants it open.
constexpr std::string_view lentProject = "Another project";

// A tool that opens one of these files goes on to read what lies beside it.
bool leadsIntoItsDirectory(const std::string& file) {
    constexpr std::array manifests{"Cargo.toml", "go.mod", "package.json", "pyproject.toml"};
    const std::string name = baseName(file);
    return std::ranges::find(manifests, name) != manifests.end() ||
           (name == "HEAD" && isGitDirectory(parentPath(file)));
}

bool isPresent(const std::string& path) {
    const FileKind kind = fileKind(path);
    return kind != FileKind::Absent && kind != FileKind::Unknown;
}

bool holdsAnyOf(const std::string& directory, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(
        names, [&directory](std::string_view name) { return isPresent(joinPath(directory, name)); });
}

std::optional<Installation> installationAt(const std::string& directory) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 3> markers{
        {{"pyvenv.cfg", "A virtual environment"},
         {"conda-meta", "A conda prefix"},
         {"include/node/node_version.h", "A Node.js installation"}}};
    for (const auto& [name, kind] : markers)
        if (std::string marker = joinPath(directory, name); isPresent(marker))
            return Installation{directory, std::move(marker), kind};
    const std::string libraries = joinPath(directory, "lib");
    if (isPresent(joinPath(directory, "bin")))
        // What cannot be seen to be an installation is not admitted as one.
        for (const DirectoryEntry& entry : tryListDirectory(libraries).value_or(DirectoryEntries()))
            if (std::string marker = joinPath(libraries, entry.name + "/os.py");
                entry.name.starts_with("python") && isPresent(marker))
                return Installation{directory, std::move(marker), "A Python installation"};
    if (directory.ends_with("/lib/node_modules") || directory.ends_with("/global/node_modules"))
        return Installation{directory, directory, "Global Node.js packages"};
    if (baseName(directory) == "objects" && isGitDirectory(parentPath(directory)))
        return Installation{directory, directory, lentProject};
    return std::nullopt;
}

bool holdsPersonalFiles(const Machine& machine, const std::string& directory) {
    constexpr std::array homes{XdgHome::Config, XdgHome::Cache, XdgHome::Data, XdgHome::State};
    return machine.isHomeOrAbove(directory) || std::ranges::any_of(homes, [&](XdgHome home) {
               return isWithin(machine.xdgHome(home), directory);
           });
}

class InstallationFinder {
public:
    InstallationFinder(const Preset& preset, const Machine& machine, const WritableGround& ground,
                       RuleList& list)
        : preset_(preset), machine_(machine), ground_(ground), list_(list) {}

    // True if the path lies in an installation.
    bool follow(const std::string& path, const std::string& why) {
        if (!ground_.isTrusted(path))
            return false;
        const std::optional<Installation> found = installationAround(machine_, realPath(path));
        if (!found || found->kind == lentProject || !ground_.isTrusted(found->marker))
            return false;
        if (!seen_.insert(found->root).second)
            return true;
        if (!isAdmitted(found->root))
            list_.add({RuleKind::Read, Reason::Preset, found->root, preset_.name,
                       fmt::format("{}, {}", found->kind, why)});
        if (baseName(found->marker) == "pyvenv.cfg")
            follow(joinPath(found->root, "bin/python"),
                   "which " + machine_.abbreviate(found->root) + " runs on");
        return true;
    }

    void followLinksIn(const std::string& directory) {
        // A link that cannot be seen admits nothing.
        for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
            if (const std::string link = joinPath(directory, entry.name);
                entry.kind == FileKind::Link && !isAdmitted(realPath(link)))
                follow(link, "which " + machine_.abbreviate(link) + " leads into");
    }

private:
    bool isAdmitted(const std::string& real) const {
        return std::ranges::any_of(list_.rules, [&real](const Rule& rule) {
            return rule.admits() && rule.reason == Reason::Preset && rule.inForce() &&
                   isWithin(real, rule.real);
        });
    }

    const Preset& preset_;
    const Machine& machine_;
    const WritableGround& ground_;
    RuleList& list_;
    std::set<std::string> seen_;
};

} // namespace

bool looksLikeAHome(const std::string& directory) {
    return holdsAnyOf(directory, {".ssh", ".gnupg", ".aws", ".profile", ".bashrc", ".zshrc", ".bash_history",
                                  ".gitconfig", "AppData", "NTUSER.DAT", "Documents"});
}

bool isInstallationPrefix(const std::string& directory) {
    if (looksLikeAHome(directory))
        return false;
    // Homebrew and Flutter are Git repositories, but no projects of the operator's.
    if (holdsAnyOf(directory, {"Cellar", "packages/flutter_tools"}))
        return true;
    return !holdsAnyOf(directory, {".git", ".hg", ".env"}) &&
           (installationAt(directory) ||
            holdsAnyOf(directory, {"lib", "lib64", "libexec", "share", "include"}));
}

std::optional<Installation> installationAround(const Machine& machine, const std::string& realPath) {
    std::optional<Installation> packages;
    for (std::string path = realPath; !holdsPersonalFiles(machine, path) && path != "/tmp";
         path = parentPath(path)) {
        std::optional<Installation> found = installationAt(path);
        // Global packages inside a Node.js installation need the rest of it.
        if (found && baseName(path) != "node_modules")
            return found;
        if (found)
            packages = std::move(found);
    }
    if (const std::string directory = parentPath(realPath); !packages && leadsIntoItsDirectory(realPath) &&
                                                            !holdsPersonalFiles(machine, directory) &&
                                                            directory != "/tmp")
        return Installation{directory, realPath, lentProject};
    return packages;
}

void admitInstallations(const Preset& preset, const Machine& machine, const WritableGround& ground,
                        RuleList& list) {
    if (!preset.computes("installations"))
        return;
    InstallationFinder finder(preset, machine, ground, list);
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
        if (const std::optional<std::string> root = machine.pathVariable(variable))
            finder.follow(*root, fmt::format("which {} names", variable));

    std::set<std::string> directories{joinPath(machine.home(), ".local/bin")};
    const std::string searchPath = machine.searchPath();
    for (const std::string_view entry : splitText(searchPath, ':'))
        if (isWithin(entry, machine.home()) || isWithin(entry, machine.realHome()))
            directories.insert(tidyPath(entry));
    for (const std::string& directory : directories)
        if (!finder.follow(directory, "which is on PATH"))
            finder.followLinksIn(directory);
}

} // namespace grantscope
