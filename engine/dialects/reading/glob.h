#pragma once

#include "engine/base/files.h"

#include <climits>
#include <memory>
#include <string>
#include <vector>

namespace grantscope {

enum class GlobSyntax {
    Runtime,   ///< srt's: `**` crosses `/` anywhere, and there is no negation, alternation or escape
    Ripgrep,   ///< Codex's: `**` only as a whole name, with `[!x]`, `{a,b}` and `\`
    Gitignore, ///< Claude Code's rules: the same without `{a,b}`
};

/// Whether the text has one of `* ? [ ]`.
bool hasGlobCharacter(std::string_view text);

/// Without a final `/**`, which all these programs take for the directory itself.
std::string withoutSubtreeSuffix(std::string_view path);

/// The path with `?` for each of these characters. It is how to deny a name such as `[id]` in a syntax that
/// has no escape.
std::string withWildcardsFor(std::string_view path, std::string_view characters);

struct Glob {
    std::string base;    ///< the literal directory in which it searches
    std::string pattern; ///< relative to that
    GlobSyntax syntax = GlobSyntax::Runtime;
    int depthLimit = INT_MAX;

    /// A pattern in a directory, whose own name is literal. Its leading literal names join the base.
    static Glob in(const std::string& directory, std::string_view pattern, GlobSyntax syntax);
};

struct GlobMatch {
    std::string path;
    FileKind kind = FileKind::Absent; ///< of the entry itself, so a link is a link
};

/// Many patterns at the price of one: a path is matched once, and a directory is walked once.
class GlobSet {
public:
    static constexpr std::size_t entryLimit = 2'000'000;
    static constexpr std::size_t matchLimit = 20'000;

    GlobSet() = default;
    /// A malformed pattern matches nothing. Throws if they are too intricate to compile.
    explicit GlobSet(std::vector<Glob> globs);

    const std::vector<Glob>& globs() const { return globs_; }

    /// The indexes of those that match the path itself, in order.
    std::vector<std::size_t> matching(std::string_view path) const;

    /// What each matches on this machine. Throws past a limit, since a part would mislead.
    std::vector<std::vector<GlobMatch>> expand(bool throughLinks) const;

private:
    struct Compiled;

    std::vector<Glob> globs_;
    std::shared_ptr<const Compiled> compiled_;
};

} // namespace grantscope
