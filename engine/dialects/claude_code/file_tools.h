#pragma once

#include "engine/dialects/claude_code/permission_rules.h"
#include "engine/dialects/reading/channel.h"

namespace grantscope {

/// Claude Code's Read, Edit and Write tools, which obey `permissions` and know nothing of `sandbox`.
class FileToolsChannel final : public Channel {
public:
    FileToolsChannel(Reading& reading, const ClaudeSettings& settings, std::vector<PermissionRule> rules);

    /// The start directory, and those that the settings add.
    const std::vector<RuleId>& workingDirectories() const { return workingDirectories_; }

    std::string_view name() const override { return "file_tools"; }
    /// Every verdict for the file tools comes from here.
    Judgement judge(const Reading& reading, std::string_view absolutePath, Access access) const override;
    Judgement judgeFile(const Reading& reading, std::string_view realPath, Access access) const override {
        return judge(reading, realPath, access);
    }
    std::vector<std::string> edges() const override { return edges_; }
    bool hasPatternBeneath(std::string_view realPath) const override;

private:
    void readMode(Reading& reading, const ClaudeSettings& settings);
    void findEdges(Reading& reading);
    std::vector<const PermissionRule*> rulesOver(const std::string& path) const;
    Judgement judgeNames(const Reading& reading, const std::string& named, const std::string& real,
                         bool edits) const;
    Judgement judgeByMode(bool edits, bool inWorkingDirectory) const;

    std::vector<PermissionRule> rules_;
    GlobSet globs_;
    std::vector<RuleId> workingDirectories_;
    std::string mode_ = "default";
    RuleId modeRule_ = 0;
    std::optional<RuleId> blocksOutside_;
    std::vector<std::string> edges_, patternBases_;
};

} // namespace grantscope
