#pragma once

#include "engine/policy/hosts/host_pattern.h"
#include "engine/policy/vocabulary.h"

namespace grantscope {

struct PolicyInputs;

constexpr std::size_t hostRuleLimit = 5000;
constexpr std::size_t carriedPortLimit = 100;

struct HostRule {
    enum class Kind {
        Allow,
        Deny,
        Ceiling, ///< of a restrict file, which refuses every host that none of its ceilings matches
    };

    Kind kind = Kind::Allow;
    HostPattern pattern;
    std::string source; ///< a file, or what stands for it
    std::string note;
    std::string written; ///< as in the source
    int line = 0;        ///< in `source`, where it is known
};

/// `allow host`, `deny host` or `host ceiling`
std::string_view nameOf(HostRule::Kind kind);

/// `rule` belongs to the HostRules, and is null where no rule applies.
struct HostRuling {
    Reason reason = Reason::Unlisted;
    const HostRule* rule = nullptr;
    std::string_view restrictFile; ///< for Reason::Restricted

    bool admitted() const { return verdictOf(reason) == Verdict::Admitted; }
};

/// What a policy says about hosts. With no rules, it refuses every one.
struct HostRules {
    std::vector<HostRule> rules;
    std::vector<std::string> restrictFiles; ///< those that list hosts, even none

    bool offline = false; ///< the wall gives no network, whatever is allowed

    // Where other sandboxes differ.
    Reason unlisted = Reason::Unlisted;
    bool guardsPrivateAddresses = true;

    /// Of a sandbox that shares the machine's network.
    static HostRules open() { return {.unlisted = Reason::Grant, .guardsPrivateAddresses = false}; }

    /// The only function that decides a host. Ask it of the name, and only if that is admitted look the name
    /// up and ask again with each address. `isOwnAddress`: the address is this machine's, even if public.
    HostRuling judge(const Endpoint& endpoint, bool isOwnAddress = false) const;

    /// The allowing rules as far as they count: cut down to the restrict files, and without those that a
    /// denial or another of them covers. Denials may still take parts of them.
    std::vector<HostRule> allowedHosts() const;

    std::vector<HostRule> rulesOf(HostRule::Kind kind) const;

    /// The ports of this machine's loopback that a run finds on its own, in order.
    std::vector<int> carriedPorts() const;
};

/// A denial without a port holds for every port. Throws past either limit.
HostRules collectHostRules(const PolicyInputs& inputs);

} // namespace grantscope
