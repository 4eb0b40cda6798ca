#include "engine/cli/run_questions.h"

#include "engine/actions/policy_store.h"
#include "engine/base/text.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/review/brief_preview.h"
#include "engine/sandbox/plan/notices.h"

#include <csignal>
#include <fmt/format.h>

namespace grantscope::cli {

void TerminalQuestions::print(std::string_view line) const {
    question_->show("grantscope: " + printable(line) + "\r\n");
}

void TerminalQuestions::show(const Question* question) {
    if (question == nullptr) {
        if (question_)
            print("  refused, with no answer");
        return question_.reset();
    }
    question_ = *question;
    choice_ = 0;
    confirmsKeeping_ = false;
    question_->show("\x1b[0m\r\n"); // the command may have left its text invisible
    print(question_->headline());
    offerChoice();
}

void TerminalQuestions::offerChoice() const {
    const Question& question = *question_;
    const std::vector<std::string> grants = question.grantsOf(choice_);
    if (question.isAboutHost())
        print(fmt::format("  To allow {}. {}", grants.front(), hostWarning));
    else
        print(fmt::format("  To admit {} {}: {}", question.access == Access::Read ? "reading" : "writing",
                          listedPaths(question.policy->machine(), grants, grants.size()),
                          previewBriefly(*question.policy, grants, question.access).text));
    offerKeys();
}

void TerminalQuestions::offerKeys() const {
    const Question& question = *question_;
    const std::string_view other = choice_ + 1 < question.choices() ? "[p] its parent instead  "
                                   : choice_ > 0                    ? "[p] the narrowest again  "
                                                                    : "";
    print(fmt::format("  [y] for this run  [a] for good  {}[n] refuse (as after {} s)", other,
                      question.patience.count()));
}

void TerminalQuestions::takeKey(char key) {
    if (!question_)
        return;
    const bool confirms = std::exchange(confirmsKeeping_, false);
    if (key == 'y' || key == 'Y') {
        if (confirms)
            keep();
        answer(true, confirms ? "admitted" : "admitted for this run");
    } else if (confirms && key != '\x03' && key != '\x04') {
        offerKeys();
    } else if (key == 'a' || key == 'A') {
        confirmsKeeping_ = true;
        print("  Save this for every later run of the project?  [y] save  [n] go back");
    } else if ((key == 'p' || key == 'P') && question_->choices() > 1) {
        choice_ = (choice_ + 1) % question_->choices();
        offerChoice();
    } else if (key == 'n' || key == 'N' || key == '\x03' || key == '\x04') {
        if (key == '\x03')
            control_.forward(SIGINT);
        answer(false, "refused");
    }
}

void TerminalQuestions::keep() const {
    const PolicyPtr& policy = question_->policy;
    try {
        const PolicyStore store(policy, grantFile(*policy, invocation_.options, GrantScope::Project));
        store.apply({.added = question_->entriesFor(choice_)});
        print("  saved in " + policy->machine().abbreviate(store.file()));
    } catch (const Error& error) {
        print(fmt::format("  not saved, so only for this run: {}", error.what()));
    }
}

void TerminalQuestions::answer(bool admit, std::string_view outcome) {
    print(fmt::format("  {}", outcome));
    control_.answer({question_->id, admit ? std::optional(choice_) : std::nullopt});
    question_.reset();
}

} // namespace grantscope::cli
