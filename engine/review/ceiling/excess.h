#pragma once

#include "engine/review/inspected.h"

// What one policy opens beyond a ceiling, or beyond another policy.
namespace grantscope {

struct CitedRule {
    std::string kind;    ///< such as `write`, `deny host` or `limit read`; empty where no rule applies
    std::string text;    ///< its absolute path or pattern, host, variable, or the key that sets a limit
    Place place;         ///< its `file` may be a preset's name or the like, and its line is 0 where unknown
    std::string written; ///< of another sandbox, the rule in its own words
};

/// One thing that the policy opens and the bound does not.
struct Witness {
    enum class Kind { Path, Host, Variable };

    Kind kind = Kind::Path;
    std::string subject;          ///< an absolute path, `host:port`, or a variable's name
    Access access = Access::Read; ///< to a path
    bool exists = false;          ///< the path is there, or the variable is set
    CitedRule rule;               ///< that opens it
    CitedRule boundRule;          ///< that refuses it
    std::string caveat;           ///< a sentence, where it is open only on some condition

    /// `read`, `write`, `connect` or `pass`
    std::string_view accessName() const;
};

/// Why it cannot be said that nothing more is open.
struct Doubt {
    Place place;
    std::string message;

    bool operator==(const Doubt&) const = default;
};

enum class CheckResult { Holds, Exceeds, Unknown };

/// `holds`, `exceeds` or `unknown`
std::string_view nameOf(CheckResult result);

struct Excess {
    std::vector<Witness> witnesses; ///< one for each offending rule, those that exist first
    std::vector<Doubt> doubts;

    /// One witness settles it, whatever else is in doubt.
    CheckResult result() const;
    void add(Excess more);
    void doubt(Place place, std::string message);
};

/// The paths that `after` opens further than `before` does, also by patterns and for files that do not exist
/// yet. Asking first, a private layer, a held write and a copy without secrets each count as a step between
/// refused and admitted.
Excess pathsOpenedBeyond(const Inspected& after, const Inspected& before);

} // namespace grantscope
