#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// The files that some program executes by itself, so that what a run writes to them is held until accepted.
namespace grantscope {

struct HeldName {
    std::string pattern;
    std::string runner; ///< who executes it, such as `direnv`
    auto fields() { return std::tie(pattern, runner); }
};

/// resources/policy/held.json
struct HeldLists {
    std::vector<HeldName> project; ///< in any directory; a name may have `*`, and a directory counts whole
    std::vector<HeldName> home;
    std::vector<std::string> layered;      ///< directories at the workspace's top that get a private layer
    std::vector<std::string> neverLayered; ///< inside those, directories that stay the real ones
    std::vector<std::string> spared;     ///< `DIRECTORY/NAME` inside a held directory, which nothing executes
    std::vector<std::string> unsearched; ///< names of directories that tools fill and nobody works in
    std::vector<std::string> harmlessGitSettings;
    std::vector<std::string> gitCommandSettings;  ///< whose values Git runs without being asked
    std::vector<std::string> harmlessRebaseWords; ///< steps and strategies that run no program

    auto fields() {
        return std::tie(project, spared, unsearched, harmlessGitSettings, gitCommandSettings,
                        harmlessRebaseWords);
    }

    bool spares(std::string_view directory, std::string_view name) const;
    bool leavesUnsearched(std::string_view name) const;
};

const HeldLists& heldLists();

/// Tells quickly whether a path ends in one of the `project` patterns. Letter case is ignored, as some file
/// systems ignore it.
class HeldNameMatcher {
public:
    /// The lists must outlive it.
    explicit HeldNameMatcher(const HeldLists& lists);

    struct Match {
        std::string project; ///< the directory at which the pattern starts
        std::string_view runner;
    };

    /// A link matches the first names of a pattern too, since the rest could lie behind it.
    std::optional<Match> match(const std::string& directory, const std::string& name, bool isLink) const;

private:
    struct Ending {
        std::vector<std::string> names;
        std::string fixedEnd; ///< of the last name, if that begins with `*`
        std::string_view runner;
        bool onlyLinks = false;
    };

    std::array<std::vector<Ending>, 256> byInitial_;
};

} // namespace grantscope
