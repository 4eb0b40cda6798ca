#pragma once

#include "engine/review/measurement.h"

// What a measurement was made under, so that it stops counting once any of that changes.
namespace grantscope {

/// The text of each settings file, present or not, and the installed program.
SettingsMarks marksOfSettings(const ForeignPolicy& policy);

/// What can be told of a wrapper from its command line, without running it.
struct WrapperFacts {
    std::string program; ///< its name, such as `firejail`
    std::string version;
    /// Its program, the files that it or its script names, and the usual settings of the sandboxes that those
    /// start. Stores of credentials are left out, since a wrapper names them only to hide them.
    SettingsMarks settings;
};

WrapperFacts factsOfWrapper(const Machine& machine, const std::string& directory, const std::string& command,
                            const Inventory& inventory);

/// The marks of the same paths as they are now.
SettingsMarks markedAgain(SettingsMarks marks);

/// What differs, for people. Empty if nothing does.
std::vector<std::string> changesBetween(const Machine& machine, const SettingsMarks& then,
                                        const SettingsMarks& now);

} // namespace grantscope
