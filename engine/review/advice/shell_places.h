#pragma once

#include "engine/policy/policy.h"

#include <set>

namespace grantscope {

/// The places that decide what the operator's own shell executes: the directories on PATH and what their
/// links lead to, the start-up files and what they source. Advice never makes one of them writable.
class ShellPlaces {
public:
    /// The policy must outlive it. It looks at the disk when it is first asked.
    explicit ShellPlaces(const Policy& policy) : policy_(policy) {}

    /// Whether a write grant of the real path would open one that runs cannot write yet, or a socket whose
    /// server runs commands.
    bool areOpenedBy(const std::string& realPath);

    /// One of them that this write grant of the policy lets runs change, with nothing held for acceptance.
    std::optional<std::string> leftOpenBy(const Rule& grant);

    /// Takes back the decision's suggestion if it would open one of them, and adds why to its message.
    void withholdGrant(Decision& decision);

private:
    void find();
    std::string add(const std::string& path);
    void addSearchDirectory(const std::string& directory);
    void addStartUpFile(const std::string& file, int depth);

    const Policy& policy_;
    std::optional<std::set<std::string>> places_;
    std::set<std::string> writable_; ///< those that runs can write already, which are not in `places_`
};

/// Why a grant of one of them needs care, to follow a word such as `would`.
constexpr std::string_view changesTheShell = "let runs change what your shell executes";

} // namespace grantscope
