#pragma once

#include "engine/base/json.h"
#include "engine/review/ceiling/excess.h"

// The one door for "does this policy stay within what we agreed?".
namespace grantscope {

struct CeilingCheck : Excess {
    std::vector<std::string> ceilings; ///< each a ready one's name, or an absolute path
    std::vector<std::string> notes;    ///< sentences on what the answer leaves out
};

/// Each ceiling is the name of a ready one, or a restrict file. One that cannot be read gives a doubt, so
/// this throws nothing for it.
CeilingCheck checkWithin(const Inspected& subject, const std::vector<std::string>& ceilings);

// In check_words.cpp.

/// Such as `Grantscope exceeds no-network: 2 witnesses.`
std::string summaryOf(const Inspected& subject, const CeilingCheck& check);
/// Such as `read ~/.ssh` or `connect to example.com:443`.
std::string witnessWords(const Machine& machine, const Witness& witness);
/// Such as `deny ~/project/**/.env (~/ceiling.json:4)`.
std::string citedWords(const Machine& machine, const CitedRule& rule);
/// With its place, if it has one.
std::string doubtWords(const Machine& machine, const Doubt& doubt);

Json toJson(const CeilingCheck& check);

} // namespace grantscope
