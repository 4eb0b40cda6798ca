#include "engine/review/proposals.h"

#include "engine/base/paths.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/policy/rules/devices.h"
#include "engine/policy/rules/installations.h"
#include "engine/policy/variables/variables.h"
#include "engine/review/advice/flag_trial.h"
#include "engine/review/advice/shell_places.h"
#include "engine/review/grant_preview.h"
#include "engine/sandbox/plan/outside_sockets.h"
#include "engine/secrets/secret_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace grantscope {
namespace {

constexpr std::size_t proposalLimit = 200;
constexpr std::size_t briefSearchNames = 20'000;

bool namesASecret(const std::string& path) {
    return suspicionOfName(baseName(path)).suspicion == Suspicion::Named;
}

bool namesACache(std::string_view name) {
    return name == "cache" || name == "caches" || name == ".cache" || name == "Cache" || name == "Caches" ||
           name.ends_with("-cache") || name.ends_with("_cache");
}

class Proposer {
public:
    Proposer(const Policy& policy, Search search)
        : policy_(policy), machine_(policy.machine()), search_(search), shell_(policy) {
        const Machine usual({{"HOME", machine_.realHome()}}, "/");
        for (const Machine* machine : {&machine_, &usual}) {
            for (const XdgHome kind : {XdgHome::Config, XdgHome::Cache, XdgHome::Data, XdgHome::State})
                sharedPlaces_.push_back(realPath(machine->xdgHome(kind)));
            cacheHomes_.push_back(realPath(machine->xdgHome(XdgHome::Cache)));
        }
    }

    std::vector<Proposal> propose(std::vector<Attempted> attempts) {
        // A write grant reads too, so those go first.
        std::stable_partition(attempts.begin(), attempts.end(),
                              [](const Attempted& each) { return each.access != Access::Read; });
        for (const Attempted& attempt : attempts)
            attemptsIn_[parentPath(attempt.path)].insert(attempt.path);
        for (const Attempted& attempt : attempts)
            if (proposals_.size() < proposalLimit && !isCovered(attempt))
                consider(attempt);
        tryGrants();
        noteNarrowerChoices(attempts);
        return std::move(proposals_);
    }

private:
    void tryGrants() {
        std::vector<GrantTrial> trials;
        trials.reserve(untried_.size());
        for (const auto& [index, trial] : untried_)
            trials.push_back(trial);
        const std::vector<bool> verdicts = grantsThatAdmit(policy_, trials);
        auto verdict = verdicts.begin();
        for (const auto& [index, trial] : untried_) {
            Proposal& proposal = proposals_[index];
            proposal.admits = *verdict++;
            if (!proposal.admits && proposal.caution != Caution::Home)
                proposal.caution = Caution::Futile;
        }
    }

    void noteNarrowerChoices(const std::vector<Attempted>& attempts) {
        for (Proposal& proposal : proposals_) {
            const auto isAnother = [&proposal](const Attempted& each) {
                return isWithin(each.path, proposal.subject) && each.path != proposal.attempted;
            };
            if (proposal.isPossible() && proposal.attempted != proposal.subject &&
                fileKind(proposal.attempted) == FileKind::Regular &&
                std::ranges::none_of(attempts, isAnother) && !installationOf(proposal.attempted) &&
                proposal.subject != ownGitDirectory())
                proposal.narrower = proposal.attempted;
        }
    }

    bool isCovered(const Attempted& attempt) const {
        return std::ranges::any_of(proposals_,
                                   [&attempt](const Proposal& made) {
                                       const bool suffices = made.kind == Proposal::Kind::Write ||
                                                             (made.kind == Proposal::Kind::Read &&
                                                              attempt.access == Access::Read);
                                       return made.caution == Caution::None && suffices &&
                                              isWithin(attempt.path, made.subject) &&
                                              !namesASecret(attempt.path);
                                   }) &&
               !isDenial(policy_.judge(attempt.path, attempt.access).reason);
    }

    void add(Proposal proposal, const Attempted& attempt) {
        proposal.evidence = fmt::format("{} could not {} {}", attempt.program,
                                        attempt.endpoint                 ? "reach"
                                        : attempt.access == Access::Read ? "read"
                                                                         : "write",
                                        machine_.abbreviate(attempt.path));
        proposal.attempted = attempt.path;
        if (std::ranges::any_of(proposals_, [&](const Proposal& made) { return made.isSameAs(proposal); }))
            return;
        const bool writes = proposal.kind == Proposal::Kind::Write;
        if (writes && proposal.isPossible() && shell_.areOpenedBy(proposal.subject)) {
            proposal.admits = false;
            proposal.caution = proposal.caution == Caution::Home ? Caution::Home : Caution::Executed;
        }
        if ((writes || proposal.kind == Proposal::Kind::Read) && proposal.isPossible())
            untried_[proposals_.size()] = {proposal.subject, writes, attempt.path, attempt.access};
        proposals_.push_back(std::move(proposal));
    }

    void considerHost(const Endpoint& endpoint, const Attempted& attempt) {
        const HostDecision decision = decideHost(policy_, endpoint);
        if (decision.verdict() == Verdict::Admitted)
            return;
        const bool helps =
            decision.suggestion && hostEntryAdmits(policy_, *decision.suggestion, endpoint.textWithAddress());
        add({Proposal::Kind::Host, decision.suggestion.value_or(endpoint.text()), false,
             helps                 ? Caution::Host
             : decision.suggestion ? Caution::Futile
                                   : cautionOf(decision.reason)},
            attempt);
    }

    void consider(const Attempted& attempt) {
        if (attempt.endpoint)
            return considerHost(*attempt.endpoint, attempt);
        const Decision decision = policy_.decide(attempt.path, attempt.access);
        const std::string& path = decision.resolved;
        const auto kind = attempt.access == Access::Read ? Proposal::Kind::Read : Proposal::Kind::Write;
        if (policy_.expects(path))
            return;
        if (!isDenial(decision.reason) &&
            (isUngrantedSocket(policy_, path) ||
             (isGrantableDevice(path) && decision.verdict != Verdict::Admitted)))
            return add({Proposal::Kind::Write, path, false, Caution::Outside}, attempt);
        // Of the run's own /proc, /dev and /tmp, a grant can only add what this machine has in /tmp.
        if (policy_.isPrivate(path)) {
            if (path.starts_with("/tmp/") && kind == Proposal::Kind::Read &&
                fileKind(path) != FileKind::Absent)
                add({kind, path, false, cautionOfSecretsIn(path)}, attempt);
            return;
        }
        if (const Rule* root = missingWriteRootOf(path, attempt.makesDirectory);
            root != nullptr && kind == Proposal::Kind::Write)
            return add({Proposal::Kind::Directory, root->real, true}, attempt);
        if (decision.verdict == Verdict::Admitted)
            return;
        if (attempt.makesDirectory && (isShared(path) || decision.reason == Reason::Split) &&
            !isWithin(path, policy_.inputs().workspace))
            return add({Proposal::Kind::Directory, path, true}, attempt);
        if (isDenial(decision.reason) && decision.suggestion)
            return add({kind, *decision.suggestion, false, Caution::Secret}, attempt);
        if (!grantCanHelp(decision.reason))
            return add({kind, path, false, cautionOf(decision.reason)}, attempt);
        // Git needs all of it, and for writing, as it does a .git directory in the workspace.
        if (const std::optional<std::string> git = ownGitDirectory(); git && isWithin(path, *git))
            return add({Proposal::Kind::Write, *git, false, Caution::WriteOutsideCache}, attempt);
        add(kind == Proposal::Kind::Read ? readGrant(path) : writeGrant(path, attempt), attempt);
    }

    // What the workspace's `.git` file names, as after `git init --separate-git-dir`.
    std::optional<std::string> ownGitDirectory() const {
        const std::optional<std::string> named =
            pathInGitFile(joinPath(policy_.inputs().workspace, ".git"), "gitdir: ");
        return named && isGitDirectory(*named) ? std::optional(realPath(*named)) : std::nullopt;
    }

    static Caution cautionOf(Reason reason) {
        return reason == Reason::Credential   ? Caution::Credential
               : reason == Reason::Offline    ? Caution::Futile
               : reason == Reason::Denied     ? Caution::Denied
               : reason == Reason::Restricted ? Caution::Restricted
                                              : Caution::Protected;
    }

    // Such as ~/.m2 on a fresh machine: the policy admits it already, but a run cannot make it.
    const Rule* missingWriteRootOf(const std::string& path, bool makesDirectory) const {
        const Rule* root = policy_.writeRuleOver(path);
        const bool missing = root != nullptr && fileKind(root->real) == FileKind::Absent;
        return missing && (makesDirectory || root->real != path) ? root : nullptr;
    }

    /// Home, ~/.config and the like hold the files of every tool, so none of them is one tool's directory.
    bool isShared(const std::string& path) const {
        return machine_.isHomeOrAbove(path) ||
               std::ranges::any_of(sharedPlaces_,
                                   [&path](const std::string& place) { return isWithin(place, path); });
    }

    // Wider than what presets admit unasked: any prefix with programs and libraries, or a version manager.
    std::optional<std::string> installationOf(const std::string& path) const {
        if (const std::optional<Installation> whole = installationAround(machine_, path))
            return whole->root;
        for (std::string above = parentPath(path); !isShared(above) && parentPath(above) != "/";
             above = parentPath(above)) {
            const auto has = [&above](const char* name) {
                return fileKind(joinPath(above, name)) == FileKind::Directory;
            };
            if (has("bin") && (has("shims") || isInstallationPrefix(above)))
                return above;
        }
        return std::nullopt;
    }

    std::string toolDirectoryOf(const std::string& path) const {
        if (const std::optional<Installation> whole = installationAround(machine_, path))
            return whole->root;
        std::string top = path;
        while (!isShared(parentPath(top)))
            top = parentPath(top);
        // ~/.acme and ~/.config/acme are a tool's own. ~/Documents and /srv are not.
        const bool inHome = parentPath(top) == machine_.realHome();
        if (inHome ? baseName(top).starts_with('.') : !machine_.isHomeOrAbove(parentPath(top)))
            return top;
        const auto siblings = attemptsIn_.find(parentPath(path));
        const bool several = siblings != attemptsIn_.end() && siblings->second.size() > 1;
        return several && path != top && parentPath(parentPath(path)) != "/" ? parentPath(path) : path;
    }

    /// From the tool's directory down to the path itself.
    static std::vector<std::string> wayDown(const std::string& top, const std::string& path) {
        std::vector<std::string> way{path};
        while (way.back() != top && way.back() != "/")
            way.push_back(parentPath(way.back()));
        std::ranges::reverse(way);
        return way;
    }

    // An installation's libraries come from its makers, with test keys and modules such as secrets.py.
    std::vector<std::string> shippedPartsAround(const std::string& path) const {
        std::vector<std::string> parts;
        const std::optional<std::string> root = installationOf(joinPath(path, "bin"));
        if (root && fileKind(joinPath(*root, "bin")) != FileKind::Absent)
            for (const char* part :
                 {"bin", "lib", "lib64", "libexec", "include", "share", "pkgs", "versions", "installs"})
                parts.push_back(joinPath(*root, part));
        return parts;
    }

    Caution cautionOfSecretsIn(const std::string& path) {
        const auto [known, fresh] = secrets_.emplace(path, Caution::None);
        if (!fresh || fileKind(path) == FileKind::Absent)
            return known->second;
        const auto proceed = [this](std::size_t names) {
            return search_ == Search::Whole || names < briefSearchNames;
        };
        const std::optional<Findings> findings =
            searchBeforeGranting(policy_, path, shippedPartsAround(path), proceed);
        return known->second = !findings           ? Caution::Unexamined
                               : findings->empty() ? Caution::None
                                                   : Caution::Secret;
    }

    bool opensASecret(const std::string& path) { return cautionOfSecretsIn(path) != Caution::None; }

    Proposal readGrant(const std::string& path) {
        if (isShared(path))
            return {Proposal::Kind::Read, path, false, Caution::Home};
        const std::optional<std::string> installation = installationOf(path);
        const std::vector<std::string> way = wayDown(installation.value_or(toolDirectoryOf(path)), path);
        // The widest step that opens no secret along with the file.
        for (const std::string& step : way)
            if (!opensASecret(step) && (installation || std::ranges::none_of(way, namesASecret)))
                return {Proposal::Kind::Read, step};
        return {Proposal::Kind::Read, path, false,
                cautionOfSecretsIn(path) == Caution::Unexamined ? Caution::Unexamined : Caution::Secret};
    }

    bool holdsADenial(const std::string& directory) const {
        return std::ranges::any_of(policy_.rules(), [&directory](const Rule& rule) {
            return rule.denies() && isWithin(rule.real, directory);
        });
    }

    bool isCache(const std::string& path) const {
        const auto holds = [&path](const std::string& home) { return isWithin(path, home); };
        return std::ranges::any_of(cacheHomes_, holds) ||
               (isWithin(path, machine_.realHome()) && path[machine_.realHome().size() + 1] == '.' &&
                std::ranges::any_of(pathComponents(std::string_view(path).substr(machine_.realHome().size())),
                                    namesACache));
    }

    Proposal writeGrant(const std::string& path, const Attempted& attempt) {
        // A new file is made by the directory that holds it.
        const bool inPlace =
            attempt.makesDirectory || (attempt.access == Access::Write && fileKind(path) != FileKind::Absent);
        const std::string needed = inPlace ? path : parentPath(path);
        if (isShared(needed))
            return {Proposal::Kind::Write, needed, false, Caution::Home};
        const std::string tool = toolDirectoryOf(path);
        std::vector<std::string> way = wayDown(isWithin(needed, tool) ? tool : needed, needed);
        if (const auto cache =
                std::ranges::find_if(way, [this](const std::string& step) { return isCache(step); });
            cache != way.end())
            way.erase(way.begin(), cache);
        // Beside a denied file a directory takes no new entries, so a deeper one may have to do.
        const std::string& chosen =
            *std::find_if(way.begin(), way.end() - 1, [this](const std::string& step) {
                return !holdsADenial(step) && !shell_.areOpenedBy(step) && !opensASecret(step);
            });
        return {Proposal::Kind::Write, chosen, fileKind(chosen) == FileKind::Absent,
                opensASecret(chosen) ? cautionOfSecretsIn(chosen)
                : isCache(chosen)    ? Caution::None
                                     : Caution::WriteOutsideCache};
    }

    const Policy& policy_;
    const Machine& machine_;
    Search search_;
    ShellPlaces shell_;
    std::vector<std::string> sharedPlaces_;
    std::vector<std::string> cacheHomes_;
    std::map<std::string, std::set<std::string>> attemptsIn_; ///< the refused paths of each directory
    std::map<std::string, Caution> secrets_;
    std::vector<Proposal> proposals_;
    std::map<std::size_t, GrantTrial> untried_; ///< by the place of its proposal
};

} // namespace

bool Proposal::isPossible() const {
    return admits && caution != Caution::Futile && caution != Caution::Credential &&
           caution != Caution::Denied && caution != Caution::Protected && caution != Caution::Restricted;
}

std::string Proposal::title(const Machine& machine) const {
    const std::string shown = machine.abbreviate(subject);
    switch (kind) {
    case Kind::Read:
        return "Read " + shown;
    case Kind::Write:
        return (creates ? "Create and write " : "Write ") + shown;
    case Kind::Directory:
        return "Create " + shown;
    case Kind::Host:
        return "Connect to " + subject;
    default:
        return "Pass the variable " + subject;
    }
}

std::optional<LayerEntry> Proposal::entry(const Machine& machine, const std::string& note) const {
    if (kind == Kind::Directory)
        return std::nullopt;
    if (kind == Kind::Variable)
        return LayerEntry{RootList::Variable, subject, note};
    if (kind == Kind::Host)
        return LayerEntry{RootList::AllowHost, subject, note};
    return grantOf(machine, subject, kind == Kind::Read ? Access::Read : Access::Write, note);
}

std::vector<Proposal> propose(const Policy& policy, const std::vector<Attempted>& attempts,
                              const std::vector<std::string>& variables, Search search) {
    std::vector<Proposal> proposals = Proposer(policy, search).propose(attempts);
    for (const std::string& name : variables) {
        const bool restricted = judgeVariable(policy, name).cause == VariableRuling::Cause::Restricted;
        proposals.push_back({Proposal::Kind::Variable, name, false,
                             restricted                               ? Caution::Restricted
                             : looksLikeToken(policy.machine(), name) ? Caution::Token
                                                                      : Caution::None,
                             "The output mentions it"});
    }
    return proposals;
}

} // namespace grantscope
