#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

struct ComparedLine {
    enum class Change { Same, Removed, Added };

    Change change = Change::Same;
    std::string_view text; ///< views into the compared text, and includes its line end
};

/// The lines of both texts in order, with as few as possible marked, and removals before additions. Where
/// over a thousand lines have moved, it marks more than the fewest, which keeps the time linear.
std::vector<ComparedLine> compareLines(std::string_view before, std::string_view after);

/// The hunks of a unified diff, as `diff -u` prints them beneath its two file names. Empty for equal texts.
std::string unifiedHunks(std::string_view before, std::string_view after, std::size_t context = 3);

} // namespace grantscope
