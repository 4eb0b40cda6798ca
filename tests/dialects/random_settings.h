#pragma once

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
    std::vector<std::string> files;    ///< that exist, by their real names and through links
    std::vector<std::string> newFiles; ///< that could be made

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool chance(std::size_t percent) { return below(100) < percent; }
    void plant();
    /// `~/…`: mostly a directory, sometimes a file, a link or something absent.
    std::string anyPath();
    std::string anyPattern();
    std::string runtimeText();
    std::string codexText();
    std::string bubblewrapText();

    std::mt19937 random_;
    std::vector<std::string> directories_, links_;
};

} // namespace grantscope::test
