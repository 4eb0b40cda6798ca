#include "engine/dialects/reading/glob.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/tree_walk.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <re2/re2.h>
#include <re2/set.h>
#include <set>

namespace grantscope {
namespace {

std::string literalExpression(std::string_view text) {
    return RE2::QuoteMeta({text.data(), text.size()});
}

std::string classExpression(std::string_view members, GlobSyntax syntax) {
    std::string expression = "[";
    if (syntax != GlobSyntax::Runtime && (members.starts_with('!') || members.starts_with('^'))) {
        expression += "^/";
        members.remove_prefix(1);
    }
    for (const char member : members)
        expression += member == '-' ? "-" : literalExpression({&member, 1});
    return expression + ']';
}

// Takes the stars at the front of `rest`.
std::string_view starsExpression(std::string_view& rest, bool startsName, GlobSyntax syntax) {
    const std::size_t stars = std::min(rest.find_first_not_of('*'), rest.size());
    rest.remove_prefix(stars);
    const bool wholeName = startsName && (rest.empty() || rest.starts_with('/'));
    if (stars == 1 || (!wholeName && syntax != GlobSyntax::Runtime))
        return "[^/]*";
    if (!rest.starts_with('/'))
        return ".*";
    rest.remove_prefix(1);
    return "(?:.*/)?";
}

// Paths are matched as bytes, so that a name need not be UTF-8.
std::string globExpression(const Glob& glob) {
    std::string expression = literalExpression(glob.base == "/" ? glob.base : glob.base + '/');
    const bool alternates = glob.syntax == GlobSyntax::Ripgrep;
    bool inBraces = false;
    for (std::string_view rest = glob.pattern; !rest.empty();) {
        const char next = rest.front();
        if (next == '*') {
            const bool startsName = rest.size() == glob.pattern.size() || *(rest.data() - 1) == '/';
            expression += starsExpression(rest, startsName, glob.syntax);
            continue;
        }
        std::size_t taken = 1;
        if (const std::size_t close = next == '[' ? rest.find(']', 2) : rest.npos; close != rest.npos) {
            expression += classExpression(rest.substr(1, close - 1), glob.syntax);
            taken = close + 1;
        } else if (next == '?') {
            expression += R"([^/\x80-\xbf][\x80-\xbf]*)";
        } else if (next == '\\' && glob.syntax != GlobSyntax::Runtime) {
            expression += literalExpression(rest.substr(1, 1));
            taken = std::min<std::size_t>(2, rest.size());
        } else if (alternates && next == (inBraces ? '}' : '{')) {
            expression += inBraces ? ")" : "(?:";
            inBraces = !inBraces;
        } else {
            expression += inBraces && next == ',' ? "|" : literalExpression({&next, 1});
        }
        rest.remove_prefix(taken);
    }
    return expression;
}

int depthOf(const Glob& glob) {
    const int names = static_cast<int>(std::ranges::count(glob.pattern, '/')) + 1;
    return std::min(glob.depthLimit, glob.pattern.find("**") == std::string::npos ? names : INT_MAX);
}

} // namespace

bool hasGlobCharacter(std::string_view text) {
    return text.find_first_of("*?[]") != std::string_view::npos;
}

std::string withoutSubtreeSuffix(std::string_view path) {
    if (path.ends_with("/**"))
        path.remove_suffix(path.size() == 3 ? 2 : 3);
    return std::string(path);
}

std::string withWildcardsFor(std::string_view path, std::string_view characters) {
    std::string pattern(path);
    std::ranges::replace_if(
        pattern, [characters](char letter) { return characters.find(letter) != std::string_view::npos; },
        '?');
    return pattern;
}

Glob Glob::in(const std::string& directory, std::string_view pattern, GlobSyntax syntax) {
    const std::size_t special = pattern.find_first_of(syntax == GlobSyntax::Runtime ? "*?[]" : "*?[]{\\");
    const std::size_t literal = pattern.rfind('/', special) + 1;
    return {normalPath(directory + '/' + std::string(pattern.substr(0, literal))),
            std::string(pattern.substr(literal)), syntax};
}

struct GlobSet::Compiled {
    explicit Compiled(const RE2::Options& options) : set(options, RE2::ANCHOR_BOTH) {}

    RE2::Set set;
    std::vector<std::size_t> globOf; ///< by the index in the set, which leaves out malformed ones
};

GlobSet::GlobSet(std::vector<Glob> globs) : globs_(std::move(globs)) {
    if (globs_.empty())
        return;
    RE2::Options options(RE2::Latin1);
    options.set_dot_nl(true);
    options.set_log_errors(false);
    options.set_max_mem(64 * mebibyte);
    auto compiled = std::make_shared<Compiled>(options);
    for (std::size_t index = 0; index < globs_.size(); ++index)
        if (compiled->set.Add(globExpression(globs_[index]), nullptr) >= 0)
            compiled->globOf.push_back(index);
    if (!compiled->set.Compile())
        throw Error("the patterns are too many or too long to match");
    compiled_ = std::move(compiled);
}

std::vector<std::size_t> GlobSet::matching(std::string_view path) const {
    std::vector<int> found;
    if (!compiled_ || !compiled_->set.Match({path.data(), path.size()}, &found))
        return {};
    std::vector<std::size_t> indexes(found.size());
    std::ranges::transform(found, indexes.begin(), [this](int index) { return compiled_->globOf[index]; });
    std::ranges::sort(indexes);
    return indexes;
}

std::vector<std::vector<GlobMatch>> GlobSet::expand(bool throughLinks) const {
    std::map<std::string, int> depths; // of each base
    for (const Glob& glob : globs_)
        depths[glob.base] = std::max(depths[glob.base], depthOf(glob));

    std::vector<std::vector<GlobMatch>> matches(globs_.size());
    std::size_t matched = 0;
    const auto busiestIn = [&](const std::string& base) -> const Glob& {
        return *std::ranges::max_element(globs_, {}, [&](const Glob& glob) {
            return std::tuple(glob.base == base, matches[&glob - globs_.data()].size(), depthOf(glob));
        });
    };
    // The program runs as the same user, so its own search passes over the same gaps.
    TreeWalk walk;
    for (const auto& start : depths) {
        const std::string& base = start.first;
        std::set<std::string> linkedTo;
        walk.walk(base, true, [&](const TreeEntry& entry, bool /*state*/) {
            const std::string path = entry.path();
            for (const std::size_t index : matching(path))
                if (globs_[index].base == base && entry.depth <= globs_[index].depthLimit) {
                    matches[index].push_back({path, entry.kind});
                    ++matched;
                }
            if (walk.namesSeen() > entryLimit || matched > matchLimit)
                throw Error(fmt::format("the pattern {} passes the limit of {} entries searched or {} "
                                        "matches; begin it in a narrower directory",
                                        joinPath(base, busiestIn(base).pattern), entryLimit, matchLimit));
            const bool linked = throughLinks && entry.kind == FileKind::Link &&
                                targetKind(path) == FileKind::Directory &&
                                !isWithin(realPath(entry.directory), realPath(path)) &&
                                linkedTo.insert(realPath(path)).second;
            return entry.depth < start.second && (entry.isDirectory() || linked) ? std::optional(true)
                                                                                 : std::nullopt;
        });
    }
    return matches;
}

} // namespace grantscope
