#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace grantscope::cli {

/// What the last of `words` could become, for the shells' completion scripts. None means that a file is
/// wanted. An option whose value is named like `a|b|c` offers those words.
std::vector<std::string> completeWords(CLI::App& root, const std::vector<std::string>& words);

} // namespace grantscope::cli
