#pragma once

#include "engine/dialects/reading/setting.h"
#include "engine/dialects/reading/shell_channel.h"

// The four lists of srt's `filesystem`. Claude Code builds the same for its shell.
namespace grantscope {

struct RuntimePath {
    std::string path; ///< absolute; it may pass through links
    RuleId rule = 0;
};

struct RuntimeLists {
    std::vector<RuntimePath> denyRead, allowRead, allowWrite, denyWrite;
    std::vector<RuntimePath> standIns;     ///< files that a made-up one replaces
    std::vector<RuntimePath> partlyMasked; ///< files that a copy replaces, with only some values made up
    /// Inside a firm denial, only a firm grant opens anything again.
    std::set<RuleId> firm;
    /// Makes `/` the one write root in place of srt's own, and lifts its protection of names.
    std::optional<RuleId> writesByDefault;
    bool readsCoverWriteRoots = true; ///< in a denied directory, an allowRead above a write root caps it
    bool allowGitConfig = false;
    int searchDepth = 3; ///< for protected names below the start directory
};

/// Turns entries as written into rules and paths, by srt's grammar.
class RuntimeListBuilder {
public:
    explicit RuntimeListBuilder(Reading& reading) : reading_(reading) {}

    /// A relative `spelling` lies in `base`. `written` is how the file says it.
    RuleId add(RuleKind kind, const std::string& spelling, const std::string& base, const Place& place,
               std::string_view written, bool quiet = false);
    /// The same for a spelling that is no pattern, whatever characters it has.
    RuleId addName(RuleKind kind, const std::string& spelling, const std::string& base, const Place& place,
                   std::string_view written);
    /// Adds the entries of a `filesystem` table and a `credentials` table under `parent`.
    void addList(const Setting& parent, std::string_view list, RuleKind kind, const std::string& base);
    void addCredentials(const Setting& parent, const std::string& base, bool masksCount);
    RuleId addBuiltIn(RuleKind kind, const std::string& path, std::string_view what);

    /// Whether `app/[id]` also stands for the path of that very name, if there is one.
    bool patternsAreNamesToo = false;
    RuntimeLists lists;

    /// Expands the patterns, and makes the mounts.
    std::unique_ptr<ShellChannel> finish();

private:
    std::vector<RuntimePath>& listOf(RuleKind kind);
    void addLiteral(const std::string& path, RuleId rule);
    void addPattern(const std::string& path, const std::string& literalRoot, RuleId rule);
    void addMask(const Setting& entry, const std::string& base);
    void expandPatterns(ShellChannel& shell);

    Reading& reading_;
    std::vector<RuleId> rules_;
    std::vector<Glob> denyGlobs_, allowGlobs_;
    std::vector<RuleId> denyGlobRules_, allowGlobRules_;
};

/// The mounts that srt makes for the lists, in its order. Every verdict for srt comes from here.
void mountAsRuntime(Reading& reading, RuntimeLists lists, ShellChannel& shell);

/// What srt keeps from writes in and below the start directory, whatever is granted.
std::vector<RuntimePath> runtimeProtectedPaths(Reading& reading, const RuntimeLists& lists);

/// The real path of the helper that srt runs inside its sandbox, if srt is on PATH and has one.
std::optional<std::string> runtimeHelperDirectory(const Machine& machine);

/// Reports the settings of a `network` table that open a way out or do nothing, and gives its allowed hosts.
std::vector<std::string> reviewRuntimeNetwork(Reading& reading, const Setting& parent);

} // namespace grantscope
