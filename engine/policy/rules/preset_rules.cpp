#include "engine/policy/rules/preset_rules.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/git_config.h"
#include "engine/policy/rules/installations.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

// The settings whose value is a file or directory that Git reads.
bool namesGitInput(const GitSetting& setting) {
    constexpr std::array names{"core.excludesfile", "core.attributesfile", "core.hookspath",
                               "commit.template",   "init.templatedir",    "blame.ignorerevsfile",
                               "diff.orderfile",    "mailmap.file",        "fsck.skiplist",
                               "http.sslcainfo",    "http.*.sslcainfo",    "gpg.*.allowedsignersfile"};
    return std::ranges::find(names, setting.name) != names.end();
}

bool appliesOn(const PresetEntry& entry, Platform platform) {
    return entry.platforms.empty() || std::ranges::find(entry.platforms, platform) != entry.platforms.end();
}

// A tool's own variable says exactly where it looks, so XDG_*_HOME moves only the other paths.
std::string followXdgHomes(const Machine& machine, std::string_view listed, const std::string& located) {
    const bool underVariable = pathSpellingProblem(listed).has_value();
    return underVariable ? located : machine.relocate(located);
}

void addSearchPathRules(const Preset& preset, const Machine& machine, std::vector<Rule>& rules) {
    std::set<std::string> seen;
    for (const Rule& rule : rules)
        seen.insert(rule.path);
    const std::string searchPath = machine.variable("PATH").value_or("");
    for (const std::string_view entry : splitText(searchPath, ':')) {
        if (!entry.starts_with('/'))
            continue;
        std::string root = tidyPath(entry);
        const std::string name = baseName(root);
        const std::string prefix = realPath(parentPath(root));
        const bool inHome = isWithin(root, machine.home()) || isWithin(prefix, machine.realHome());
        if (!inHome && (name == "bin" || name == "sbin") && !machine.isHomeOrAbove(prefix) &&
            prefix != "/tmp" && isInstallationPrefix(prefix))
            root = parentPath(root);
        if (!machine.isHomeOrAbove(realPath(root)) && !looksLikeAHome(root) && seen.insert(root).second)
            rules.push_back({RuleKind::Read, Reason::Preset, root, preset.name, "Programs on PATH"});
    }
}

} // namespace

std::vector<Rule> presetRules(const Preset& preset, const Machine& machine, Platform platform) {
    std::vector<Rule> rules;
    for (const PresetEntry& entry : preset.entries) {
        const std::optional<std::string> path = locateListedPath(machine, entry.path);
        if (path && appliesOn(entry, platform))
            rules.push_back({.kind = entry.access == Access::Read ? RuleKind::Read : RuleKind::Write,
                             .reason = Reason::Preset,
                             .path = followXdgHomes(machine, entry.path, *path),
                             .source = preset.name,
                             .note = entry.reason,
                             .tools = entry.tools,
                             .masksHoles = entry.busy || (preset.system && !isWithin(*path, machine.home())),
                             .isListed = true});
    }
    if (preset.computes("path"))
        addSearchPathRules(preset, machine, rules);
    if (preset.computes("private-temp"))
        rules.push_back({RuleKind::Write, Reason::Private, "/tmp", preset.name, preset.description});
    for (const PresetOmission& omission : preset.omitted)
        for (const std::string& listed : omission.paths)
            if (const std::optional<std::string> path = locateListedPath(machine, listed))
                rules.push_back({RuleKind::Remark, Reason::Preset, followXdgHomes(machine, listed, *path),
                                 preset.name, omission.reason});
    return rules;
}

std::vector<Rule> gitConfigRules(const Preset& preset, const Machine& machine,
                                 const std::function<bool(const std::string&)>& trusted) {
    if (!preset.computes("git-config"))
        return {};
    constexpr std::size_t fileLimit = 100;
    std::vector<Rule> rules;
    std::vector<std::string> files{"/etc/gitconfig", joinPath(machine.xdgHome(XdgHome::Config), "git/config"),
                                   joinPath(machine.home(), ".gitconfig")};
    for (const char* variable : {"GIT_CONFIG_SYSTEM", "GIT_CONFIG_GLOBAL"})
        if (const std::optional<std::string> file = machine.pathVariable(variable);
            file && targetKind(*file) == FileKind::Regular) {
            files.push_back(*file);
            rules.push_back({RuleKind::Read,
                             Reason::Preset,
                             *file,
                             preset.name,
                             std::string("Named by ") + variable,
                             {"git"}});
        }
    std::set<std::string> seen(files.begin(), files.end());
    for (std::size_t next = 0; next < std::min(files.size(), fileLimit); ++next) {
        const std::string file = files[next];
        const std::vector<GitSetting> settings = readGitConfig(file);
        if (settings.empty() || !trusted(file))
            continue;
        for (const GitSetting& setting : settings) {
            const bool includes = setting.includes();
            const std::optional<std::string> named = setting.path();
            // Git takes any other relative value from the repository, not from the file.
            if (!named || (!includes && (!namesGitInput(setting) || fromWorkspace(*named))))
                continue;
            const std::string path = machine.expand(*named, parentPath(file));
            if (!seen.insert(path).second)
                continue;
            rules.push_back({RuleKind::Read,
                             Reason::Preset,
                             path,
                             preset.name,
                             "Named by " + setting.name + " in " + machine.abbreviate(file),
                             {"git"}});
            if (includes)
                files.push_back(path);
        }
    }
    return rules;
}

} // namespace grantscope
