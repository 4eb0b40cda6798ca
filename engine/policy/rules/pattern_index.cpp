#include "engine/policy/rules/pattern_index.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <unordered_map>

namespace grantscope {
namespace {

std::vector<std::string_view> literalPiecesOf(const Rule& pattern) {
    std::vector<std::string_view> pieces;
    for (const std::string_view name : pathComponents(pattern.real))
        for (const std::string_view piece : splitText(name, '*'))
            if (!piece.empty())
                pieces.push_back(piece);
    return pieces;
}

} // namespace

PatternIndex::PatternIndex(const std::vector<Rule>& rules) {
    for (const Rule& rule : rules)
        if (rule.isPattern() && rule.inForce())
            patterns_.push_back(&rule);
    std::ranges::stable_sort(
        patterns_, {}, [](const Rule* rule) { return rule->real.size() - rule->pattern->text().size(); });
    std::unordered_map<std::string_view, std::size_t> uses;
    for (const Rule* pattern : patterns_)
        for (const std::string_view piece : literalPiecesOf(*pattern))
            ++uses[piece];
    for (std::size_t number = 0; number < patterns_.size(); ++number) {
        // The rarest piece, and of those the last, since most paths share a pattern's first names.
        std::string_view rarest;
        for (const std::string_view piece : literalPiecesOf(*patterns_[number]))
            if (rarest.empty() || uses[piece] <= uses[rarest])
                rarest = piece;
        file(rarest, number);
    }
}

void PatternIndex::file(std::string_view piece, std::size_t pattern) {
    std::size_t at = 0;
    for (const char character : piece) {
        at = pieces_[at].longer.try_emplace(character, pieces_.size()).first->second;
        if (at == pieces_.size())
            pieces_.emplace_back();
    }
    pieces_[at].filed.push_back(pattern);
}

const Rule* PatternIndex::firstCovering(std::string_view realPath) const {
    std::size_t first = patterns_.size();
    const auto tryFiledUnder = [&](const Piece& piece) {
        for (const std::size_t number : piece.filed) {
            if (number >= first)
                return;
            if (patterns_[number]->covers(realPath))
                first = number;
        }
    };
    tryFiledUnder(pieces_.front());
    for (std::size_t start = 0; start < realPath.size(); ++start) {
        const Piece* piece = &pieces_.front();
        for (const char character : realPath.substr(start)) {
            const auto longer = piece->longer.find(character);
            if (longer == piece->longer.end())
                break;
            piece = &pieces_[longer->second];
            tryFiledUnder(*piece);
        }
    }
    return first < patterns_.size() ? patterns_[first] : nullptr;
}

} // namespace grantscope
