#include "engine/policy/rule_collector.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/preset_rules.h"
#include "engine/policy/repository.h"
#include "engine/policy/rule_tree.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <set>
#include <unordered_map>

namespace grantscope {
namespace {

constexpr std::size_t linkSearchLimit = 50'000;

bool widens(const Rule& rule) {
    return rule.admits() || rule.kind == RuleKind::CeilingRead || rule.kind == RuleKind::CeilingWrite;
}

void ignoreRule(Rule& rule, std::string why) {
    rule.state = RuleState::Ignored;
    rule.whyIgnored = std::move(why);
}

class RuleCollector {
public:
    explicit RuleCollector(const PolicyInputs& inputs) : inputs_(inputs), host_(inputs.host) {}

    CollectedRules collect() {
        addCredentials();
        addOwnHomes();
        addOperatorEntries(true);
        result_.workspaceRefusal = workspaceRefusal();
        addPrivateRoots();
        for (const Preset& preset : inputs_.presets)
            addOrShelve(isAllowed(preset), presetRules(preset, host_, inputs_.platform));
        if (!host_.isHomeOrAbove(inputs_.workspace))
            addOrShelve(result_.workspaceRefusal.empty(), workspaceRules());
        addOperatorEntries(false);
        addToolchainRoots();
        for (const Restriction& restriction : inputs_.restrictions)
            addLimits(restriction);
        addWhatRunsCannotInfluence();
        return std::move(result_);
    }

private:
    Rule& add(Rule rule) {
        Resolution resolution = resolvePath(rule.path, [this](const std::string& path) {
            const auto known = links_.find(path);
            return known != links_.end() ? known->second
                                         : links_.emplace(path, linkTarget(path)).first->second;
        });
        rule.real = std::move(resolution.path);
        rule.links = std::move(resolution.links);
        if (resolution.loops || fileKind(rule.real) == FileKind::Absent)
            rule.state = RuleState::Missing;
        if (rule.admits() && rule.reason != Reason::Private)
            checkRoot(rule, resolution.loops);
        return result_.rules.emplace_back(std::move(rule));
    }

    void addAll(std::vector<Rule> rules) {
        for (Rule& rule : rules)
            add(std::move(rule));
    }

    // Roots that a denial or a restrict file puts out of force were still writable in other runs.
    void addOrShelve(bool inForce, std::vector<Rule> rules) {
        const auto first = std::ssize(result_.rules);
        addAll(std::move(rules));
        if (inForce)
            return;
        std::move(result_.rules.begin() + first, result_.rules.end(), std::back_inserter(shelved_));
        result_.rules.erase(result_.rules.begin() + first, result_.rules.end());
    }

    void checkRoot(Rule& rule, bool loops) const {
        if (rule.real == "/tmp" || isWithin(rule.real, "/dev") || isWithin(rule.real, "/proc"))
            ignoreRule(rule, "the host's /tmp, /dev and /proc are never shared");
        else if (rule.reason != Reason::Grant && host_.isHomeOrAbove(rule.real) && !rule.masksHoles)
            ignoreRule(rule, "it leads to home or above, which only an explicit grant can open");
        else if (loops)
            rule.links.clear();
    }

    void addAtBothXdgPlaces(Rule rule) {
        const std::string relocated = host_.relocate(rule.path);
        if (relocated != rule.path)
            addDenial(rule);
        rule.path = relocated;
        addDenial(std::move(rule));
    }

    void addCredentials() {
        for (const Credential& credential : credentialDenylist())
            if (const std::optional<std::string> path = locateListedPath(host_, credential.path))
                addAtBothXdgPlaces({.kind = RuleKind::Deny,
                                    .reason = Reason::Credential,
                                    .path = *path,
                                    .source = credential.origin + " denylist",
                                    .note = credential.reason,
                                    .hidden = credential.hidden});
    }

    void addOwnHomes() {
        const Host usual({{"HOME", host_.home()}}, "/");
        const auto addHome = [&](XdgHome home, RuleKind kind, Reason reason, std::string note) {
            addAtBothXdgPlaces(
                {kind, reason, usual.ownHome(home), std::string(builtInSource), std::move(note)});
        };
        addHome(XdgHome::Config, RuleKind::DenyWrite, Reason::TrustedConfig,
                "The operator's policy lives here");
        addHome(XdgHome::State, RuleKind::Deny, Reason::Denied, "It holds the logs of other runs");
        addHome(XdgHome::Cache, RuleKind::DenyWrite, Reason::Protected, "It holds this machine's census");
    }

    // A credential or the config home also lies wherever a link inside it leads.
    void addDenial(Rule denial) {
        if (!seenDenials_.emplace(denial.reason, denial.path).second)
            return;
        const Rule rule = addProtectingOnlySecrets(std::move(denial), false);
        if (rule.state != RuleState::Active ||
            (rule.reason != Reason::Credential && rule.reason != Reason::TrustedConfig))
            return;
        std::deque<std::string> directories{rule.real};
        std::set<std::string> seen{rule.real};
        for (std::size_t entries = 0; !directories.empty(); directories.pop_front()) {
            if (entries > linkSearchLimit) {
                result_.warnings.push_back(
                    fmt::format("{} has over {} entries; deeper links in it were not followed",
                                host_.abbreviate(rule.path), linkSearchLimit));
                return;
            }
            for (const DirectoryEntry& entry : visibleEntries(directories.front())) {
                ++entries;
                Rule inner = rule;
                inner.path = inner.real = joinPath(directories.front(), entry.name);
                if (entry.kind == FileKind::Link)
                    inner = addProtectingOnlySecrets(std::move(inner), true);
                const bool descends = entry.kind != FileKind::Regular && entry.name != ".git" &&
                                      fileKind(inner.real) == FileKind::Directory;
                if (descends && seen.insert(inner.real).second)
                    directories.push_back(inner.real);
            }
        }
    }

    // People link ~/.netrc to /dev/null, and gcloud links to python3. Then only the link itself is denied.
    const Rule& addProtectingOnlySecrets(Rule denial, bool inner) {
        Rule& rule = add(std::move(denial));
        const auto own = std::ranges::find(rule.links, true, &FollowedLink::last);
        const std::string directory = baseName(parentPath(rule.real));
        const bool program =
            inner && (directory == "bin" || directory == "sbin") && isExecutableFile(rule.real);
        const bool shared =
            host_.isHomeOrAbove(rule.real) || rule.real == "/tmp" || isWithin(rule.real, "/dev");
        if (rule.reason == Reason::Credential && own != rule.links.end() && (program || shared)) {
            rule.real = own->location;
            rule.links.erase(own, rule.links.end());
        }
        return rule;
    }

    void addEntry(const LayerEntry& entry, const Layer& layer, RuleKind kind, Reason reason) {
        Rule& rule =
            add({kind, reason, host_.expand(entry.path, inputs_.workspace), layer.source, entry.note});
        const bool relative = host_.expand(entry.path, "/") != rule.path || inputs_.workspace == "/";
        if (relative && !entry.path.starts_with('/') && widens(rule) && !result_.workspaceRefusal.empty() &&
            layer.source.starts_with('/'))
            ignoreRule(rule, "it is relative, and there is no workspace");
    }

    void addOperatorEntries(bool denials) {
        for (const Layer& layer : inputs_.layers)
            for (const LayerEntry& entry : layer.entries) {
                if (denials && entry.list == RootList::Deny)
                    addEntry(entry, layer, RuleKind::Deny, Reason::Denied);
                else if (!denials && entry.list != RootList::Deny)
                    addEntry(entry, layer, entry.list == RootList::Write ? RuleKind::Write : RuleKind::Read,
                             Reason::Grant);
            }
        if (!denials)
            return;
        for (const Restriction& restriction : inputs_.restrictions) {
            const Layer& layer = restriction.layer;
            add({RuleKind::Deny, Reason::Denied, layer.source, layer.source,
                 "A restrict file is denied to its run"});
            for (const LayerEntry& entry : layer.entries)
                if (entry.list == RootList::Deny)
                    addEntry(entry, layer, RuleKind::Deny, Reason::Denied);
        }
    }

    std::string workspaceRefusal() const {
        const std::string& workspace = inputs_.workspace;
        const auto because = [&workspace](std::string_view cause) {
            return fmt::format("{} cannot be the workspace: {}", workspace, cause);
        };
        if (host_.isHomeOrAbove(workspace))
            return because("it is home or above; choose a project's directory");
        if (workspace == "/tmp" || isWithin(workspace, "/dev") || isWithin(workspace, "/proc"))
            return because("the host's /tmp, /dev and /proc are never shared; choose a project's directory");
        for (const Rule& rule : result_.rules) {
            const auto inside = [&workspace](const FollowedLink& link) {
                return isWithin(link.location, workspace);
            };
            if (rule.kind == RuleKind::Deny && isWithin(workspace, rule.real))
                return because(fmt::format("{} is denied ({})", host_.abbreviate(rule.path), rule.source));
            if (rule.reason == Reason::TrustedConfig &&
                (isWithin(rule.real, workspace) || isWithin(workspace, rule.real) ||
                 std::ranges::any_of(rule.links, inside)))
                return because(
                    fmt::format("a run could then change {}, which belongs to Grantscope's config home",
                                host_.abbreviate(rule.path)));
        }
        return {};
    }

    void addPrivateRoots() {
        add({RuleKind::Write, Reason::Private, "/dev", std::string(builtInSource),
             "Only the harmless devices"});
        if (inputs_.platform == Platform::Linux)
            add({RuleKind::Read, Reason::Private, "/proc", std::string(builtInSource),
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
        std::vector<Rule> rules = repositoryRules(host_, inputs_.workspace);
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
            add({.reason = Reason::Toolchain,
                 .path = root.path,
                 .source = root.provider,
                 .capsWrites = true});
    }

    void addLimits(const Restriction& restriction) {
        const Layer& layer = restriction.layer;
        if (layer.hasReadRoots)
            add({RuleKind::LimitRead, Reason::Restricted, "/", layer.source});
        if (layer.hasWriteRoots)
            add({RuleKind::LimitWrite, Reason::Restricted, "/", layer.source});
        if (!layer.hasReadRoots && !layer.hasWriteRoots)
            return;
        const auto ceiling = [](bool write) {
            return write ? RuleKind::CeilingWrite : RuleKind::CeilingRead;
        };
        for (const LayerEntry& entry : layer.entries)
            if (entry.list != RootList::Deny)
                addEntry(entry, layer, ceiling(entry.list == RootList::Write), Reason::Restricted);
        for (const Preset& preset : restriction.presets)
            for (const Rule& rule : presetRules(preset, host_, inputs_.platform))
                if (rule.reason == Reason::Preset && rule.admits() && !layer.harn)
                    add({ceiling(rule.kind == RuleKind::Write), Reason::Preset, rule.path, layer.source});
    }

    // What runs can write, whether or not this one is read-only, restricted or under the operator's denials.
    // Otherwise a denial could lend trust to a link that an earlier run planted.
    std::vector<Rule> writableView(bool withLinkedRoots) const {
        std::vector<Rule> view;
        for (const std::vector<Rule>* rules : {&result_.rules, &shelved_})
            for (const Rule& rule : *rules) {
                const bool workspace = rule.capsWrites && rule.reason != Reason::Toolchain;
                const bool writes =
                    (rule.kind == RuleKind::Write || workspace) && rule.reason != Reason::Private;
                const bool alwaysDenies =
                    rule.denies() && (rule.reason != Reason::Denied || rule.source == builtInSource);
                if (alwaysDenies || (writes && (withLinkedRoots || rule.links.empty())))
                    view.push_back({.kind = writes ? RuleKind::Write : rule.kind,
                                    .reason = rule.reason,
                                    .masksHoles = rule.masksHoles,
                                    .real = rule.real,
                                    .links = rule.links,
                                    .state = rule.state});
            }
        return view;
    }

    void ignoreRootsBehindWritableLinks(const RuleTree& writable) {
        for (Rule& rule : result_.rules)
            for (const FollowedLink& link : rule.links)
                if (widens(rule) && rule.inForce() && writable.judge(link.location, Access::Entry).admitted())
                    ignoreRule(rule, fmt::format("it resolves through the link {}, which a run can repoint",
                                                 host_.abbreviate(link.location)));
    }

    // No root may be resolved through a link, or computed from a file, that a run can write.
    void addWhatRunsCannotInfluence() {
        // A repointed write grant must not count as writable ground, so those without links go first.
        const bool anyLinkedWriter = std::ranges::any_of(result_.rules, [](const Rule& rule) {
            return rule.kind == RuleKind::Write && !rule.links.empty();
        });
        if (anyLinkedWriter) {
            const std::vector<Rule> view = writableView(false);
            ignoreRootsBehindWritableLinks(RuleTree(view, {}, host_.realHome(), Platform::Linux));
        }
        const std::vector<Rule> view = writableView(true);
        const RuleTree writable(view, {}, host_.realHome(), Platform::Linux);
        const auto trusted = [&writable](const std::string& file) {
            const Resolution resolution = resolvePath(file);
            return !writable.judge(resolution.path, Access::Write).admitted() &&
                   std::ranges::none_of(resolution.links, [&](const FollowedLink& link) {
                       return writable.judge(link.location, Access::Entry).admitted();
                   });
        };
        for (const Preset& preset : inputs_.presets)
            if (isAllowed(preset))
                addAll(gitConfigRules(preset, host_, trusted));
        ignoreRootsBehindWritableLinks(writable);
    }

    const PolicyInputs& inputs_;
    const Host& host_;
    CollectedRules result_;
    std::vector<Rule> shelved_;
    std::unordered_map<std::string, std::optional<std::string>> links_;
    std::set<std::pair<Reason, std::string>> seenDenials_;
};

} // namespace

CollectedRules collectRules(const PolicyInputs& inputs) {
    return RuleCollector(inputs).collect();
}

} // namespace grantscope
