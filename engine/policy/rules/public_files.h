#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/rules/rule_list.h"

// The files in a credential store that hold no secret as a rule, such as ~/.ssh/known_hosts. The store stays
// denied whole, and a run reads copies of them.
namespace grantscope {

/// The write grant that names the socket in SSH_AUTH_SOCK. Null if there is none.
const Rule* grantOfSshAgent(const Machine& machine, const std::vector<Rule>& rules);

/// What a run would read of the file. Nothing unless its name is a public one of its store, and it holds no
/// key.
std::optional<std::string> publicCopyOf(const Machine& machine, const std::string& path);

/// Whether the ruling is that a run reads such a copy, which is all that a grant can give there.
inline bool readsPublicCopy(const Ruling& ruling) {
    return ruling.rule != nullptr && ruling.rule->reason == Reason::Redacted;
}

/// Harn, the Landlock wall and other platforms cannot show a copy.
bool givesPublicFiles(const PolicyInputs& inputs);

/// Adds a copy of each public file that a grant names, and with the SSH agent granted, of all those in
/// ~/.ssh.
void givePublicFiles(const PolicyInputs& inputs, RuleList& list);

} // namespace grantscope
