#include "engine/policy/rules/rule_collector.h"

#include "engine/base/paths.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/git/git_protection.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/rules/built_in_denials.h"
#include "engine/policy/rules/certificate_rules.h"
#include "engine/policy/rules/hidden_secrets.h"
#include "engine/policy/rules/installations.h"
#include "engine/policy/rules/own_programs.h"
#include "engine/policy/rules/pattern_scan.h"
#include "engine/policy/rules/preset_rules.h"
#include "engine/policy/rules/preset_writes.h"
#include "engine/policy/rules/public_files.h"
#include "engine/policy/rules/writable_ground.h"

#include <fmt/format.h>

#include <algorithm>

namespace grantscope {
namespace {

class RuleCollector {
public:
    explicit RuleCollector(const PolicyInputs& inputs)
        : inputs_(inputs), machine_(inputs.machine), list_(machine_) {}

    CollectedRules collect() {
        addBuiltInDenials(machine_, list_);
        addOperatorsDenials();
        workspaceRefusal_ = workspaceRefusal();
        addPrivateRoots();
        for (const Preset& preset : inputs_.presets)
            list_.addOrShelve(isAllowed(preset), rulesOf(preset));
        if (!machine_.isHomeOrAbove(inputs_.workspace)) {
            list_.addOrShelve(workspaceRefusal_.empty(), workspaceRules());
            protectRepositories(machine_, inputs_.workspace, hasLayersAndGate(), list_);
        }
        addGrants();
        addToolchainRoots();
        for (const Restriction& restriction : inputs_.restrictions)
            addLimits(restriction);
        addWhatDependsOnWritableGround();
        return {std::move(list_.rules), std::move(list_.shelved), std::move(list_.warnings),
                std::move(list_.obstacles), workspaceRefusal_};
    }

private:
    bool hasLayersAndGate() const { return presetWritesOf(inputs_) == PresetWrites::ToLayer; }

    // Where a path leads that is spelt as a run sees it, through /workspace or /toolchain/<mount>.
    std::optional<std::string> behindAlias(const std::string& path) const {
        if (isWithin(path, workspaceAlias) && !isWithin(inputs_.workspace, workspaceAlias))
            return rebasePath(path, workspaceAlias, inputs_.workspace);
        for (const ToolchainRoot& root : inputs_.toolchainRoots)
            if (isWithin(path, root.alias()))
                return rebasePath(path, root.alias(), root.path);
        return std::nullopt;
    }

    static bool hostHasTopOf(const std::string& path) {
        return fileKind(path.substr(0, path.find('/', 1))) != FileKind::Absent;
    }

    void addDenial(const LayerEntry& entry, const Layer& layer) {
        const PatternParts parts = splitPattern(entry.path);
        const auto addAt = [&](const std::string& base) {
            list_.add(
                {.kind = RuleKind::Deny,
                 .reason = Reason::Denied,
                 .path = base,
                 .source = layer.source,
                 .note = entry.note,
                 .pattern = parts.pattern.empty() ? nullptr : std::make_shared<PathPattern>(parts.pattern)});
        };
        const std::string base = machine_.expand(parts.base, inputs_.workspace);
        const std::optional<std::string> aliased = behindAlias(base);
        if (aliased)
            addAt(*aliased);
        if (!aliased || hostHasTopOf(base))
            addAt(base);

        // A file's `.env` must not stop meaning the project's just because the run starts in a subdirectory.
        const std::optional<std::string> relative = fromWorkspace(parts.base);
        if (!relative || !layer.source.starts_with('/'))
            return;
        if (!enclosing_)
            enclosing_ = enclosingProjectDirectories(machine_, inputs_.workspace);
        for (const std::string& directory : *enclosing_) {
            const std::string outer = machine_.expand(*relative, directory);
            if (!parts.pattern.empty() ||
                (fileKind(outer) != FileKind::Absent && !isWithin(inputs_.workspace, realPath(outer))))
                addAt(outer);
        }
    }

    void addOperatorsDenials() {
        const auto addFrom = [this](const Layer& layer) {
            for (const LayerEntry& entry : layer.entries)
                if (entry.list == RootList::Deny)
                    addDenial(entry, layer);
        };
        std::ranges::for_each(inputs_.layers, addFrom);
        std::ranges::for_each(inputs_.otherProjects, addFrom);
        for (const Restriction& restriction : inputs_.restrictions) {
            const Layer& layer = restriction.layer;
            list_.add({RuleKind::Deny, Reason::Denied, layer.source, layer.source,
                       "A restrict file is denied to its run"});
            addFrom(layer);
            for (const Preset& preset : restriction.presets)
                if (restriction.bindsMachine() && !preset.file.empty())
                    list_.add({RuleKind::DenyWrite, Reason::Protected, preset.file, layer.source,
                               "It is part of the machine's restrict file"});
        }
    }

    void addRoot(const LayerEntry& entry, const Layer& layer, RuleKind kind, Reason reason) {
        std::string path = machine_.expand(entry.path, inputs_.workspace);
        const std::optional<std::string> aliased = hostHasTopOf(path) ? std::nullopt : behindAlias(path);
        Rule& rule = list_.add({kind, reason, aliased.value_or(path), layer.source, entry.note});
        rule.hasGate = kind == RuleKind::Write && hasLayersAndGate();
        if (fromWorkspace(entry.path) && !workspaceRefusal_.empty() && layer.source.starts_with('/'))
            rule.ignore("it is relative, and there is no workspace");
    }

    void addGrants() {
        for (const Layer& layer : inputs_.layers)
            for (const LayerEntry& entry : layer.entries)
                if (entry.list != RootList::Deny)
                    addRoot(entry, layer, entry.list == RootList::Write ? RuleKind::Write : RuleKind::Read,
                            Reason::Grant);
    }

    std::string workspaceRefusal() const {
        const std::string& workspace = inputs_.workspace;
        const auto because = [&workspace](std::string_view cause) {
            return fmt::format("{} cannot be the workspace: {}", workspace, cause);
        };
        if (machine_.isHomeOrAbove(workspace))
            return because("it is home or above; choose a project's directory");
        if (workspace == "/tmp" || isWithin(workspace, "/dev") || isWithin(workspace, "/proc"))
            return because("the host's /tmp, /dev and /proc are never shared; choose a project's directory");
        for (const Rule& rule : list_.rules) {
            const auto inside = [&workspace](const FollowedLink& link) {
                return isWithin(link.location, workspace);
            };
            if (rule.kind == RuleKind::Deny && rule.covers(workspace))
                return because(fmt::format("{} is denied ({})", machine_.abbreviate(rule.path), rule.source));
            if (rule.reason == Reason::TrustedConfig &&
                (isWithin(rule.real, workspace) || isWithin(workspace, rule.real) ||
                 std::ranges::any_of(rule.links, inside)))
                return because(
                    fmt::format("a run could then change {}, which belongs to Grantscope's config home",
                                machine_.abbreviate(rule.path)));
        }
        return {};
    }

    std::vector<Rule> rulesOf(const Preset& preset) const {
        std::vector<Rule> rules = presetRules(preset, machine_, inputs_.platform);
        redirectPresetWrites(inputs_, preset, rules);
        const auto temp = std::ranges::find(rules, Reason::Private, &Rule::reason);
        if (inputs_.abilities().makesUpPaths || temp == rules.end())
            return rules;
        temp->path = inputs_.standInTemp;
        if (temp->path.empty())
            rules.erase(temp);
        return rules;
    }

    // The host's /dev holds the operator's other terminals and shared memory, so it is not opened whole.
    void addSharedDevicesAndProcesses() {
        for (const char* device :
             {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"})
            list_.add(
                {RuleKind::Write, Reason::Private, device, std::string(builtInSource), "A harmless device"});
        list_.add({RuleKind::Read, Reason::Private, "/proc", std::string(builtInSource),
                   "Of processes outside the run, their names and command lines show"});
    }

    void addPrivateRoots() {
        if (!inputs_.abilities().makesUpPaths)
            return addSharedDevicesAndProcesses();
        list_.add({RuleKind::Write, Reason::Private, "/dev", std::string(builtInSource),
                   "Only the harmless devices"});
        if (inputs_.platform == Platform::Linux)
            list_.add({RuleKind::Read, Reason::Private, "/proc", std::string(builtInSource),
                       "Only the run's processes"});
    }

    bool isAllowed(const Preset& preset) const {
        return std::ranges::all_of(inputs_.restrictions, [&preset](const Restriction& restriction) {
            return !restriction.layer.presets ||
                   std::ranges::any_of(restriction.presets,
                                       [&preset](const Preset& allowed) { return allowed.isSameAs(preset); });
        });
    }

    std::vector<Rule> workspaceRules() const {
        std::vector<Rule> rules = repositoryRoots(machine_, inputs_.workspace);
        rules.push_back({.kind = RuleKind::Write,
                         .reason = Reason::Workspace,
                         .path = inputs_.workspace,
                         .source = "workspace",
                         .masksHoles = true});
        for (Rule& rule : rules) {
            if (rule.kind == RuleKind::Write && inputs_.readOnlyWorkspace) {
                rule.kind = RuleKind::Read;
                rule.capsWrites = true;
            }
        }
        return rules;
    }

    void addToolchainRoots() {
        for (const ToolchainRoot& root : inputs_.toolchainRoots)
            list_.add({.reason = Reason::Toolchain,
                       .path = root.path,
                       .source = root.provider,
                       .capsWrites = inputs_.abilities().masks});
    }

    void addLimits(const Restriction& restriction) {
        const Layer& layer = restriction.layer;
        if (layer.hasReadRoots)
            list_.add({RuleKind::LimitRead, Reason::Restricted, "/", layer.source});
        if (layer.hasWriteRoots)
            list_.add({RuleKind::LimitWrite, Reason::Restricted, "/", layer.source});
        if (!layer.hasReadRoots && !layer.hasWriteRoots)
            return;
        const auto ceiling = [](bool write) {
            return write ? RuleKind::CeilingWrite : RuleKind::CeilingRead;
        };
        for (const LayerEntry& entry : layer.entries)
            if (entry.list != RootList::Deny)
                addRoot(entry, layer, ceiling(entry.list == RootList::Write), Reason::Restricted);
        // PATH, CARGO_HOME and the like would let the operator raise the machine's ceiling.
        const Machine surroundings =
            restriction.fixedHome ? Machine({{"HOME", *restriction.fixedHome}}, "/") : machine_;
        for (const Preset& preset : restriction.presets)
            for (const Rule& rule : presetRules(preset, surroundings, inputs_.platform))
                if (rule.reason == Reason::Preset && rule.admits() && !layer.harn)
                    list_.add(
                        {ceiling(rule.kind == RuleKind::Write), Reason::Preset, rule.path, layer.source});
    }

    void protectKeptSpecifications(const WritableGround& ground) {
        for (const Layer& layer : inputs_.layers)
            for (const std::string& file : keptSpecifications(machine_, layer))
                if (!ground.isTrusted(file))
                    list_.add({RuleKind::DenyWrite, Reason::Protected, file, layer.source,
                               "It is a kept specification, which names directories for runs to read"});
    }

    // No root may be resolved through a link, or computed from a file, that a run can write.
    void addWhatDependsOnWritableGround() {
        // A repointed write grant must not count as writable ground, so those without links go first.
        const bool anyLinkedWriter = std::ranges::any_of(list_.rules, [](const Rule& rule) {
            return rule.kind == RuleKind::Write && !rule.links.empty();
        });
        if (anyLinkedWriter)
            ignoreRootsBehindWritableLinks(machine_, WritableGround(machine_, list_, false), list_);
        const WritableGround ground(machine_, list_);
        for (const Preset& preset : inputs_.presets) {
            if (!isAllowed(preset))
                continue;
            list_.addAll(gitConfigRules(
                preset, machine_, [&ground](const std::string& file) { return ground.isTrusted(file); }));
            admitInstallations(preset, machine_, ground, list_);
            admitCertificates(preset, machine_, ground, list_);
        }
        ignoreRootsBehindWritableLinks(machine_, ground, list_);
        protectOwnPrograms(ground, list_);
        protectKeptSpecifications(ground);
        addPatternMatches(inputs_, list_);
        hideSecrets(inputs_, list_);
        givePublicFiles(inputs_, list_);
        settleBlindSpots(machine_, ground, list_);
    }

    const PolicyInputs& inputs_;
    const Machine& machine_;
    RuleList list_;
    std::string workspaceRefusal_;
    std::optional<std::vector<std::string>> enclosing_;
};

} // namespace

CollectedRules collectRules(const PolicyInputs& inputs) {
    return RuleCollector(inputs).collect();
}

} // namespace grantscope
