#pragma once

#include <map>
#include <string>

namespace grantscope::test {

/// Each path's mode, and its content or link text. Grantscope's own cache is left out.
using TreeListing = std::map<std::string, std::string>;

/// It opens closed files and directories for the moment. It shares no code with the record that it checks.
TreeListing listTree(const std::string& root);

/// A line for each path that differs; empty for equal trees.
std::string differencesBetween(const TreeListing& expected, const TreeListing& actual);

} // namespace grantscope::test
