#pragma once

#include "engine/cli/command.h"
#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/supervise/run.h"

namespace grantscope::cli {

/// Puts the questions of `run --ask` to the operator's terminal, and answers them by single keys.
class TerminalQuestions {
public:
    TerminalQuestions(const Invocation& invocation, RunControl& control)
        : invocation_(invocation), control_(control) {}

    /// For RunObserver::onQuestion.
    void show(const Question* question);
    /// For RunObserver::onQuestionKey.
    void takeKey(char key);

private:
    void offerChoice() const;
    void offerKeys() const;
    void keep() const;
    void answer(bool admit, std::string_view outcome);
    void print(std::string_view line) const;

    const Invocation& invocation_;
    RunControl& control_;
    std::optional<Question> question_;
    std::size_t choice_ = 0;
    bool confirmsKeeping_ = false; ///< the next key says whether to save the grant
};

} // namespace grantscope::cli
