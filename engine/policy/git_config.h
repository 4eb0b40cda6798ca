#pragma once

#include <string>
#include <vector>

namespace grantscope {

struct GitSetting {
    std::string name; ///< `section.key` in lower case, without the subsection
    std::string value;
};

/// The settings that have a value, without following includes. An unreadable file has none.
/// Git itself is not asked, because that would run a program outside the sandbox.
std::vector<GitSetting> readGitConfig(const std::string& file);

} // namespace grantscope
