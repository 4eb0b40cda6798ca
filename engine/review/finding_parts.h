#pragma once

#include "engine/review/findings.h"

// One finding may stand for several things: the secrets in a file, the files in a credential directory, the
// commands of a hook. An acceptance and a snapshot keep a mark for each, so that they notice a further one.
// No mark is made from a secret's value, so a secret that is renewed under its name keeps its mark.
namespace grantscope {

/// Past this many, one mark stands for all the rest.
constexpr std::size_t findingPartLimit = 200;

struct FindingPart {
    std::string mark;
    std::string words; ///< such as `the secret on line 4`
};

/// It reads the finding's files, so ask only where the answer is needed.
std::vector<FindingPart> partsOf(const Machine& machine, const Finding& finding);

FindingMarks marksOf(const Machine& machine, const Finding& finding);

} // namespace grantscope
