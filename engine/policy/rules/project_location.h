#pragma once

#include <optional>
#include <string>
#include <vector>

// A project's file is named by its slug, which holds the end of the project's path and a hash of all of it.
// These find the way back from the slug to the directory.
namespace grantscope {

/// The project, if it lies at or above the path, by that spelling or its real one.
std::optional<std::string> projectAbove(std::string_view slug, const std::string& absolutePath);

/// The project, if it lies above one of the real paths, or beneath one by no more than the slug spells out.
std::optional<std::string> locateProject(std::string_view slug, const std::vector<std::string>& near);

/// For a slug that has lost the start of its path: walks all beneath the real paths. Throws past a limit.
std::optional<std::string> searchForProject(std::string_view slug, const std::vector<std::string>& roots);

} // namespace grantscope
