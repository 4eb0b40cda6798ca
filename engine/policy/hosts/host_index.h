#pragma once

#include "engine/policy/hosts/host_pattern.h"

#include <map>

namespace grantscope {

/// Finds, among thousands of patterns, those that cover a given one, without looking at the others. Patterns
/// are numbered from 0 as they are added.
class HostIndex {
public:
    void add(const HostPattern& pattern);

    /// In ascending order.
    std::vector<std::size_t> covering(const HostPattern& pattern) const;

    /// The `port` of each pattern that matches the name on some port.
    std::vector<int> portsFor(const std::string& name) const;

private:
    std::map<std::string, std::multimap<int, std::size_t>> byHostAndPort_;
    std::size_t count_ = 0;
};

} // namespace grantscope
