#pragma once

#include "engine/dialects/dialect.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/rules/rule.h"

#include <set>

namespace grantscope {

constexpr std::size_t settingsSizeLimit = mebibyte;
constexpr std::size_t foreignRuleLimit = 5000;

/// A place in Reading::rules, which grows while they are read.
using RuleId = std::size_t;

/// What a dialect's reader gathers from the files. Reading executes nothing.
class Reading {
public:
    /// Throws if the workspace is no directory.
    Reading(const Machine& here, SandboxOptions asked);

    const Dialect& dialect;
    const Machine machine;
    const SandboxOptions options;
    const std::string directory; ///< real; where the program starts

    std::vector<SettingsFile> files;
    std::vector<Rule> rules; ///< `note` holds the rule as it is written
    HostRules hosts;
    std::vector<Flaw> flaws;
    std::vector<SandboxFact> facts;
    /// The names of the variables that commands get, each with its place if the settings set it.
    std::map<std::string, std::optional<Place>> variables;
    /// The patterns to which the settings limit variables, if they do.
    std::vector<std::string> variablePatterns;
    /// Other places in which the program is known to start, and where the user's file may mean something
    /// else.
    std::vector<std::string> otherProjects;
    /// Where an administrator's setting keeps a denial in the user's file from counting, in some channel.
    std::optional<Place> overruledAt;

    /// Lists the file and gives its text, or nothing if it is absent. Throws if it cannot be read, is too
    /// large, or is absent although the options name it.
    std::optional<std::string> open(const std::string& path, std::string_view scope);
    /// Says why the file that was opened last does not count.
    void skipLastFile(std::string why) { files.back().whySkipped = std::move(why); }
    /// The file that the options name, or else `usual`.
    std::string userFile(const std::string& usual) const;

    /// Throws past foreignRuleLimit.
    RuleId add(RuleKind kind, std::string path, const Place& place, std::string_view written);
    /// A rule of the program's own. `what` names it in a sentence, after "It is hidden by".
    RuleId addBuiltIn(RuleKind kind, std::string path, std::string_view what);
    /// Takes the rule out of force, and reports that unless it is built in or quiet.
    void ignore(RuleId id, const std::string& why);
    /// For a rule that merely follows from another, whose own faults are reported.
    void keepQuiet(RuleId id) { quiet_.insert(id); }

    void flag(Flaw::Kind kind, const Place& place, std::string_view message, std::string path = {});
    void flag(Flaw flaw);
    void flagOpenNetwork(const Place& place, std::string_view message);
    Place placeOf(RuleId id) const { return {rules[id].source, rules[id].line}; }
    /// `denyRead "~/.ssh" (~/.srt-settings.json:4)`
    std::string describe(RuleId id) const;

private:
    std::set<RuleId> quiet_;
};

/// `~` and `~/…` in home. Unlike Machine::expand, `$HOME` stays a name like any other, in `base`.
std::string expandTilde(const Machine& machine, std::string_view path, std::string_view base);

/// The `~/…` that was probably meant by `$HOME/…` or `~user/…`, which these programs take literally.
std::optional<std::string> meantAsHome(std::string_view path);

/// For names that these programs compare without regard to case. Only ASCII letters change.
std::string inLowerCase(std::string text);

/// The first directory on the way to the path that is absent, or else the path itself.
std::string firstAbsentPart(const std::string& path);

} // namespace grantscope
