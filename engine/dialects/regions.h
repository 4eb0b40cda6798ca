#pragma once

#include "engine/dialects/export.h"
#include "engine/policy/policy.h"

#include <functional>

// The policy as other sandboxes want it: the few paths at which access changes. No format reads rules to
// decide access, so no export can hold a grant under a denial or above a ceiling.
namespace grantscope {

struct Region {
    std::string path; ///< real
    Reach reach = Reach::None;
    Reach outer = Reach::None; ///< of what lies around it
    bool denied = false;       ///< by a denial, which is listed even where nothing around it is admitted
    const Rule* rule = nullptr;

    bool widens() const { return reach > outer; }
    bool narrows() const { return reach < outer; }
    bool isProtected() const { return rule != nullptr && rule->reason == Reason::Protected; }
};

/// The host's paths at which access changes, parents first. The run's own /tmp, /dev and /proc are left out.
std::vector<Region> regionsOf(const Policy& policy);

using CanName = std::function<bool(std::string_view)>;

bool isUtf8Path(std::string_view path);

/// UTF-8 without `*?[]`, which some formats take as a glob with no escape.
bool isLiteralPath(std::string_view path);

/// As regionsOf, for a format that cannot name every path. It errs towards refusing, and notes each case.
std::vector<Region> nameableRegions(const Policy& policy, const CanName& canName, Export& exported);

/// Drops each absent path at which access narrows and for which `drops` holds, and notes that. Sandboxes that
/// mask a path must first create it, which fails in a read-only directory and leaves Git a broken file.
void dropAbsentHoles(std::vector<Region>& regions, const std::function<bool(const Region&)>& drops,
                     Export& exported);

/// The denials by pattern, as absolute paths, that a format with `*` and `**` can hold as they are.
std::vector<std::string> carriedPatterns(const Policy& policy, const CanName& canCarry);

/// Notes what only Grantscope's own sandbox does, for a format that holds nothing but paths and the `carried`
/// patterns.
void noteWhatPathsCannotSay(const Policy& policy, Export& exported,
                            const std::vector<std::string>& carried = {});

/// Notes each granted name that is a link outside every admitted directory, and so is missing in a run.
void noteHiddenLinks(const Policy& policy, Export& exported);

/// Whether runs get a writable temporary directory.
bool hasPrivateTemp(const Policy& policy);

} // namespace grantscope
