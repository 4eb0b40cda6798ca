#pragma once

#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/reading.h"

namespace grantscope {

/// A channel's answer for one path.
struct Judgement {
    Reason reason = Reason::Unlisted;
    std::optional<RuleId> rule;
    /// A sentence, in which `{}` stands for the rule.
    std::string_view how;
    Resolution resolution;
    /// Another name under which the same file is admitted, although this one is not.
    std::string otherName;

    bool admitted() const { return verdictOf(reason) == Verdict::Admitted; }
};

/// A pattern that decides paths which no edge shows, such as those that do not exist yet.
struct ChannelPattern {
    Glob glob;
    RuleId rule = 0;
    bool opens = false; ///< a match can get more than it otherwise would; if not, it can only get less
};

/// One way in which an agent reaches files. Each sandbox has its shell; Claude Code also has file tools.
class Channel {
public:
    virtual ~Channel() = default;

    /// `shell`, `file_tools` or `unsandboxed`
    virtual std::string_view name() const = 0;
    /// What happens when this name is opened.
    virtual Judgement judge(const Reading& reading, std::string_view absolutePath, Access access) const = 0;
    /// Whether the host's file can be reached, under whatever name.
    virtual Judgement judgeFile(const Reading& reading, std::string_view realPath, Access access) const = 0;
    /// The real paths at which its answers may change, in no order.
    virtual std::vector<std::string> edges() const = 0;
    /// Whether a pattern could match something beneath the path.
    virtual bool hasPatternBeneath(std::string_view realPath) const = 0;
    virtual std::vector<ChannelPattern> patterns() const = 0;
    /// What holds a command once it runs in the sandbox, whether or not its user had to approve it first.
    virtual const Channel& confinement() const { return *this; }
};

/// A way out of the sandbox that nobody is asked about. Every file lies behind it.
class UnsandboxedChannel final : public Channel {
public:
    /// `how` is a literal, as in a Judgement.
    UnsandboxedChannel(RuleId rule, std::string_view how) : rule_(rule), how_(how) {}

    std::string_view name() const override { return "unsandboxed"; }
    Judgement judge(const Reading& /*reading*/, std::string_view absolutePath,
                    Access /*access*/) const override {
        return {Reason::Grant, rule_, how_, resolvePath(absolutePath)};
    }
    Judgement judgeFile(const Reading& /*reading*/, std::string_view realPath,
                        Access /*access*/) const override {
        return {Reason::Grant, rule_, how_, {std::string(realPath)}};
    }
    std::vector<std::string> edges() const override { return {}; }
    bool hasPatternBeneath(std::string_view /*realPath*/) const override { return false; }
    std::vector<ChannelPattern> patterns() const override { return {}; }

private:
    RuleId rule_;
    std::string_view how_;
};

} // namespace grantscope
