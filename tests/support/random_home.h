#pragma once

#include "tests/support/synthetic_home.h"

#include <random>

namespace grantscope::test {

/// An untidy home and policies for it, all from one seed: links, odd names, and missing and nested roots.
class RandomHome : public SyntheticHome {
public:
    explicit RandomHome(unsigned seed);

    /// Everything that was made, and the same places by way of links.
    const std::vector<std::string>& paths() const { return paths_; }

    /// Mostly one of paths(); sometimes one that does not exist.
    std::string anyPath();

    std::vector<LayerEntry> anyEntries(std::initializer_list<RootList> lists, int most);

    /// Admits the system, so that a traced run can start.
    Restriction anyRestriction();

    /// The presets, grants and denials, and sometimes a restrict file or a read-only workspace.
    PolicyInputs anyInputs();

    std::mt19937& random() { return random_; }

private:
    std::size_t below(std::size_t limit) { return random_() % limit; }
    std::string anyPattern();
    void plant(const std::string& path);
    void addRoutesThroughLinks();

    std::mt19937 random_;
    std::vector<std::string> directories_;
    std::vector<std::string> paths_;
    int restrictions_ = 0;
};

} // namespace grantscope::test
