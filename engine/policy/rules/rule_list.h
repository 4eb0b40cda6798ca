#pragma once

#include "engine/base/machine.h"
#include "engine/policy/rules/rule.h"

#include <unordered_map>

namespace grantscope {

/// A place that could not be examined, though a denial or protection depends on what is there.
struct BlindSpot {
    std::string blocker; ///< the directory or file that is closed to us
    int cause = 0;       ///< the errno
    Rule rule;           ///< what depends on it
};

/// The rules of a policy while they are being collected. Adding one resolves it on this machine.
class RuleList {
public:
    explicit RuleList(const Machine& machine) : machine_(machine) {}

    /// The reference holds until the next addition.
    Rule& add(Rule rule);
    void addAll(std::vector<Rule> more);
    /// For a denial that nobody aimed at this very link. If the link leads to something that runs need, such
    /// as /dev/null or an ancestor of `needed`, only the link is denied.
    Rule& addSparingWhatRunsNeed(Rule denial, const std::string& needed, bool sparesPrograms);
    /// Roots that a denial or a restrict file puts out of force were still writable in other runs.
    void addOrShelve(bool inForce, std::vector<Rule> more);
    /// Call at once after a look at `path` has failed, while errno holds the cause.
    void noteBlindSpot(const std::string& path, const Rule& rule);

    std::vector<Rule> rules;
    std::vector<Rule> shelved;
    std::vector<BlindSpot> blindSpots;
    std::vector<std::string> warnings;
    std::vector<std::string> obstacles; ///< why nothing may run

private:
    struct Sighting {
        FileKind kind = FileKind::Absent;
        std::optional<std::string> link;
    };

    const Sighting& lookAt(const std::string& path);
    void checkRoot(Rule& rule, bool loops) const;

    const Machine& machine_;
    std::unordered_map<std::string, Sighting> seen_;
};

} // namespace grantscope
