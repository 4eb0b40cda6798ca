#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

struct GitSetting {
    std::string name; ///< `section.key` in lower case, without the subsection
    std::string value;
};

/// The settings that have a value, without following includes. Reads any bytes.
std::vector<GitSetting> parseGitConfig(std::string_view text);

/// An unreadable file has no settings.
/// Git itself is not asked, because that would run a program outside the sandbox.
std::vector<GitSetting> readGitConfig(const std::string& file);

} // namespace grantscope
