#include "engine/dialects/srt/path_lists.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// srt takes the real path only where that is the one named or lies beneath it.
std::string asRuntimeNames(const std::string& path) {
    std::string real = realPath(path);
    return isWithin(real, normalPath(path)) && fileKind(real) != FileKind::Absent ? real : path;
}

// Whether the part of a pattern up to its last special character is there by that name. A grant must also
// pass through no link from its first special character on.
bool existsByName(const std::string& path, bool denies) {
    const std::string plain = path.substr(0, path.rfind('/', path.find_first_of("*?[]")) + 1);
    const std::string special = path.substr(0, path.find('/', path.find_last_of("*?[]")));
    return fileKind(special) != FileKind::Absent &&
           (denies || realPath(path) == joinPath(realPath(plain), path.substr(plain.size())));
}

Glob globBelow(const std::string& directory, const std::string& path) {
    return Glob::in(directory, path.substr(directory == "/" ? 1 : directory.size() + 1), GlobSyntax::Runtime);
}

} // namespace

std::vector<RuntimePath>& RuntimeListBuilder::listOf(RuleKind kind) {
    return kind == RuleKind::Deny    ? lists.denyRead
           : kind == RuleKind::Read  ? lists.allowRead
           : kind == RuleKind::Write ? lists.allowWrite
                                     : lists.denyWrite;
}

void RuntimeListBuilder::addLiteral(const std::string& path, RuleId rule) {
    listOf(reading_.rules[rule].kind).push_back({asRuntimeNames(path), rule});
}

RuleId RuntimeListBuilder::addBuiltIn(RuleKind kind, const std::string& path, std::string_view what) {
    const RuleId id = reading_.addBuiltIn(kind, path, what);
    addLiteral(path, id);
    return id;
}

RuleId RuntimeListBuilder::addName(RuleKind kind, const std::string& spelling, const std::string& base,
                                   const Place& place, std::string_view written) {
    const std::string path = expandTilde(reading_.machine, spelling, base);
    rules_.push_back(reading_.add(kind, path, place, written));
    addLiteral(path, rules_.back());
    return rules_.back();
}

void RuntimeListBuilder::addPattern(const std::string& path, const std::string& literalRoot, RuleId rule) {
    const RuleKind kind = reading_.rules[rule].kind;
    const bool denies = reading_.rules[rule].denies();
    const std::string stem = withoutSubtreeSuffix(path);
    const bool isName = patternsAreNamesToo && hasGlobCharacter(stem) && existsByName(stem, denies);
    if (isName) {
        reading_.rules[rule].state = RuleState::Active;
        addLiteral(stem, rule);
    }
    std::vector<Glob> globs{globBelow(literalRoot, path)};
    if (kind == RuleKind::Write || kind == RuleKind::DenyWrite) {
        if (!isName)
            reading_.ignore(
                rule, fmt::format("on Linux a pattern in a write list is dropped; name each path{}",
                                  denies ? ", or put the pattern in denyRead, which stops writes too"
                                         : ", or all of " +
                                               quotedSetting(reading_.machine.abbreviate(globs[0].base))));
        return;
    }
    // Likewise a directory on the way, such as the second in `app/[id]/*.env`.
    for (std::string above = parentPath(stem); patternsAreNamesToo && above.size() > literalRoot.size();
         above = parentPath(above))
        if (hasGlobCharacter(baseName(above)) && hasGlobCharacter(stem.substr(above.size())) &&
            existsByName(above, denies))
            globs.push_back(globBelow(above, path));
    std::erase_if(globs, [](const Glob& glob) { return glob.base == "/"; });
    if (globs.empty() && !isName)
        reading_.ignore(rule, fmt::format("a pattern must begin in a named directory; write {}",
                                          quotedSetting('~' + path)));
    for (Glob& glob : globs) {
        (denies ? denyGlobs_ : allowGlobs_).push_back(std::move(glob));
        (denies ? denyGlobRules_ : allowGlobRules_).push_back(rule);
    }
}

RuleId RuntimeListBuilder::add(RuleKind kind, const std::string& spelling, const std::string& base,
                               const Place& place, std::string_view written, bool quiet) {
    const std::string stem = withoutSubtreeSuffix(spelling);
    const bool isGlob = hasGlobCharacter(stem);
    const std::string path = expandTilde(reading_.machine, isGlob ? spelling : stem, base);
    const RuleId id = reading_.add(kind, path, place, written);
    if (quiet)
        reading_.keepQuiet(id);
    rules_.push_back(id);

    const std::optional<std::string> meant = meantAsHome(spelling);
    if (meant && fileKind(joinPath(base, spelling.substr(0, spelling.find('/')))) == FileKind::Absent) {
        reading_.ignore(id, fmt::format("{} expands only ~ and ~/, so this names a directory in {}; write {}",
                                        reading_.dialect.title, reading_.machine.abbreviate(base),
                                        quotedSetting(*meant)));
    } else if (!isGlob) {
        addLiteral(path, id);
    } else {
        std::string root = spelling.starts_with("~/")  ? reading_.machine.home()
                           : spelling.starts_with('/') ? "/"
                                                       : base;
        while (root != "/" && (root == path || !isWithin(path, root)))
            root = parentPath(root);
        addPattern(path, root, id);
    }

    const bool usesOtherSyntax =
        spelling.find("[!") != std::string::npos || spelling.find("[^") != std::string::npos ||
        (spelling.find('{') < spelling.find(',') && spelling.find(',') != std::string::npos);
    if (usesOtherSyntax && !quiet && reading_.rules[id].state == RuleState::Missing)
        reading_.flag(reading_.rules[id].denies() ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect, place,
                      fmt::format("{} does not mean what it seems to: {{a,b}}, [!x] and [^x] are neither "
                                  "choices nor negations here; write one entry for each name.",
                                  reading_.rules[id].note),
                      path);
    return id;
}

void RuntimeListBuilder::addList(const Setting& parent, std::string_view list, RuleKind kind,
                                 const std::string& base) {
    for (const Setting& entry : parent.itemsAt(fmt::format("filesystem.{}", list)))
        if (const Setting* name = entry.member("path"); name != nullptr && !name->text.empty())
            addName(kind, name->text, base, entry.place,
                    fmt::format("{} {}", list, quotedSetting(name->text)));
        else if (!entry.text.empty())
            add(kind, entry.text, base, entry.place, fmt::format("{} {}", list, quotedSetting(entry.text)));
}

void RuntimeListBuilder::expandPatterns(ShellChannel& shell) {
    const auto addMatch = [this](const std::string& path, RuleId rule) {
        reading_.rules[rule].state = RuleState::Active;
        addLiteral(path, rule);
    };
    const std::vector<std::vector<GlobMatch>> allowed = GlobSet(allowGlobs_).expand(false);
    for (std::size_t index = 0; index < allowed.size(); ++index)
        for (const GlobMatch& match : allowed[index])
            addMatch(match.path, allowGlobRules_[index]);
    // Matches take their pattern's place in the list, whose order is that of the mounts.
    std::ranges::stable_sort(lists.allowRead, {}, &RuntimePath::rule);

    const std::vector<std::vector<GlobMatch>> denied = GlobSet(denyGlobs_).expand(true);
    for (std::size_t index = 0; index < denied.size(); ++index) {
        // `**/d/**` hides each such directory that holds anything, and then everything in it.
        const Glob& glob = denyGlobs_[index];
        const GlobSet holders({{glob.base, withoutSubtreeSuffix(glob.pattern), glob.syntax}});
        std::set<std::string> paths;
        for (const GlobMatch& match : denied[index]) {
            if (targetKind(match.path) != FileKind::Absent && realPath(match.path) != "/")
                paths.insert(realPath(match.path));
            if (glob.pattern.ends_with("/**") && !holders.matching(parentPath(match.path)).empty())
                paths.insert(realPath(parentPath(match.path)));
        }
        for (const std::string& path : paths)
            addMatch(path, denyGlobRules_[index]);
    }
    shell.whenMatched(denyGlobs_, denyGlobRules_, true);
}

std::unique_ptr<ShellChannel> RuntimeListBuilder::finish() {
    auto shell = std::make_unique<ShellChannel>(reading_.machine);
    expandPatterns(*shell);
    mountAsRuntime(reading_, std::move(lists), *shell);
    shell->ignoreOverruled(reading_, rules_);
    return shell;
}

std::vector<std::string> reviewRuntimeNetwork(Reading& reading, const Setting& parent) {
    const auto wayOut = [&](std::string_view key, std::string_view effect) {
        if (parent.isTrue(key))
            reading.flag(Flaw::Kind::WayOut, parent.find(key)->place,
                         fmt::format("With {}, {}.", key, effect));
    };
    wayOut("network.allowAllUnixSockets",
           "a command can reach every socket that it sees, such as Docker's or an SSH agent's");
    wayOut("enableWeakerNestedSandbox", "a command sees the host's /proc, and so its processes");
    if (!parent.itemsAt("network.allowUnixSockets").empty())
        reading.flag(Flaw::Kind::NoEffect, parent.find("network.allowUnixSockets")->place,
                     "allowUnixSockets has no effect on Linux, where sockets are all refused or, with "
                     "allowAllUnixSockets, all allowed.");
    std::vector<std::string> hosts;
    for (const Setting& domain : parent.itemsAt("network.allowedDomains"))
        hosts.push_back(domain.text);
    return hosts;
}

} // namespace grantscope
