#pragma once

#include "engine/policy/hosts/host_index.h"
#include "engine/policy/hosts/host_rules.h"

namespace grantscope {

/// Hands HostRules::judge just the rules that match, so that a question costs the same however many there
/// are.
class IndexedHostRules {
public:
    /// The rules must outlive the index.
    explicit IndexedHostRules(const HostRules& hosts) : all_(hosts.rules), matching_(hosts) {
        for (const HostRule& rule : all_)
            index_.add(rule.pattern);
    }

    /// The ruling's rule lasts until the next question.
    HostRuling judge(const std::string& name, int port) {
        matching_.rules.clear();
        for (const std::size_t number : index_.covering({name, port}))
            matching_.rules.push_back(all_[number]);
        return matching_.judge({name, port});
    }

    Verdict verdictOn(const std::string& name, int port) { return verdictOf(judge(name, port).reason); }

    std::vector<int> portsFor(const std::string& name) const { return index_.portsFor(name); }

private:
    const std::vector<HostRule>& all_;
    HostRules matching_;
    HostIndex index_;
};

} // namespace grantscope
