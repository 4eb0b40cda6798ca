#include "engine/sandbox/ask/asking.h"

#include "engine/base/paths.h"
#include "engine/policy/hosts/host_explanation.h"
#include "engine/sandbox/network/proxy.h"
#include "engine/sandbox/terminal/command_streams.h"

#include <algorithm>
#include <atomic>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::chrono::milliseconds gatheringTime{
    30}; // for the attempts of a parallel build to come together
constexpr std::chrono::seconds attachingTime{5};
constexpr std::size_t attemptsInAQuestion = 8; // the operator must be able to read them all

std::vector<std::string> commonParents(const Machine& machine, const std::vector<std::string>& paths) {
    std::vector<std::string> parents;
    for (std::string above = parentPath(paths.front());
         above != "/" && !machine.isHomeOrAbove(above) && !isPrivateRoot(above); above = parentPath(above))
        if (std::ranges::all_of(paths, [&above](const std::string& path) { return isWithin(path, above); }))
            parents.push_back(above);
    return parents;
}

} // namespace

Asking::Asking(const PreparedRun& run, const RunObserver& observer, const RunControl& control,
               CommandStreams& streams, const Launcher& launcher, const Mounter& mounter, Proxy& proxy)
    : observer_(observer), control_(control), streams_(streams), launcher_(launcher), mounter_(mounter),
      proxy_(proxy), patience_(run.request.askFor.value_or(std::chrono::seconds(0))), grants_(run),
      stopped_(!observer.onQuestion) {
    proxy.holdRefusals([this](int id, AccessEvent attempt) { hold(id, std::move(attempt)); },
                       [this](int id) { forget(id); });
}

void Asking::say(const std::string& notice) const {
    if (observer_.onNotice)
        observer_.onNotice(notice);
}

// What lies directly in home has nothing to do with its neighbours.
Asking::Topic Asking::topicOf(const Hold& hold) const {
    if (hold.attempt.endpoint)
        return {hold.attempt.endpoint->textWithAddress(), Access::Write};
    const std::string directory = parentPath(hold.attempt.path);
    return {policy()->machine().isHomeOrAbove(directory) ? hold.attempt.path : directory,
            hold.attempt.access == Access::Read ? Access::Read : Access::Write};
}

bool Asking::admits(const AccessEvent& attempt) const {
    return attempt.endpoint ? decideHost(*policy(), *attempt.endpoint).verdict() == Verdict::Admitted
                            : grants_.admits(attempt.path, attempt.access);
}

std::string Asking::suggestionFor(const AccessEvent& attempt) const {
    return (attempt.endpoint ? decideHost(*policy(), *attempt.endpoint).suggestion
                             : policy()->decide(attempt.path, attempt.access).suggestion)
        .value_or("");
}

void Asking::hold(int id, AccessEvent attempt) {
    holds_[id] = {std::move(attempt), Clock::now()};
    settle({});
}

void Asking::forget(int id) {
    holds_.erase(id);
}

void Asking::release(int id, bool admitted) {
    auto released = holds_.extract(id);
    if (released.mapped().attempt.endpoint)
        return proxy_.release(id, admitted ? policy() : nullptr); // it reports either outcome itself
    launcher_.send(protocol::Release{id, admitted});
    if (!admitted || !observer_.onEvent)
        return; // the launcher reports a refusal as it does any other
    AccessEvent& event = released.mapped().attempt;
    event.outcome = Outcome::Admitted;
    event.error = 0;
    judgeEvent(*policy(), event);
    observer_.onEvent(event);
}

// Decides all that needs no question.
void Asking::settle(LiveGrants::Change change) {
    std::vector<std::pair<int, bool>> decided;
    std::vector<int> toAttach;
    for (auto& [id, hold] : holds_) {
        const AccessEvent& attempt = hold.attempt;
        if (hold.attachment != 0)
            continue;
        if (!admits(attempt)) {
            if (hold.suggestion.empty() && !stopped_ && !refused_.contains(topicOf(hold)))
                hold.suggestion = suggestionFor(attempt);
            if (hold.suggestion.empty() || stopped_ || refused_.contains(topicOf(hold)))
                decided.emplace_back(id, false);
        } else if (attempt.endpoint) {
            decided.emplace_back(id, true);
        } else if (attempt.operation == Operation::List) {
            // It holds its directory's lock, which a mount there needs, so the skeleton gives the names at
            // once.
            change.layout.listings.push_back({attempt.path, true});
            decided.emplace_back(id, true);
        } else if (grants_.reach(attempt.path, attempt.access, change)) {
            toAttach.push_back(id);
        } else {
            say("the grant for " + policy()->machine().abbreviate(attempt.path) +
                " cannot apply to a run that has started");
            decided.emplace_back(id, false);
        }
    }
    if (!change.layout.listings.empty() || !change.layout.denied.empty())
        launcher_.send(protocol::Widen{std::move(change.layout)});
    for (const auto& [id, admitted] : decided)
        release(id, admitted);
    if (toAttach.empty() && change.attach.mounts.empty())
        return;
    change.attach.id = ++lastAttachment_;
    attaching_[lastAttachment_] = Clock::now();
    for (const int id : toAttach)
        holds_.at(id).attachment = lastAttachment_;
    mounter_.send(std::move(change.attach));
}

void Asking::takeAttached(const protocol::Attached& news) {
    if (attaching_.erase(news.id) > 0 && !news.problem.empty())
        say("a grant could not be applied to this run: " + news.problem);
    for (auto next = holds_.begin(); next != holds_.end();)
        if (const auto hold = next++; hold->second.attachment == news.id)
            release(hold->first, news.problem.empty());
}

void Asking::ask(const Topic& topic) {
    static std::atomic<int> asked = 0;
    Question question{.id = ++asked, .policy = policy(), .access = topic.second, .patience = patience_};
    for (const auto& [id, hold] : holds_) {
        if (hold.attachment != 0 || topicOf(hold) != topic || question.attempts.size() == attemptsInAQuestion)
            continue;
        question.attempts.push_back(hold.attempt);
        if (std::ranges::find(question.narrowest, hold.suggestion) == question.narrowest.end())
            question.narrowest.push_back(hold.suggestion);
    }
    if (!question.isAboutHost())
        question.parents = commonParents(policy()->machine(), question.narrowest);
    if (!streams_.lendKeyboard(question.show)) {
        say("there is no terminal in the foreground to ask at, so what nothing grants is refused");
        return stop();
    }
    topic_ = topic;
    askedAt_ = Clock::now();
    observer_.onQuestion(&question_.emplace(std::move(question)));
}

void Asking::close(std::optional<std::size_t> choice) {
    const Question question = *std::exchange(question_, std::nullopt);
    observer_.onQuestion(nullptr);
    streams_.returnKeyboard();
    LiveGrants::Change change;
    try {
        if (choice && question.isAboutHost())
            grants_.allowHost(question.narrowest.front());
        else if (choice)
            grants_.grant(question.grantsOf(*choice), question.access, change);
    } catch (const Error& error) {
        say(fmt::format("that cannot be admitted: {}", error.what()));
    }
    // Also where a grant did not help, or the same question would come again.
    if (std::ranges::none_of(question.attempts,
                             [this](const AccessEvent& attempt) { return admits(attempt); }))
        refused_.insert(topic_);
    settle(std::move(change));
}

void Asking::advance() {
    const Clock::time_point now = Clock::now();
    const auto waitsForAnswer = [](const auto& entry) { return entry.second.attachment == 0; };
    while (!attaching_.empty() && now >= attaching_.begin()->second + attachingTime)
        takeAttached({.id = attaching_.begin()->first, .problem = "mounting it took too long"});
    if (question_) {
        const std::optional<Answer> answer = control_.takeAnswer();
        const bool stillWaited = std::ranges::any_of(holds_, [&](const auto& entry) {
            return waitsForAnswer(entry) && topicOf(entry.second) == topic_;
        });
        if (answer && answer->question == question_->id) {
            close(answer->choice < question_->choices() ? answer->choice : std::nullopt);
        } else if (now >= askedAt_ + patience_) {
            close(std::nullopt);
        } else if (!stillWaited) {
            close(std::nullopt);
            refused_.erase(topic_); // nobody has decided anything
        }
    }
    const auto first = std::ranges::find_if(holds_, waitsForAnswer);
    if (!question_ && first != holds_.end() && now >= first->second.since + gatheringTime)
        ask(topicOf(first->second));
}

Deadline Asking::deadline() const {
    Deadline soonest = question_ ? Deadline(askedAt_ + patience_) : std::nullopt;
    for (const auto& [id, hold] : holds_)
        if (!question_ && hold.attachment == 0)
            soonest = earlierOf(soonest, hold.since + gatheringTime);
    return attaching_.empty() ? soonest : earlierOf(soonest, attaching_.begin()->second + attachingTime);
}

void Asking::stop() {
    stopped_ = true;
    question_ ? close(std::nullopt) : settle({});
}

} // namespace grantscope
