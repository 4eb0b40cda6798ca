#pragma once

#include "engine/base/host.h"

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
};

struct CensusCatalog {
    std::vector<CensusTool> tools; ///< the control is the first
    CensusFixture fixture;
    std::vector<std::string> inheritedVariables;

    /// Adds a file's tools and fixtures; a tool replaces one of its name. Throws InputError.
    void add(std::string_view text, const std::string& file);
};

/// The built-in commands, then those of `file`, or else of the config home.
CensusCatalog loadCensusCatalog(const Host& host, const std::optional<std::string>& file = {});

} // namespace grantscope
