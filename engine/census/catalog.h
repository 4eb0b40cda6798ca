#pragma once

#include "engine/base/files.h"
#include "engine/base/machine.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

/// Contents by relative path. A path that ends in `/` is a directory.
using FixtureFiles = std::map<std::string, std::string>;

/// What a command finds around it. `$HOME` in a variable stands for the synthetic home.
struct CensusFixture {
    FixtureFiles home;
    FixtureFiles project;
    Environment environment;

    /// `other` wins where both have a name.
    void overlay(const CensusFixture& other);
};

struct CensusTool {
    std::string name;
    std::vector<std::string> argv;
    std::string program; ///< the tool is installed if this is
    std::vector<std::string> versionArgv;
    bool optionalPart = false;          ///< … and if, besides, its version command passes
    std::vector<std::string> artifacts; ///< directories copied from the home that --sbt-home names
    CensusFixture fixture;

    // For a command that runs on a real project, in place of the fixture's.
    std::string workspace;
    std::string directory;                    ///< where it starts, if not at the workspace's top
    std::map<std::string, std::string> roots; ///< installations, by their mounts under /toolchain

    // For a tool of a specification.
    std::string specification;
    std::vector<std::string> arguments; ///< as `KEY=VALUE`
};

struct CensusCatalog {
    std::vector<CensusTool> tools; ///< the control is the first
    CensusFixture fixture;
    std::vector<std::string> inheritedVariables;
    std::vector<std::string> projectCaches; ///< directories of the real home that a real project may need

    /// Adds a file's tools and fixtures; a tool replaces one of its name. Throws InputError.
    void add(std::string_view text, const std::string& file);
};

/// The operator's own commands, in the config home.
std::string censusToolsFile(const Machine& machine);

constexpr std::size_t catalogSizeLimit = 4 * mebibyte;

/// The built-in commands, then those of `file`, or else of the config home.
CensusCatalog loadCensusCatalog(const Machine& machine, const std::optional<std::string>& file = {});

} // namespace grantscope
