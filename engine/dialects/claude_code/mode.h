#pragma once

#include "engine/dialects/claude_code/scopes.h"
#include "engine/dialects/reading/channel.h"

namespace grantscope {

/// What Claude Code does with a call that no rule decides.
struct ClaudeMode {
    std::string name; ///< such as `acceptEdits`
    RuleId rule = 0;
    /// Nobody is asked: everything passes, or a model decides, which cannot be predicted.
    bool neverAsks = false;
    /// The setting under which a call is refused where it would be asked about.
    std::optional<RuleId> refusesBy;

    /// The judgement that asks under `rule`, with `how` as its sentence, or else refuses in its place.
    Judgement ask(RuleId under, std::string_view how) const {
        return refusesBy ? Judgement{Reason::Unlisted, refusesBy,
                                     "It would need approval, and so is refused under {}."}
                         : Judgement{Reason::Asks, under, how};
    }
};

/// With none set, it is `auto`, in which an interactive session starts.
ClaudeMode readClaudeMode(Reading& reading, const ClaudeSettings& settings);

/// In a sentence, why this is no mode.
std::optional<std::string> claudeModeProblem(const std::string& name);

} // namespace grantscope
