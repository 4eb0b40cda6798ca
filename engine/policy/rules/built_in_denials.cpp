#include "engine/policy/rules/built_in_denials.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/base/tree_walk.h"
#include "engine/secrets/credentials.h"

#include <fmt/format.h>

#include <set>

namespace grantscope {
namespace {

constexpr std::size_t linkSearchLimit = 2'000'000;

class BuiltInDenials {
public:
    BuiltInDenials(const Machine& machine, RuleList& list) : machine_(machine), list_(list) {}

    void addCredentials() {
        for (CredentialPlace& place : credentialPlaces(machine_))
            addDenial({.kind = RuleKind::Deny,
                       .reason = Reason::Credential,
                       .path = std::move(place.path),
                       .source = place.credential->origin + " denylist",
                       .note = place.credential->reason,
                       .hidden = place.credential->hidden},
                      *place.credential);
    }

    void addOwnHomes() {
        const Machine usual({{"HOME", machine_.home()}}, "/");
        const auto addHome = [&](XdgHome home, RuleKind kind, Reason reason, std::string note) {
            addAtBothXdgPlaces(
                {kind, reason, usual.ownHome(home), std::string(builtInSource), std::move(note)});
        };
        addHome(XdgHome::Config, RuleKind::DenyWrite, Reason::TrustedConfig,
                "The operator's policy lives here");
        addHome(XdgHome::State, RuleKind::Deny, Reason::Denied, "It holds the logs of other runs");
        addHome(XdgHome::Cache, RuleKind::DenyWrite, Reason::Protected, "It holds this machine's census");
    }

private:
    void addAtBothXdgPlaces(Rule rule) {
        const std::string relocated = machine_.relocate(rule.path);
        if (relocated != rule.path)
            addDenial(rule);
        rule.path = relocated;
        addDenial(std::move(rule));
    }

    const Rule& add(Rule denial, bool inner) {
        return denial.reason == Reason::Credential
                   ? list_.addSparingWhatRunsNeed(std::move(denial), machine_.realHome(), inner)
                   : list_.add(std::move(denial));
    }

    void addDenial(Rule denial, const Credential& store = {}) {
        const Rule& rule = add(std::move(denial), false);
        if (rule.state == RuleState::Active &&
            (rule.reason == Reason::Credential || rule.reason == Reason::TrustedConfig))
            addTargetsOfLinksIn(Rule(rule), store);
    }

    // A credential or the config home also lies wherever a link inside it leads.
    void addTargetsOfLinksIn(const Rule& rule, const Credential& store) {
        std::vector<std::string> roots{rule.real};
        std::set<std::string> seen{rule.real};
        TreeWalk walk([](std::size_t names) { return names <= linkSearchLimit; });
        while (!roots.empty()) {
            const std::string root = std::move(roots.back());
            roots.pop_back();
            walk.walk(root, [&](const TreeEntry& entry) {
                if (entry.kind != FileKind::Link)
                    return entry.isDirectory() && entry.name != ".git" && store.isEnteredAt(entry.depth) &&
                           seen.insert(entry.path()).second;
                Rule inner = rule;
                inner.path = entry.path();
                const std::string& target = add(std::move(inner), true).real;
                if (entry.name != ".git" && fileKind(target) == FileKind::Directory &&
                    seen.insert(target).second)
                    roots.push_back(target);
                return false;
            });
        }
        // A link that was not seen may lead to a secret in an admitted place.
        if (walk.stopped())
            list_.obstacles.push_back(fmt::format(
                "{} has over {} entries, too many to find where the links in it lead; remove some",
                machine_.abbreviate(rule.path), linkSearchLimit));
        for (const Gap& gap : walk.gaps())
            if (isOwnedByUs(gap.path))
                list_.obstacles.push_back(fmt::format("{} cannot be listed ({}), so what the links in it "
                                                      "lead to cannot be refused; this opens it: "
                                                      "chmod u+rx {}",
                                                      machine_.abbreviate(gap.path), gap.why(),
                                                      shellQuote(gap.path)));
    }

    const Machine& machine_;
    RuleList& list_;
};

} // namespace

void addBuiltInDenials(const Machine& machine, RuleList& list) {
    BuiltInDenials denials(machine, list);
    denials.addCredentials();
    denials.addOwnHomes();
}

} // namespace grantscope
