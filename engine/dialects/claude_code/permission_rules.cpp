#include "engine/dialects/claude_code/permission_rules.h"

#include "engine/base/paths.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/secrets/credentials.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

using Effect = PermissionRule::Effect;
using Tool = PermissionRule::Tool;

// Credentials in home that people try to deny by name, besides those of the denylist.
constexpr std::array usualKeyFiles{"~/.ssh/id_rsa", "~/.ssh/id_ed25519", "~/.ssh/id_ecdsa",
                                   "~/.aws/credentials"};

class PermissionRuleReader {
public:
    explicit PermissionRuleReader(Reading& reading) : reading_(reading) {}

    void read(const ClaudeScope& scope, std::size_t scopeIndex, const Setting& entry, Effect effect) {
        const std::size_t open = entry.text.find('(');
        const std::string tool = entry.text.substr(0, open);
        const bool isClosed = open != std::string::npos && entry.text.ends_with(')');
        std::string path = isClosed ? entry.text.substr(open + 1, entry.text.size() - open - 2) : "";
        if (path == "*")
            path.clear();
        const bool hasPath = !path.empty();
        const bool unconsulted =
            tool == "Write" || tool == "MultiEdit" || tool == "NotebookEdit" || tool == "Glob";
        if (unconsulted && hasPath)
            reading_.flag(
                effect == Effect::Allow ? Flaw::Kind::NoEffect : Flaw::Kind::IdleDenial, entry.place,
                fmt::format(
                    "{} has no effect: paths are looked up only in Read and Edit rules; write {}({}).",
                    entry.text, tool == "Glob" ? "Read" : "Edit", path));
        if ((tool != "Read" && tool != "Edit" && (tool != "Write" || hasPath)) ||
            (open != std::string::npos && !isClosed))
            return reportMisspelt(entry);

        const bool negated = path.starts_with('!');
        PermissionRule rule = anchored(scope, std::string_view(path).substr(negated ? 1 : 0), effect);
        rule.tool = tool == "Read" ? Tool::Read : tool == "Edit" ? Tool::Edit : Tool::Write;
        rule.scope = scopeIndex;
        rule.isBare = !hasPath;
        rule.negated = negated;
        const bool edits = rule.tool != Tool::Read;
        const RuleKind kind = effect == Effect::Ask || negated ? RuleKind::Remark
                              : effect == Effect::Allow        ? (edits ? RuleKind::Write : RuleKind::Read)
                                                        : (edits ? RuleKind::DenyWrite : RuleKind::Deny);
        const Glob glob = rule.glob();
        rule.rule = reading_.add(kind, joinPath(glob.base, glob.pattern), entry.place,
                                 fmt::format("permissions.{} {}",
                                             effect == Effect::Deny  ? "deny"
                                             : effect == Effect::Ask ? "ask"
                                                                     : "allow",
                                             entry.text));
        if (const std::optional<std::string> meant = meantAsHome(path))
            return reading_.ignore(rule.rule,
                                   fmt::format("only ~/ stands for home; write {}({})", tool, *meant));
        if (isMeantAsAbsolute(path, rule))
            return reading_.ignore(rule.rule,
                                   fmt::format("one slash starts at {}; write {}(/{}) for an absolute path",
                                               reading_.machine.abbreviate(rule.anchor), tool, path));
        if (negated && !rule.isRelative)
            return reading_.ignore(rule.rule,
                                   "only a rule that begins with neither / nor ~ can be taken back");
        // The file tools match a path when they open it, so no rule needs a search of the disk.
        if (hasGlobCharacter(glob.pattern))
            reading_.rules[rule.rule].state = RuleState::Active;
        if (!scope.rulesCount || (effect == Effect::Allow && !scope.widensTools)) {
            rule.bindsTools = false;
            reading_.keepQuiet(rule.rule);
            reading_.ignore(rule.rule, scope.rulesCount ? "the project is not trusted"
                                                        : "the managed settings allow only their own rules");
        } else if (rule.isRelative && rule.relative.starts_with("../")) {
            rule.bindsTools = false;
            reading_.flag(
                effect == Effect::Allow ? Flaw::Kind::NoEffect : Flaw::Kind::IdleDenial, entry.place,
                fmt::format("{} has no effect on the file tools, which do not follow ..; write {}.",
                            entry.text,
                            claudeRuleFor(tool, reading_.machine, joinPath(glob.base, glob.pattern))));
        }
        if (!rule.isRelative || !path.starts_with("./"))
            mayAimAtHome_.insert(rule.rule);
        rules.push_back(std::move(rule));
    }

    // A pattern such as `**/id_rsa` reads as if it covered the whole machine.
    void reportAimedAtHome() {
        const Machine& machine = reading_.machine;
        std::vector<std::string> credentials(usualKeyFiles.begin(), usualKeyFiles.end());
        for (const Credential& credential : credentialDenylist())
            if (credential.path.starts_with("~/."))
                credentials.push_back(credential.path);
        std::vector<Glob> actual, inHome;
        std::vector<RuleId> aimed;
        for (PermissionRule rule : rules) {
            if (rule.effect != Effect::Deny || rule.tool != Tool::Read || rule.negated || !rule.bindsTools)
                continue;
            actual.push_back(rule.glob());
            if (!seemsAimedAtHome(rule))
                continue;
            rule.anchor = machine.home();
            inHome.push_back(rule.glob());
            aimed.push_back(rule.rule);
        }
        const GlobSet denied(std::move(actual));
        const GlobSet meant(std::move(inHome));
        std::set<RuleId> reported;
        std::ranges::reverse(credentials); // a directory before the files in it
        for (const std::string& credential : credentials) {
            const std::string path = machine.locate(credential);
            bool covered = false;
            for (std::string step = path; step != "/"; step = parentPath(step))
                covered = covered || !denied.matching(step).empty();
            for (const std::size_t index : covered ? std::vector<std::size_t>() : meant.matching(path))
                if (reported.insert(aimed[index]).second)
                    reading_.flag(
                        Flaw::Kind::IdleDenial, reading_.placeOf(aimed[index]),
                        fmt::format("{0} has no effect on {1}: it reaches only the directory in which "
                                    "Claude Code starts; write Read({1}).",
                                    reading_.rules[aimed[index]].note, credential),
                        path);
        }
    }

    std::vector<PermissionRule> rules;

private:
    // Projects have their own `credentials` and `.npmrc`, but no `.aws` or `id_rsa` unless one is there.
    bool seemsAimedAtHome(const PermissionRule& rule) const {
        const std::string name = rule.relative.substr(rule.relative.starts_with("**/") ? 3 : 0);
        const std::string first = name.substr(0, name.find('/'));
        const bool isStore = first.starts_with('.') && !hasGlobCharacter(first) &&
                             (first != name || rule.isDirectory || first == ".ssh" || first == ".aws" ||
                              first == ".gnupg" || first == ".netrc" || first == ".git-credentials");
        return rule.isRelative && mayAimAtHome_.contains(rule.rule) && (isStore || name.starts_with("id_")) &&
               fileKind(joinPath(reading_.directory, first)) == FileKind::Absent;
    }

    void reportMisspelt(const Setting& entry) {
        static const RE2 nearly(R"((?is)\s*(read|edit)\s*\((.*?)(?:\)[^)]*)?)", RE2::Latin1);
        if (std::string tool, path; RE2::FullMatch(entry.text, nearly, &tool, &path))
            reading_.flag(Flaw::Kind::IdleDenial, entry.place,
                          fmt::format("{} has no effect: it must be spelt exactly so: {}({}).",
                                      quotedSetting(entry.text),
                                      tool[0] == 'r' || tool[0] == 'R' ? "Read" : "Edit", path));
    }

    PermissionRule anchored(const ClaudeScope& scope, std::string_view path, Effect effect) const {
        PermissionRule rule{.effect = effect, .anchor = reading_.directory};
        std::size_t prefix = 0;
        if (path.empty() || path.starts_with("//"))
            rule.anchor = "/", prefix = std::min<std::size_t>(2, path.size());
        else if (path == "~" || path.starts_with("~/"))
            rule.anchor = reading_.machine.home(), prefix = std::min<std::size_t>(2, path.size());
        else if (path.starts_with('/'))
            rule.anchor = scope.pathBase, prefix = 1;
        rule.isRelative = prefix == 0 && !path.empty();
        path.remove_prefix(path.starts_with("./") ? 2 : prefix);
        const bool wholeDirectory = path.ends_with("/**");
        rule.relative = path == "**" || path == "." ? "" : withoutSubtreeSuffix(path);
        rule.relative.erase(rule.relative.find_last_not_of('/') + 1);
        rule.isDirectory = wholeDirectory || path.ends_with('/');
        rule.floats = rule.isRelative && rule.relative != ".." && !rule.relative.empty() &&
                      rule.relative.find('/') == std::string::npos &&
                      !(wholeDirectory && effect == Effect::Allow);
        return rule;
    }

    static bool isMeantAsAbsolute(const std::string& path, const PermissionRule& rule) {
        const std::string first = rule.relative.substr(0, rule.relative.find('/'));
        return path.starts_with('/') && !path.starts_with("//") && !first.empty() &&
               fileKind(joinPath(rule.anchor, first)) == FileKind::Absent &&
               fileKind('/' + first) != FileKind::Absent;
    }

    Reading& reading_;
    std::set<RuleId> mayAimAtHome_; ///< all but those that say `./`
};

} // namespace

Glob PermissionRule::glob() const {
    return Glob::in(anchor, floats ? "**/" + relative : relative, GlobSyntax::Gitignore);
}

std::vector<PermissionRule> readPermissionRules(Reading& reading, const ClaudeSettings& settings) {
    PermissionRuleReader reader(reading);
    for (const ClaudeScope& scope : settings.scopes)
        for (const auto& [list, effect] : {std::pair("permissions.deny", Effect::Deny),
                                           {"permissions.ask", Effect::Ask},
                                           {"permissions.allow", Effect::Allow}})
            for (const Setting& entry : scope.root.itemsAt(list))
                reader.read(scope, static_cast<std::size_t>(&scope - settings.scopes.data()), entry, effect);
    reader.reportAimedAtHome();
    return std::move(reader.rules);
}

} // namespace grantscope
