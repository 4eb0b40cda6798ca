#pragma once

#include "engine/base/json.h"
#include "tests/dialects/sandbox_scene.h"

#include <random>

namespace grantscope::test {

/// A small home with links, and one sandbox's settings for it, all from one seed. The tree is narrow, so that
/// rules often nest and collide.
class RandomSettings : public SandboxScene {
public:
    RandomSettings(const std::string& name, unsigned seed);

    std::string file; ///< of the settings
    std::string text;
    std::string otherTexts;            ///< of the settings besides the user's, for a failure's message
    std::vector<std::string> files;    ///< that exist, by their real names and through links
    std::vector<std::string> newFiles; ///< that could be made
    std::vector<std::string> secrets;  ///< some of the files and directories, for a fix to close

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool chance(std::size_t percent) { return below(100) < percent; }
    void plant();
    /// `~/…`: mostly a directory, sometimes a file, a link or something absent.
    std::string anyPath();
    std::string anyPattern();
    Json runtimeEntry();
    Json runtimeCredential();
    std::string runtimeText();
    std::string codexProfile(std::string_view name);
    std::string codexMode();
    std::string codexRequirements();
    void writeOtherCodexFile(const std::string& name, const std::string& content);
    std::string codexText();
    std::string bubblewrapText();

    std::mt19937 random_;
    std::vector<std::string> directories_, links_;
    std::vector<std::string> oddDirectories_; ///< whose names some programs do not take as they are
};

} // namespace grantscope::test
