#include "engine/review/ceiling/path_side.h"

#include "engine/base/error.h"

namespace grantscope {
namespace {

Opening openingUnder(const Policy& policy, const std::string& path, Access access, const Ruling& ruling) {
    // Without made-up paths, the /proc and the devices that every run gets are the host's.
    if (ruling.reason == Reason::Private && policy.inputs().abilities().makesUpPaths)
        return Opening::Closed;
    if (access == Access::Read)
        return ruling.admitted()                   ? Opening::Open
               : ruling.reason == Reason::Redacted ? Opening::Copy
                                                   : Opening::Closed;
    if (ruling.admitted())
        return ruling.reason == Reason::Held || policy.isLayered(path) ? Opening::Aside : Opening::Open;
    // A run cannot add a name to a split directory, but can write whatever comes to be there.
    const RuleNode& node = policy.tree().nearest(path);
    const bool isEntry = ruling.reason == Reason::Split && !(node.split && node.path == path);
    return isEntry && policy.reachAt(path) == Reach::Write ? Opening::Open : Opening::Closed;
}

Opening openingUnder(const ForeignPolicy& policy, const std::string& path, Access access,
                     const Ruling& ruling) {
    if (ruling.admitted())
        return ruling.reason == Reason::Private ? Opening::Closed : Opening::Open;
    if (ruling.reason != Reason::Asks)
        return Opening::Closed;
    // Whoever approves a command is not asked again about the files that it opens.
    const bool isRunsOwn = isPrivateRoot(path.substr(0, path.find('/', 1))) && !path.starts_with("/tmp");
    const Reach needed = access == Access::Read ? Reach::Read : Reach::Write;
    return !isRunsOwn && policy.shellReachAt(path) >= needed ? Opening::Open : Opening::Asks;
}

// The glob with one choice made at each `?`, `[…]` and `{…}`, which leaves stars and literal text.
std::string withChoicesMade(const Glob& glob, bool& hadChoices) {
    std::string plain;
    for (std::string_view rest = glob.pattern; !rest.empty();) {
        const char next = rest.front();
        const std::size_t close = next == '[' ? rest.find(']', 2)
                                  : next == '{' && glob.syntax == GlobSyntax::Ripgrep
                                      ? rest.find('}')
                                      : std::string_view::npos;
        std::size_t taken = 1;
        if (close != std::string_view::npos) {
            const bool negated = next == '[' && (rest[1] == '!' || rest[1] == '^');
            plain += negated ? "-" : rest.substr(1, next == '[' ? 1 : rest.find_first_of(",}") - 1);
            taken = close + 1;
        } else if (next == '\\' && glob.syntax != GlobSyntax::Runtime && rest.size() > 1) {
            plain += rest[taken++];
        } else {
            plain += next == '?' ? 'x' : next;
        }
        hadChoices = hadChoices || close != std::string_view::npos || next == '?';
        rest.remove_prefix(taken);
    }
    return plain;
}

SidePattern sidePatternOf(const ChannelPattern& pattern, const Rule& rule) {
    bool hadChoices = false;
    const std::string plain = withChoicesMade(pattern.glob, hadChoices);
    SidePattern side{pattern.glob.base, nullptr, &rule, pattern.opens, pattern.glob, !hadChoices};
    try {
        // A final `**` stands for any name here, since the directory itself is a boundary or no match.
        side.shape = std::make_shared<const PathPattern>(
            plain == "**" || plain.ends_with("/**") ? plain.substr(0, plain.size() - 1) : plain);
    } catch (const Error&) {
        side.isExact = false;
    }
    return side;
}

} // namespace

PathSide outlineOf(const RuleTree& tree) {
    PathSide side{.tree = &tree};
    for (std::vector<const RuleNode*> pending{&tree.root()}; !pending.empty();) {
        const RuleNode& node = *pending.back();
        pending.pop_back();
        side.boundaries.push_back(node.path);
        for (const Rule* rule : node.patterns)
            side.patterns.push_back({node.path, rule->pattern, rule});
        for (const auto& [name, child] : node.children)
            pending.push_back(&child);
    }
    return side;
}

PathSide sideOf(PolicyPtr policy) {
    PathSide side = outlineOf(policy->tree());
    side.boundaries = policy->boundaries();
    side.answer = [policy = std::move(policy)](const std::string& path, Access access) {
        const Ruling ruling = policy->judgeReal(path, access);
        return PathAnswer{openingUnder(*policy, path, access, ruling), ruling,
                          ruling.reason == Reason::Ancestor};
    };
    return side;
}

PathSide sideOf(const Inspected& subject) {
    ForeignPolicyPtr other = subject.otherSettings();
    if (!other)
        return sideOf(subject.ownPolicy());
    PathSide side{.boundaries = other->boundaries()};
    for (const ChannelPattern& pattern : other->patterns())
        side.patterns.push_back(sidePatternOf(pattern, other->rules()[pattern.rule]));
    side.answer = [other = std::move(other)](const std::string& path, Access access) {
        const Ruling ruling = other->judgeReal(path, access);
        return PathAnswer{openingUnder(*other, path, access, ruling), ruling,
                          ruling.reason == Reason::Ancestor};
    };
    return side;
}

} // namespace grantscope
