#pragma once

#include <string>
#include <string_view>
#include <vector>

// Paths are bytes and match by whole components. Nothing here touches the file system.
namespace grantscope {

/// The components, without empty ones and `.`. They view into `path`.
std::vector<std::string_view> pathComponents(std::string_view path);

/// An absolute path without repeated or trailing slashes and `.`. It keeps `..`, whose meaning depends on
/// links.
std::string tidyPath(std::string_view absolutePath);

/// As tidyPath, and `..` removes the component before it.
std::string normalPath(std::string_view absolutePath);

/// `name` under `directory`, or `name` itself if it is absolute.
std::string joinPath(std::string_view directory, std::string_view name);

/// The parent of `/` is `/`.
std::string parentPath(std::string_view path);

std::string baseName(std::string_view path);

/// Whether `path` is `root` or lies beneath it. Both are tidy.
bool isWithin(std::string_view path, std::string_view root);

/// An order of tidy paths in which all that lies beneath a path follows it at once.
bool comesBeforeInTree(std::string_view path, std::string_view other);

/// `path`, which is within `from`, at the same place within `to`.
std::string rebasePath(std::string_view path, std::string_view from, std::string_view to);

} // namespace grantscope
