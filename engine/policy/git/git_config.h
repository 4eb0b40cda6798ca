#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

struct GitSetting {
    std::string name; ///< `section.key` in lower case; `section.*.key` in a subsection
    std::string value;
    std::string subsection;
    std::size_t begin = 0; ///< where its key starts in the text
    std::size_t end = 0;   ///< just past its value

    bool includes() const { return name == "include.path" || name == "includeif.*.path"; }
    /// The value as a path, without `:(optional)`. Nothing if it cannot be one that we can locate.
    std::optional<std::string> path() const;
};

/// The settings, without following includes. One with no value is `true`. Reads any bytes.
std::vector<GitSetting> parseGitConfig(std::string_view text);

/// An unreadable file has no settings.
/// Git itself is not asked, because that would run a program outside the sandbox.
std::vector<GitSetting> readGitConfig(const std::string& file);

} // namespace grantscope
