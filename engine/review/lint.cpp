#include "engine/review/lint.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/rules/public_files.h"
#include "engine/review/advice/shell_places.h"
#include "engine/review/host_lint.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/plan/notices.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

class Linter {
public:
    explicit Linter(const Policy& policy) : policy_(policy), machine_(policy.machine()), shell_(policy) {
        for (const Layer& layer : policy.inputs().layers)
            for (const LayerEntry& entry : layer.entries)
                entries_.emplace(EntryKey(layer.source, entry.list,
                                          machine_.expand(entry.path, policy.inputs().workspace)),
                                 &entry);
        for (const Preset& preset : policy.inputs().presets)
            if (!preset.file.empty())
                customPresets_.insert(preset.name);
    }

    std::vector<Finding> lint(const std::vector<std::string>& specifications) {
        checkRewritableFiles(specificationsInUse(policy_.inputs(), specifications));
        checkKeptSpecifications();
        for (const std::string& obstacle : policy_.obstacles())
            findings_.push_back({Severity::Error, "unenforceable", policy_.inputs().workspace,
                                 policy_.inputs().workspace, "Nothing can run: " + obstacle + '.'});
        checkMasks();
        checkWall();
        std::ranges::move(lintHosts(policy_), std::back_inserter(findings_));
        for (const Layer* layer : policy_.inputs().everyLayer())
            if (const std::optional<std::string> warning = lostDenialIn(*layer))
                findings_.push_back({Severity::Error, "ignored-key", layer->source, layer->source,
                                     "In this file, " + *warning});
        for (const Layer& layer : policy_.inputs().layers)
            checkHarnRole(layer);
        for (const Rule& rule : policy_.rules()) {
            if (isWrittenByOperator(rule))
                checkOperatorsRule(rule);
            if (rule.kind == RuleKind::Write && rule.inForce())
                checkWriteRoot(rule);
        }
        std::ranges::stable_sort(findings_, {}, &Finding::severity);
        return std::move(findings_);
    }

private:
    using EntryKey = std::tuple<std::string, RootList, std::string>;

    // These hold under Harn alone. Grantscope's own runs of the file get none of them.
    void checkHarnRole(const Layer& layer) {
        const HarnRole& role = layer.role;
        const auto add = [&](Severity severity, const std::string& path, const std::string& message) {
            findings_.push_back({severity, severity == Severity::Note ? "remark" : "way-out", path,
                                 layer.source, "Under Harn, " + message});
        };
        if (!role.unconfinedProfile.empty())
            add(Severity::Error, layer.source,
                fmt::format("the profile {} confines no command, so none of these verdicts holds for one.",
                            role.unconfinedProfile));
        if (!role.sshAgentSocket.empty())
            add(Severity::Warning, role.sshAgentSocket,
                "ssh_agent_socket lets a command sign and log in with every key that the agent holds.");
        const bool onLinux = policy_.inputs().platform == Platform::Linux;
        if (role.loopback)
            add(onLinux ? Severity::Note : Severity::Warning, layer.source,
                onLinux
                    ? "allow_tcp_loopback gives a command a loopback of its own, or on some hosts nothing."
                    : "allow_tcp_loopback lets a command reach every service on this machine's loopback.");
        for (const std::string& root : role.socketRoots)
            add(onLinux ? Severity::Note : Severity::Warning,
                machine_.expand(root, policy_.inputs().workspace),
                onLinux ? "unix_socket_roots lets a command make and serve sockets here, and connect to none."
                        : "unix_socket_roots lets a command connect to every socket here.");
    }

    const LayerEntry* entryOf(const Rule& rule) const {
        if ((!rule.admits() && rule.kind != RuleKind::Deny) || !rule.matchOf.empty())
            return nullptr;
        const RootList grant = rule.kind == RuleKind::Write ? RootList::Write : RootList::Read;
        const auto found = entries_.find({rule.source, rule.admits() ? grant : RootList::Deny, rule.path});
        return found != entries_.end() ? found->second : nullptr;
    }

    bool isWrittenByOperator(const Rule& rule) const {
        return entryOf(rule) != nullptr ||
               (rule.reason == Reason::Preset && rule.admits() && customPresets_.contains(rule.source));
    }

    std::string named(const Rule& rule) const {
        return fmt::format("{} ({})", machine_.abbreviate(rule.path), machine_.abbreviate(rule.source));
    }

    Finding& add(Severity severity, std::string check, const Rule& rule, std::string message) {
        return findings_.emplace_back(
            Finding{severity, std::move(check), rule.path, rule.source, std::move(message)});
    }

    void addRemovable(Severity severity, std::string check, const Rule& rule, std::string message) {
        Finding& finding = add(severity, std::move(check), rule, std::move(message));
        if (const LayerEntry* entry = entryOf(rule))
            finding.removal = *entry;
    }

    void checkOperatorsRule(const Rule& rule) {
        const Ruling ruling =
            policy_.judge(rule.path, rule.kind == RuleKind::Write ? Access::Write : Access::Read);
        const bool cancelled =
            ruling.rule != nullptr && !readsPublicCopy(ruling) &&
            (isDenial(ruling.reason) || isProtection(ruling.reason) || ruling.reason == Reason::Restricted);
        if (!rule.inForce())
            addRemovable(Severity::Error, "ignored", rule,
                         "The rule is not in force: " + rule.whyIgnored + '.');
        else if (rule.admits() && cancelled)
            addRemovable(
                Severity::Error, "cancelled", rule,
                "The grant is cancelled. " +
                    policy_.decide(rule.path, rule.kind == RuleKind::Write ? Access::Write : Access::Read)
                        .message);
        else if (rule.state == RuleState::Missing)
            addMissing(rule);
        else if (const Rule* cover = rule.revealsSecret || readsPublicCopy(ruling) ? nullptr : coverOf(rule))
            addShadowed(rule, *cover);
        else if (rule.admits() && machine_.isHomeOrAbove(rule.real))
            addRemovable(Severity::Warning, "broad", rule,
                         "The grant opens all of home; only listed credentials and denials stay refused.");
    }

    void addMissing(const Rule& rule) {
        if (rule.admits() && rule.path.find('*') != std::string::npos)
            addRemovable(Severity::Error, "matches-nothing", rule,
                         "Nothing has this name: a grant is literal, never a glob.");
        else if (rule.path.find_first_of("?[{") != std::string::npos)
            addRemovable(
                Severity::Error, "matches-nothing", rule,
                "Nothing has this name: ?, [ and { are literal, never a glob. A denial takes * and **.");
        else if (rule.isPattern())
            addRemovable(
                Severity::Warning, "matches-nothing", rule,
                rule.path.find("**") == std::string::npos
                    ? "Nothing matches this pattern now. A * stays within one name; **/ reaches any depth."
                    : "Nothing that a run can reach matches this pattern now.");
        else
            addRemovable(Severity::Warning, "matches-nothing", rule,
                         rule.links.empty() ? "Nothing on this machine has this name."
                                            : "It resolves through a link to nothing on this machine.");
    }

    // Another rule that does all that this one does. Of two equal rules, the first counts.
    const Rule* coverOf(const Rule& rule) const {
        const Rule* cover = nullptr;
        for (const Rule* other : policy_.coversOf(rule)) {
            const bool equal = other->real == rule.real && other->kind == rule.kind;
            if (!equal || other < &rule || !isWrittenByOperator(*other))
                cover = other;
        }
        return cover;
    }

    void addShadowed(const Rule& rule, const Rule& cover) {
        const bool meantAsLimit = rule.kind == RuleKind::Read && cover.kind == RuleKind::Write;
        if (meantAsLimit && policy_.reachAt(rule.real) != Reach::Write)
            return; // on macOS it does cancel the write grant, which has its own finding
        addRemovable(Severity::Warning, "shadowed", rule,
                     fmt::format("The rule adds nothing: {} {} it already{}.", named(cover),
                                 rule.admits() ? "admits" : "denies",
                                 meantAsLimit ? ", and a read grant does not make it read-only" : ""));
        // Removing a repeated entry would remove its twin too, and a cover elsewhere may not hold for every
        // project.
        const bool lasting = cover.source == rule.source || cover.reason == Reason::Preset ||
                             cover.reason == Reason::Credential || cover.source == globalPolicyFile(machine_);
        if (!lasting || entryOf(cover) == entryOf(rule))
            findings_.back().removal.reset();
    }

    void checkWriteRoot(const Rule& rule) {
        if (const Rule* later = policy_.cancellerOf(rule))
            addRemovable(
                Severity::Error, "read-cancels-write", *later,
                fmt::format("On macOS the last matching rule wins, so this read-only rule cancels the "
                            "write access from {}.",
                            machine_.abbreviate(rule.source)));
        if (rule.state != RuleState::Active || policy_.reachAt(rule.real) != Reach::Write)
            return;
        if (const std::optional<std::string> place =
                rule.reason == Reason::Grant ? shell_.leftOpenBy(rule) : std::nullopt)
            addRemovable(
                Severity::Warning, "way-out", rule,
                isSocketFile(*place)
                    ? "The server of this socket runs any command outside the sandbox."
                    : fmt::format("A run can change {}, and so what your shell executes outside the sandbox.",
                                  machine_.abbreviate(*place)));
        const std::string caches = realPath(machine_.xdgHome(XdgHome::Cache));
        const bool cache =
            rule.reason == Reason::Preset ||
            (rule.reason == Reason::Grant && (isWithin(rule.real, caches) || isWithin(caches, rule.real)));
        if (cache && fileKind(rule.real) == FileKind::Directory)
            add(Severity::Warning, "writable-cache", rule,
                "A run can write to this cache of the host's, and tools outside the sandbox will trust what "
                "it leaves.");
        if (rule.reason == Reason::Grant &&
            policy_.judgeReal(rule.real, Access::Write).reason == Reason::Split)
            add(Severity::Note, "split", rule,
                "It holds a denied or protected path, so a run can change its entries but not add, remove or "
                "rename any.");
    }

    void checkKeptSpecifications() {
        for (const Layer& layer : policy_.inputs().layers)
            for (const std::string& file : keptSpecifications(machine_, layer))
                if (targetKind(file) == FileKind::Absent)
                    findings_.push_back({Severity::Error, "missing-specification", file, layer.source,
                                         "It is listed in toolchain_specs but is not there, so no tool can "
                                         "run by name."});
    }

    void checkWall() {
        std::vector<const Rule*> lost;
        for (const Rule& rule : policy_.rules())
            if (rule.source == repositorySource && rule.kind == RuleKind::DenyWrite && !rule.inForce())
                lost.push_back(&rule);
        const auto hooks = std::ranges::find(lost, Placeholder::Directory, &Rule::placeholder);
        if (!lost.empty())
            add(Severity::Warning, "weak-wall", hooks != lost.end() ? **hooks : *lost.front(),
                "Under the Landlock wall a run can change the repository's hooks and configuration, through "
                "which Git runs programs outside the sandbox.");
    }

    void checkMasks() {
        if (policy_.inputs().platform != Platform::Linux || !policy_.obstacles().empty())
            return;
        std::vector<std::string> absentCredentials;
        std::vector<std::string> maskedCredentials;
        for (const PlanNotice& notice : planMounts(policy_).notices) {
            if (notice.kind == PlanNotice::Kind::LaterMatches)
                findings_.push_back(
                    {Severity::Note, "later-matches", notice.path, notice.path,
                     "Patterns cover what matches when a run starts: " + notice.message + '.'});
            const bool masked = notice.kind == PlanNotice::Kind::Masked;
            if (notice.kind == PlanNotice::Kind::Unenforced && notice.routine &&
                policy_.judge(notice.path, Access::Read).reason == Reason::Credential)
                absentCredentials.push_back(notice.path);
            if (!masked && (notice.kind != PlanNotice::Kind::Unenforced || notice.routine))
                continue;
            const Rule* rule = policy_.judgeReal(notice.path, Access::Write).rule;
            if (rule != nullptr && (!rule->matchOf.empty() || rule->reason == Reason::Secret))
                continue;
            if (notice.routine && rule != nullptr && rule->reason == Reason::Credential) {
                maskedCredentials.push_back(notice.path);
                continue;
            }
            findings_.push_back(
                {notice.routine ? Severity::Note : Severity::Warning, masked ? "masked" : "unenforced",
                 notice.path, rule != nullptr ? rule->source : std::string(),
                 std::string(masked ? "If the host replaces it" : "It does not exist yet. If it appears") +
                     " during a run, it is readable for up to 50 ms; without FUSE, for the rest of the "
                     "run."});
        }
        // Every machine has many of these two kinds, so each kind shares one note.
        if (!maskedCredentials.empty())
            findings_.push_back({Severity::Note, "masked", maskedCredentials.front(),
                                 std::string(builtInSource),
                                 fmt::format("If the host replaces {} during a run, it is readable for up to "
                                             "50 ms; without FUSE, for the rest of the run.",
                                             maskedCredentials.size() == 1
                                                 ? "it"
                                                 : "one of " + listedPaths(machine_, maskedCredentials,
                                                                           maskedCredentials.size()))});
        if (!absentCredentials.empty())
            findings_.push_back({Severity::Note, "unenforced", absentCredentials.front(),
                                 std::string(builtInSource),
                                 fmt::format("It is one of {} that would not be hidden if made during a run. "
                                             "`grantscope doctor` lists them.",
                                             counted(absentCredentials.size(), "absent credential"))});
    }

    void checkRewritableFiles(const std::vector<std::string>& specifications) {
        const auto check = [this](const std::string& file, std::string_view what) {
            if (file.starts_with('/') && policy_.runCanChange(file))
                findings_.push_back(
                    {Severity::Error, "rewritable", file, file,
                     fmt::format("A run can rewrite this {}, and so choose what the next run may do. "
                                 "Keep it in {}.",
                                 what, machine_.abbreviate(machine_.ownHome(XdgHome::Config)))});
        };
        for (const Layer& layer : policy_.inputs().layers)
            check(layer.source, "policy");
        for (const Preset& preset : policy_.inputs().presets)
            check(preset.file, "preset");
        for (const Restriction& restriction : policy_.inputs().restrictions) {
            check(restriction.layer.source, "restrict file");
            for (const Preset& preset : restriction.presets)
                check(preset.file, "preset");
        }
        for (const std::string& file : specifications)
            check(machine_.locate(file), "toolchain specification");
    }

    const Policy& policy_;
    const Machine& machine_;
    ShellPlaces shell_;
    std::map<EntryKey, const LayerEntry*> entries_;
    std::set<std::string> customPresets_;
    std::vector<Finding> findings_;
};

} // namespace

Findings lintRules(const Policy& policy, const std::vector<std::string>& specifications) {
    return Linter(policy).lint(specifications);
}

} // namespace grantscope
