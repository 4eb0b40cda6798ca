#include "engine/policy/hosts/host_index.h"

#include "engine/policy/hosts/host_address.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

std::string indexedName(const std::string& host) {
    return !host.starts_with('*') && isLocalhost(host) ? "localhost" : host;
}

// For `a.b.c` these are itself, `*.b.c`, `*.c` and `*`.
std::set<std::string> namesThatCover(const std::string& host) {
    std::set<std::string> names{indexedName(host), "*"};
    for (std::size_t dot = host.find('.'); dot != std::string::npos; dot = host.find('.', dot + 1))
        names.insert('*' + host.substr(dot));
    return names;
}

} // namespace

void HostIndex::add(const HostPattern& pattern) {
    byHostAndPort_[indexedName(pattern.host)].emplace(pattern.port, count_++);
}

std::vector<std::size_t> HostIndex::covering(const HostPattern& pattern) const {
    std::vector<std::size_t> found;
    for (const std::string& name : namesThatCover(pattern.host)) {
        const auto named = byHostAndPort_.find(name);
        if (named == byHostAndPort_.end())
            continue;
        for (const int port : std::set{pattern.port, HostPattern::webPorts, HostPattern::everyPort})
            if (HostPattern{name, port}.covers(pattern))
                for (auto [match, end] = named->second.equal_range(port); match != end; ++match)
                    found.push_back(match->second);
    }
    std::ranges::sort(found);
    return found;
}

std::vector<int> HostIndex::portsFor(const std::string& name) const {
    std::vector<int> ports;
    for (const std::string& outer : namesThatCover(name))
        if (const auto named = byHostAndPort_.find(outer); named != byHostAndPort_.end())
            for (const auto& [port, number] : named->second)
                ports.push_back(port);
    return ports;
}

} // namespace grantscope
