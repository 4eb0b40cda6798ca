#include "engine/policy/files/entry_kinds.h"

#include "engine/policy/variables/variables.h"

#include <algorithm>
#include <array>

namespace grantscope {

std::span<const EntryKind> entryKinds() {
    using enum EntryKind::Names;
    using enum EntryKind::Effect;
    static constexpr auto kinds = std::to_array<EntryKind>({
        {RootList::Read, Path, Opens, "read_roots", "grant", "Admit reading", "read", "grant"},
        {RootList::Write, Path, Opens, "write_roots", "grant-write", "Admit reading and writing", "write",
         "grant"},
        {RootList::Deny, PathOrPattern, Closes, "read_deny_roots", "deny", "Refuse, whatever is granted",
         "deny", "deny"},
        {RootList::Variable, Variable, Opens, "env", "", "Variables to pass on, by name", "variable",
         "pass the variable", grantedVariables},
        {RootList::Expected, Path, None, "expected_refusals", "", "Paths whose refusals stay folded away",
         "expected", "expect refusals of"},
        {RootList::AllowHost, Host, Opens, "allow_hosts", "allow-host", "Let a run connect there",
         "allow host", "allow the host"},
        {RootList::DenyHost, Host, Closes, "deny_hosts", "deny-host", "Refuse a host, whatever is allowed",
         "deny host", "deny the host"},
    });
    return kinds;
}

const EntryKind& kindOf(RootList list) {
    return *std::ranges::find(entryKinds(), list, &EntryKind::list);
}

std::string_view EntryKind::valueName() const {
    return names == Names::Host ? "HOST[:PORT]" : names == Names::Variable ? "NAME" : "PATH";
}

} // namespace grantscope
