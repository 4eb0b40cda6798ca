#pragma once

#include "engine/dialects/reading/channel.h"
#include "engine/policy/policy_view.h"

namespace grantscope {

using Channels = std::vector<std::unique_ptr<const Channel>>;

struct ChannelDecision {
    std::string_view channel; ///< as Channel::name gives it
    Decision decision;

    /// Such as `Shell commands`.
    std::string_view title() const {
        return channel == "shell" ? "Shell commands" : channel == "file_tools" ? "File tools" : "Way out";
    }
};

/// Another sandbox's settings, judged by that sandbox's own rules. With several channels, the widest answers.
///
/// judge and decide say what happens when a name is opened. judgeReal, reachAt and decideFile speak of the
/// host's file, which a mount may show under another name.
class ForeignPolicy final : public PolicyView {
public:
    ForeignPolicy(Reading reading, Channels channels);

    const Machine& machine() const override { return reading_.machine; }
    const std::optional<std::string>& workspace() const override { return workspace_; }
    /// Each has its `line`, and in `note` its text as written.
    const std::vector<Rule>& rules() const override { return reading_.rules; }
    const HostRules& hosts() const override { return reading_.hosts; }
    Ruling judge(std::string_view absolutePath, Access access) const override;
    Decision decide(std::string_view absolutePath, Access access) const override;
    Ruling judgeReal(std::string_view realPath, Access access) const override;
    Reach reachAt(std::string_view realPath) const override;
    std::vector<std::string> boundaries() const override { return boundaries_; }
    bool variesBeneath(std::string_view realPath) const override;

    /// As judgeReal, explained. `resolved` is the name under which the sandbox shows the file.
    Decision decideFile(std::string_view realPath, Access access) const;
    /// Each channel's own decision, the shell's first.
    std::vector<ChannelDecision> decideByChannel(std::string_view absolutePath, Access access) const;
    /// As reachAt, for a shell command that runs in the sandbox, even if it had to be approved first.
    Reach shellReachAt(std::string_view realPath) const;
    /// Those of every channel.
    std::vector<ChannelPattern> patterns() const;
    const std::map<std::string, std::optional<Place>>& variables() const { return reading_.variables; }
    const std::vector<std::string>& variablePatterns() const { return reading_.variablePatterns; }

    const Dialect& dialect() const { return reading_.dialect; }
    const SandboxOptions& options() const { return reading_.options; }
    /// Where the program starts, and relative paths with it.
    const std::string& startDirectory() const { return reading_.directory; }
    /// All that the program looks for, present or not.
    const std::vector<SettingsFile>& files() const { return reading_.files; }
    /// The user's own file, or the one in its place. It may be absent.
    const std::string& userFile() const;
    const std::vector<Flaw>& flaws() const { return reading_.flaws; }
    const std::vector<SandboxFact>& facts() const { return reading_.facts; }
    const std::vector<std::string>& otherProjects() const { return reading_.otherProjects; }
    const std::optional<Place>& overruledAt() const { return reading_.overruledAt; }
    /// If not, nothing runs, and the verdicts are those that the settings aim at.
    bool starts() const;
    /// What must be said beside any verdict: that it does not start, or skips a file.
    std::vector<std::string> warnings() const;

private:
    using Ask = Judgement (Channel::*)(const Reading&, std::string_view, Access) const;

    Ruling widestRuling(Ask ask, std::string_view path, Access access) const;
    Decision widestDecision(Ask ask, std::string_view path, Access access) const;
    Decision explain(const Judgement& judgement, std::string_view path, Access access) const;
    void flagWritableTrustedFiles();

    Reading reading_;
    Channels channels_;
    std::optional<std::string> workspace_;
    std::vector<std::string> boundaries_;
};

using ForeignPolicyPtr = std::shared_ptr<const ForeignPolicy>;

} // namespace grantscope
