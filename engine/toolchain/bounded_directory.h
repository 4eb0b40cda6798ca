#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// A directory whose content is untrusted. Paths are relative to it, and must not leave it through a link.
class BoundedDirectory {
public:
    /// `noun` names it in messages, as in `the workspace`. The policy must outlive this.
    BoundedDirectory(const Policy& policy, const std::string& directory, std::string noun);

    const std::string& path() const { return path_; }

    /// The real path, which need not exist; nothing if it lies outside or its links loop.
    std::optional<std::string> tryLocate(std::string_view name) const;

    /// The same, but throws in place of nothing.
    std::string locate(std::string_view name) const;

    /// What the name leads to. Throws as locate() does.
    FileKind kind(std::string_view name) const;

    /// Throws, saying why, unless the policy admits reading the name.
    void expectAdmitted(std::string_view name) const;

    /// Throws unless it is an admitted regular file of at most `limit` bytes.
    std::string read(std::string_view name, std::size_t limit) const;

private:
    const Policy& policy_;
    std::string path_;
    std::string noun_;
};

} // namespace grantscope
