#include "engine/policy/rules/built_in_denials.h"

#include "engine/base/paths.h"
#include "engine/policy/files/preset.h"

#include <fmt/format.h>

#include <deque>
#include <set>

namespace grantscope {
namespace {

constexpr std::size_t linkSearchLimit = 50'000;

class BuiltInDenials {
public:
    BuiltInDenials(const Machine& machine, RuleList& list) : machine_(machine), list_(list) {}

    void addCredentials() {
        for (const Credential& credential : credentialDenylist())
            if (const std::optional<std::string> path = locateListedPath(machine_, credential.path))
                addAtBothXdgPlaces({.kind = RuleKind::Deny,
                                    .reason = Reason::Credential,
                                    .path = *path,
                                    .source = credential.origin + " denylist",
                                    .note = credential.reason,
                                    .hidden = credential.hidden});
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

    void addDenial(Rule denial) {
        if (!seen_.emplace(denial.reason, denial.path).second)
            return;
        const Rule& rule = add(std::move(denial), false);
        if (rule.state == RuleState::Active &&
            (rule.reason == Reason::Credential || rule.reason == Reason::TrustedConfig))
            addTargetsOfLinksIn(Rule(rule));
    }

    // A credential or the config home also lies wherever a link inside it leads.
    void addTargetsOfLinksIn(const Rule& rule) {
        std::deque<std::string> directories{rule.real};
        std::set<std::string> seen{rule.real};
        for (std::size_t count = 0; !directories.empty(); directories.pop_front()) {
            if (count > linkSearchLimit)
                return list_.warnings.push_back(
                    fmt::format("{} has over {} entries; deeper links in it were not followed",
                                machine_.abbreviate(rule.path), linkSearchLimit));
            const std::optional<DirectoryEntries> entries = tryListDirectory(directories.front());
            if (!entries && isOwnedByUs(directories.front()))
                list_.warnings.push_back(machine_.abbreviate(directories.front()) +
                                         " cannot be listed, so the links in it were not followed");
            for (const DirectoryEntry& entry : entries.value_or(DirectoryEntries())) {
                ++count;
                Rule inner = rule;
                inner.path = inner.real = joinPath(directories.front(), entry.name);
                if (entry.kind == FileKind::Link)
                    inner = add(std::move(inner), true);
                const bool descends = entry.kind != FileKind::Regular && entry.name != ".git" &&
                                      fileKind(inner.real) == FileKind::Directory;
                if (descends && seen.insert(inner.real).second)
                    directories.push_back(inner.real);
            }
        }
    }

    const Machine& machine_;
    RuleList& list_;
    std::set<std::pair<Reason, std::string>> seen_;
};

} // namespace

void addBuiltInDenials(const Machine& machine, RuleList& list) {
    BuiltInDenials denials(machine, list);
    denials.addCredentials();
    denials.addOwnHomes();
}

} // namespace grantscope
