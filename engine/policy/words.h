#pragma once

#include "engine/policy/rules/rule.h"

#include <string>
#include <vector>

// What people read in the window, the terminal and reports. JSON and CSV keep the tokens that nameOf gives.
// Each phrase is in lower case, with no full stop, so that it fits a table's cell or a bracket.
namespace grantscope {

/// `admitted`, `partly admitted` or `refused`
std::string_view wordsFor(Verdict verdict);

/// Such as `nothing grants it`.
std::string_view wordsFor(Reason reason);

/// `no access`, `read` or `read and write`
std::string_view wordsFor(Reach reach);

/// Such as `not found here`.
std::string_view wordsFor(RuleState state);

/// Such as `refused (a credential)`.
std::string rulingWords(Reason reason);

/// For outcomes as a census spells them: `success` and `-1 ENOENT` give `found, not found`.
std::string outcomeWords(const std::vector<std::string>& outcomes);

} // namespace grantscope
