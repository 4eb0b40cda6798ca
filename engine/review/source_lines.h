#pragma once

#include "engine/dialects/dialect.h"
#include "engine/policy/files/entry_kinds.h"
#include "engine/policy/rules/rule.h"

#include <map>

namespace grantscope {

/// Finds the lines at which a policy or restrict file says something. Each file is read once, when first
/// asked about. The line is 0 for a source that is no such file.
class SourceLines {
public:
    SourceLines(Machine machine, std::string workspace)
        : machine_(std::move(machine)), workspace_(std::move(workspace)) {}

    /// Of the entry behind the rule, or else of the key that gives it.
    Place placeOf(const Rule& rule);
    /// Of a host or a variable as it is written, or else of its list.
    Place placeOfEntry(const std::string& source, RootList list, const std::string& written);
    Place placeOfKey(const std::string& source, std::string_view key);
    /// Of the entry in a custom preset's file that gives this absolute path.
    Place placeInPreset(const std::string& file, const std::string& path);

private:
    /// By key and entry; a key's own line has an empty entry. A path is absolute.
    using Lines = std::map<std::pair<std::string, std::string>, int>;

    int lineOf(const std::string& source, std::string_view key, const std::string& entry);
    Lines read(const std::string& file) const;

    Machine machine_;
    std::string workspace_;
    std::map<std::string, Lines> files_;
};

} // namespace grantscope
