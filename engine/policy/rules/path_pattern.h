#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

/// A denial as written, cut before its first name that has a `*`.
struct PatternParts {
    std::string base;    ///< literal; `.` if the pattern begins at once
    std::string pattern; ///< empty where the base says it all, as for `d` and `d/**`
};

PatternParts splitPattern(std::string_view written);

/// Why a denial cannot be taken as written, if it cannot.
std::optional<std::string> denialSpellingProblem(std::string_view written);

/// Relative paths in which `*` matches within one name and `**` across names. All else is literal.
/// It is matched name by name, so that a walk of the disk knows which directories to leave out.
class PathPattern {
public:
    /// The steps of the pattern that the names so far could have led to, a bit each. 0 means no match
    /// beneath.
    using Progress = std::uint64_t;

    /// Throws if it has `..`, or is too intricate.
    explicit PathPattern(std::string text);

    const std::string& text() const { return text_; }

    Progress start() const { return start_; }
    Progress after(Progress progress, std::string_view name) const;
    /// As after, but `**` may not take the name. A walk follows a link only so, and therefore ends.
    Progress afterNamed(Progress progress, std::string_view name) const;
    bool isMatch(Progress progress) const { return (progress & ends_) != 0; }

    /// After each name in turn. It stops at a match, since a denial covers all beneath it.
    Progress along(std::string_view relativePath) const;

    /// The relative paths that take the progress to a match with `filler` for each `*`, and for each `**`
    /// from none to `depth` such names. Nothing if there are more than `limit`.
    std::optional<std::vector<std::string>> examples(Progress progress, std::string_view filler,
                                                     std::size_t depth, std::size_t limit) const;
    /// The most names in a row that are just `*`, leaving out any `**` between them.
    std::size_t longestRunOfStars() const;

private:
    void addAlternative(std::string_view text);
    Progress withSkips(Progress progress) const;

    std::string text_;
    std::vector<std::vector<std::string>> steps_; ///< for each name, the literal pieces between its stars
    Progress start_ = 0;
    Progress anyNames_ = 0; ///< the steps that are `**`
    Progress ends_ = 0;
};

} // namespace grantscope
