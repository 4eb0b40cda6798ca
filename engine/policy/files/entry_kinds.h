#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

class Policy;

/// The lists of a policy file. Each has one row in entry_kinds.cpp.
enum class RootList {
    Read,
    Write,
    Deny,
    Variable, ///< names to pass on to a run
    Expected, ///< paths whose refusal is no news
    AllowHost,
    DenyHost,
};

/// All that files, flags, the window, diffs and digests need to know about one list.
struct EntryKind {
    enum class Names { Path, PathOrPattern, Variable, Host };
    enum class Effect { Opens, Closes, None };

    RootList list;
    Names names;
    Effect effect;
    std::string_view key;    ///< in a policy file
    std::string_view flag;   ///< that every command takes, without its dashes; empty for none
    std::string_view help;   ///< for the flag and the editor's completion
    std::string_view label;  ///< for a table's cell
    std::string_view action; ///< before the entry in a sentence, as in "deny the host"
    /// What the list puts in force, for diffs and digests to compare as text. Null for paths and hosts, which
    /// are compared by their verdicts, and for a list that changes nothing about a run.
    std::vector<std::string> (*inForce)(const Policy&) = nullptr;

    /// Stands for the flag's value in help, such as `PATH`.
    std::string_view valueName() const;
};

/// In the order in which a policy file has them.
std::span<const EntryKind> entryKinds();

const EntryKind& kindOf(RootList list);

/// Such as `read_roots`.
inline std::string_view keyOf(RootList list) {
    return kindOf(list).key;
}

/// Whether the list's entries decide paths.
constexpr bool decidesPaths(RootList list) {
    return list == RootList::Read || list == RootList::Write || list == RootList::Deny;
}

} // namespace grantscope
