#pragma once

#include "engine/review/ceiling/excess.h"
#include "engine/review/ceiling/path_side.h"
#include "engine/review/source_lines.h"

#include <map>

namespace grantscope {

/// Asks both sides about the paths that the search offers, and keeps the best witness for each pair of rules.
class PathWitnesses {
public:
    /// `filler` is the made-up text in the paths that will be offered.
    PathWitnesses(const PathSide& subject, const PathSide& bound, std::string filler)
        : subject_(subject), bound_(bound), filler_(std::move(filler)) {}

    struct Outcome {
        bool opens = false;     ///< the subject gives something of the path
        bool isLimited = false; ///< the bound withholds something of it
        bool exceeds = false;
        bool readExceeds = false;
        bool isPlanted = false; ///< a link has the made-up name, so the path stands for no others
    };

    Outcome offer(const std::string& path);

    /// One for each rule of the subject's, and one for each further rule of the bound's.
    std::vector<Witness> chosen(SourceLines& lines) const;

private:
    struct Found {
        std::string path;
        Access access = Access::Read;
        PathAnswer given;
        PathAnswer allowed;
        FileKind kind = FileKind::Absent;
        bool isBeneathFile = false;

        int merit() const;
    };
    using RuleName = std::pair<std::string_view, std::string_view>;

    static RuleName nameOfRule(const Ruling& ruling);
    std::optional<Found> examine(const std::string& path, Outcome& outcome) const;
    void keep(const Found& found);
    std::string readable(const Found& found) const;

    const PathSide& subject_;
    const PathSide& bound_;
    std::string filler_;
    std::map<std::pair<RuleName, RuleName>, Found> best_;
};

} // namespace grantscope
