#pragma once

#include "engine/base/json.h"
#include "engine/dialects/export.h"
#include "engine/dialects/reading/setting.h"
#include "engine/policy/hosts/host_rules.h"

// Other sandboxes' lists of hosts, read and written. In all of them a name without a port means every port.
namespace grantscope {

/// Adds an entry to the reading's hosts. One that cannot be read is reported, and matches nothing.
void readForeignHost(Reading& reading, HostRule::Kind kind, std::string_view text, const Place& place);

/// `network.allowedDomains` and `network.deniedDomains` under the parent, as srt and Claude Code have them.
void readRuntimeHosts(Reading& reading, const Setting& parent, bool allowancesCount = true);

/// Claude Code's `WebFetch(domain:…)` among these permission rules.
void readFetchRules(Reading& reading, HostRule::Kind kind, const std::vector<Setting>& rules);

/// Codex's `domains`, where a port is ignored and `**.` takes in the name itself.
void readCodexHosts(Reading& reading, const Setting& domains);

/// Those two lists of srt's. What it would not start with is left out.
Json runtimeHostLists(const HostRules& hosts);

/// The body of Codex's `network` table and, if a host is allowed, the tables that make the list count.
std::string codexHostTables(const HostRules& hosts, std::string_view networkTable);

/// Notes each host that `copy` treats otherwise than `original`.
void noteHostDifferences(const HostRules& original, const HostRules& copy, Export& exported);

/// Puts the entries that say the same into a policy of ours.
void importHosts(const HostRules& hosts, const Machine& machine, Layer& layer);

} // namespace grantscope
