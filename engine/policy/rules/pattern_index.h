#pragma once

#include "engine/policy/rules/rule.h"

#include <map>

namespace grantscope {

/// Finds, among thousands of patterns, the one that covers a path, without trying the others. Each pattern is
/// filed under a piece of its literal text, which any path that it covers must contain.
class PatternIndex {
public:
    /// Takes the patterns in force. The rules must outlive the index.
    explicit PatternIndex(const std::vector<Rule>& rules);

    /// Of those that cover the path, the one that starts highest, and then the first. Null if none does.
    const Rule* firstCovering(std::string_view realPath) const;

private:
    struct Piece {
        std::map<char, std::size_t> longer; ///< by the next character, as places in `pieces_`
        std::vector<std::size_t> filed;     ///< places in `patterns_`, ascending
    };

    void file(std::string_view piece, std::size_t pattern);

    std::vector<const Rule*> patterns_;
    std::vector<Piece> pieces_{Piece()}; ///< a trie, whose root is the empty piece
};

} // namespace grantscope
