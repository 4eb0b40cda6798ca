#pragma once

#include "engine/dialects/claude_code/mode.h"
#include "engine/dialects/claude_code/permission_rules.h"
#include "engine/dialects/reading/channel.h"

namespace grantscope {

/// Claude Code's Read, Edit and Write tools, which obey `permissions` and know nothing of `sandbox`.
class FileToolsChannel final : public Channel {
public:
    FileToolsChannel(Reading& reading, const ClaudeSettings& settings, ClaudeMode mode,
                     std::vector<PermissionRule> rules);

    std::string_view name() const override { return "file_tools"; }
    /// Every verdict for the file tools comes from here.
    Judgement judge(const Reading& reading, std::string_view absolutePath, Access access) const override;
    Judgement judgeFile(const Reading& reading, std::string_view realPath, Access access) const override {
        return judge(reading, realPath, access);
    }
    std::vector<std::string> edges() const override { return edges_; }
    bool hasPatternBeneath(std::string_view realPath) const override;
    std::vector<ChannelPattern> patterns() const override;

private:
    using Rules = std::vector<const PermissionRule*>;

    /// Patterns, and for each the place of its rule in `rules_`.
    struct Matcher {
        GlobSet globs;
        std::vector<std::size_t> ruleOf;
    };

    void addWorkingDirectories(Reading& reading, const ClaudeSettings& settings);
    void compileRules();
    Rules rulesOver(const std::string& path) const;
    Judgement judgeTool(const Reading& reading, const std::string& named, const std::string& real,
                        PermissionRule::Tool tool) const;
    Judgement judgeByMode(bool edits, bool inWorkingDirectory) const;

    const ClaudeMode mode_;
    std::vector<PermissionRule> rules_;
    Matcher exact_, caseless_;
    std::vector<RuleId> workingDirectories_;
    std::optional<RuleId> blocksReads_, blocksWrites_;
    std::vector<std::string> edges_;
    std::vector<ChannelPattern> patterns_;
};

} // namespace grantscope
