#pragma once

#include <map>
#include <string>
#include <vector>

namespace grantscope {

/// A failure that is known by its words, and that no flag mends.
struct KnownFailure {
    std::string output;  ///< a regular expression, if the output tells
    std::string command; ///< a regular expression, if the command tells
    bool evenOnSuccess = false;
    bool onlyLandlock = false;
    std::string words;
};

/// resources/policy/advice.json
struct AdviceLists {
    std::string incidental; ///< a regular expression
    std::vector<std::string> shellPlaces;
    std::vector<std::string> shellRunners;
    std::string commandingSockets; ///< a regular expression
    std::map<std::string, std::string> projectTops;
    std::string installers; ///< a regular expression
    std::vector<KnownFailure> failures;
};

const AdviceLists& adviceLists();

} // namespace grantscope
