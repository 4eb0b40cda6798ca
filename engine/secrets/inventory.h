#pragma once

#include "engine/base/machine.h"
#include "engine/base/tree_walk.h"

// The one inventory of secrets. It says where each is, knows nothing of any policy, and never keeps a value.
namespace grantscope {

enum class Certainty {
    Holds,   ///< one was seen in the file, or it is a store of credentials
    MayHold, ///< none was seen but such a file often has one, or the one seen may be test data
};

/// `holds` or `may-hold`
std::string_view nameOf(Certainty certainty);
/// `holds a secret` or `may hold one`
std::string_view wordsFor(Certainty certainty);

struct Secret {
    std::string path; ///< real, but for a store, which goes by the name that its tool uses
    Certainty certainty = Certainty::MayHold;
    std::string holds;      ///< such as `a token`
    int line = 0;           ///< where it was seen, if it was
    std::string linkedFrom; ///< the name by which tools know it, if that is a link
    bool isStore = false;   ///< it is on the denylist, or a link there leads to it
    /// What must be closed for it to be closed, if that is not just `path`: the files in a store's directory.
    std::vector<std::string> files;

    /// `a token, on line 3`
    std::string what() const;
    bool operator==(const Secret&) const = default;
};

struct SecretGap : Gap {
    bool inStore = false; ///< so an unseen link there could lead to a credential elsewhere

    /// Such as `~/a could not be examined: Permission denied.`
    std::string sentence(const Machine& machine) const;
    bool operator==(const SecretGap&) const = default;
};

struct Inventory {
    std::vector<Secret> secrets; ///< those that hold one first, then by path
    std::vector<SecretGap> gaps; ///< by path; none where the operator's rights could not reach either
    bool stopped = false;        ///< so it is incomplete
};

enum class Interest { None, Some, All };

struct InventoryScope {
    std::optional<std::string> workspace; ///< real
    /// Real paths to search besides home and the workspace, such as those that a policy opens.
    std::vector<std::string> roots;
    /// Real directories of installed software, at which only the usual places are looked at.
    std::vector<std::string> installations;
    std::vector<std::string> alsoExamine; ///< real files to read, whatever their names and places
    /// How much at and beneath a real path is wanted; without it, all is. The result is exactly that part of
    /// the whole inventory, plus the stores.
    std::function<Interest(const std::string&)> interestIn;
};

/// Looks at the stores of the denylist, the known places, home, the workspace and the roots.
Inventory takeInventory(const Machine& machine, const InventoryScope& scope,
                        const WalkProgress& progress = {});

/// Reads the lists and compiles the patterns that every search needs.
void prepareForInventory();

/// The quick part that a run's start needs: no stores, and no links but those in what is wanted.
Inventory takeInventoryOfFiles(const Machine& machine, const InventoryScope& scope);

} // namespace grantscope
