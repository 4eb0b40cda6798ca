#pragma once

#include "engine/dialects/reading/channel.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/mount_table.h"

namespace grantscope {

/// What a command finds once a dialect has made its program's mounts.
///
/// These programs mount only what exists when they start. Reading an absent path is judged as if it had been
/// there then, since that is what the operator wants to know; writing one is judged as things are.
class ShellChannel final : public Channel {
public:
    explicit ShellChannel(const Machine& machine) : mounts(machine) {}

    MountTable mounts;

    /// Mounts, and reports the rule if the program would stop there.
    void mount(Reading& reading, const std::string& destination, const ForeignMount& mount);
    /// Mounts the whole host, for settings under which nothing is confined.
    void mountEverything(Reading& reading, RuleId rule);
    void mountOwnDevAndProc(Reading& reading);

    /// For a rule that makes no mount only because its path is absent. A later one on the same path wins.
    void whenPresent(const std::string& realPath, RuleId rule) { absent_[realPath] = rule; }
    /// The denials by pattern, likewise. They cover files alone unless `coverDirectories`.
    void whenMatched(std::vector<Glob> globs, std::vector<RuleId> rules, bool coverDirectories);

    /// Takes out of force each of these rules that the mounts contradict at its own path.
    void ignoreOverruled(Reading& reading, const std::vector<RuleId>& rules) const;

    std::string_view name() const override { return "shell"; }
    Judgement judge(const Reading& reading, std::string_view absolutePath, Access access) const override;
    Judgement judgeFile(const Reading& reading, std::string_view realPath, Access access) const override;
    std::vector<std::string> edges() const override;
    bool hasPatternBeneath(std::string_view realPath) const override;
    std::vector<ChannelPattern> patterns() const override;

private:
    Judgement judgeLanding(const Reading& reading, const std::string& path, Access access) const;
    std::optional<RuleId> ruleIfPresent(const Reading& reading, const std::string& path) const;

    std::map<std::string, RuleId> absent_;
    GlobSet patterns_;
    std::vector<RuleId> patternRules_;
    std::vector<std::string> patternBases_;
    bool patternsCoverDirectories_ = false;
};

} // namespace grantscope
