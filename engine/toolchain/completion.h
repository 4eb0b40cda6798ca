#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

struct Suggestion {
    std::string word;
    std::string help;
    std::string suffix; ///< typed after it, as `: ` is after a key
};

/// What may stand at the end of `before`, the text up to the word that is being typed.
/// Text being edited rarely parses, so this follows indentation and brackets alone.
std::vector<Suggestion> suggestInSpecification(std::string_view before);

} // namespace grantscope
