#include "engine/actions/learning.h"

#include "engine/actions/do_run.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/variables/variables.h"
#include "engine/review/grant_preview.h"

#include <fmt/format.h>

#include <algorithm>
#include <fcntl.h>
#include <map>
#include <set>
#include <sys/stat.h>

namespace grantscope {
namespace {

constexpr std::size_t learntAttemptLimit = 20'000;

bool isAmong(const Proposal& proposal, const std::vector<Proposal>& list) {
    return std::ranges::any_of(list, [&proposal](const Proposal& other) { return other.isSameAs(proposal); });
}

/// What one run of the command did.
struct LearningRun {
    PolicyPtr policy;
    Evidence evidence;
    std::size_t programsStarted = 0;
    bool passed = false;

    bool wasRefused(const Proposal& grant) const {
        return std::ranges::any_of(evidence.attempts, [&grant](const Attempted& attempt) {
            if (grant.kind == Proposal::Kind::Host)
                return attempt.endpoint.has_value();
            return isWithin(attempt.path, grant.subject) ||
                   (attempt.makesDirectory && isWithin(grant.subject, attempt.path));
        });
    }
};

class Learner {
public:
    Learner(const LearnRequest& request, const LearnObserver& observer, const RunControl& control)
        : request_(request), observer_(observer), control_(control), base_(request.inputs) {
        result_.withheld = request.declined;
    }

    LearnResult learn() {
        try {
            accept(request_.approved.value_or(std::vector<Proposal>()));
            if (const std::optional<LearningRun> passing = addUntilItPasses()) {
                noteCredentialsTried(*passing);
                dropTheNeedless(*passing);
            }
        } catch (const Error& error) {
            result_.passed = false;
            result_.verdict = withoutSecretsOf(base_.machine(), {request_.title}, error.what());
        }
        series_.finish();
        removeDirectoriesOutside(result_.passed ? result_.kept : std::vector<Proposal>());
        if (!result_.passed)
            return std::move(result_);
        for (const Proposal& proposal : result_.kept)
            if (std::optional<LayerEntry> entry =
                    proposal.entry(base_.machine(), "Needed by " + printable(title_)))
                result_.edit.added.push_back(std::move(*entry));
        return std::move(result_);
    }

private:
    LearningRun run(const std::vector<Proposal>& changes, const std::string& purpose) {
        ++result_.runs;
        if (observer_.onRun)
            observer_.onRun(purpose, result_);
        PolicyInputs inputs = request_.inputs;
        Layer& learnt = inputs.layers.emplace_back(Layer{.source = "learning"});
        for (const Proposal& change : changes)
            if (std::optional<LayerEntry> entry = change.entry(inputs.machine))
                learnt.add(std::move(*entry));
        RunRequest request = request_.run;
        request.watch = Watch::Trace;
        request.streams = Streams::Pipes;
        const PreparedRun prepared = prepareRun(std::move(inputs), std::move(request));

        current_ = {.policy = prepared.policy};
        const RunRecord& record = series_.run(prepared, control_);
        LearningRun made = std::move(current_);
        title_ = record.title;
        result_.last = record.result;
        result_.output = record.output;
        if (result_.last.end == RunResult::End::SetupFailed || result_.last.end == RunResult::End::Stopped)
            throw Error(result_.last.message.empty() ? "It was stopped." : result_.last.message);
        made.passed = result_.last.succeeded();
        made.evidence.variables =
            withheldVariablesIn(result_.output, *made.policy, prepared.plan.environment);
        return made;
    }

    void note(const AccessEvent& event, LearningRun& made) {
        made.evidence.add(event);
        if (event.outcome != Outcome::Admitted)
            return;
        made.programsStarted += event.operation == Operation::Execute ? 1 : 0;
        if (event.reason == Reason::Grant)
            noteUsed(event);
        if (event.operation == Operation::Create || event.operation == Operation::Rename ||
            event.operation == Operation::Write)
            noteWritten(event);
    }

    void noteUsed(const AccessEvent& event) {
        std::set<std::string>& paths = used_[event.rule];
        // A look at a directory on the way to a file needs no grant of that directory.
        if (paths.size() < 2 &&
            (event.operation == Operation::List || fileKind(event.path) != FileKind::Directory))
            paths.insert(event.path);
    }

    // A build can pass although it was refused a credential. The operator should still know that it tried.
    void noteCredentialsTried(const LearningRun& passing) {
        std::vector<Attempted> attempts = passing.evidence.attempts;
        std::erase_if(attempts, [&passing](const Attempted& each) {
            return each.endpoint ||
                   passing.policy->judge(each.path, each.access).reason != Reason::Credential;
        });
        for (Proposal& tried : propose(*passing.policy, attempts, {}))
            if (tried.caution == Caution::Credential && !isAmong(tried, result_.withheld))
                result_.withheld.push_back(std::move(tried));
    }

    void noteWritten(const AccessEvent& event) {
        // A rename comes as two events, the old name first. What was written in a directory moves with it.
        const std::string from =
            std::exchange(renamed_, event.operation == Operation::Rename ? event.path : "");
        const auto holds = [&event](const std::string& directory) { return isWithin(event.path, directory); };
        if (std::ranges::none_of(created_, holds))
            return;
        written_.insert(event.path);
        if (from.empty() || event.operation != Operation::Rename)
            return;
        renamed_.clear();
        for (const std::string& inner :
             std::vector(written_.lower_bound(from + '/'), written_.lower_bound(from + '0')))
            written_.insert(rebasePath(inner, from, event.path));
    }

    void accept(const std::vector<Proposal>& proposals) {
        for (const Proposal& proposal : proposals) {
            if (!proposal.isPossible() || isAmong(proposal, result_.kept))
                continue;
            if (proposal.creates)
                std::ranges::copy(createOperatorDirectories(base_, proposal.subject),
                                  std::back_inserter(created_));
            result_.kept.push_back(proposal);
        }
    }

    std::vector<Proposal> approvedOf(const std::vector<Proposal>& fresh) const {
        std::vector<Proposal> approved;
        std::ranges::copy_if(fresh, std::back_inserter(approved),
                             [](const Proposal& each) { return each.caution == Caution::None; });
        return observer_.approve ? observer_.approve(fresh) : approved;
    }

    std::optional<LearningRun> addUntilItPasses() {
        while (result_.runs < request_.runLimit) {
            LearningRun made =
                run(result_.kept,
                    result_.kept.empty() ? "as it is" : "with " + counted(result_.kept.size(), "change"));
            if (made.passed)
                return made;
            std::vector<Proposal> fresh =
                propose(*made.policy, made.evidence.attempts, made.evidence.variables);
            std::erase_if(fresh, [this](const Proposal& each) {
                return isAmong(each, result_.kept) || isAmong(each, result_.withheld);
            });
            const std::size_t before = result_.kept.size();
            if (std::ranges::any_of(fresh, &Proposal::isPossible))
                accept(approvedOf(fresh));
            std::ranges::copy_if(fresh, std::back_inserter(result_.withheld),
                                 [this](const Proposal& each) { return !isAmong(each, result_.kept); });
            if (result_.kept.size() == before) {
                result_.verdict = result_.withheld.empty()
                                      ? "It still fails, though nothing more is refused: the cause may lie "
                                        "outside the policy."
                                      : "It still fails, and all else that it was refused is withheld.";
                return std::nullopt;
            }
        }
        result_.verdict =
            fmt::format("It still fails after {}, which is the limit.", counted(result_.runs, "run"));
        return std::nullopt;
    }

    static std::vector<Proposal> without(std::vector<Proposal> changes, const Proposal& one) {
        std::erase_if(changes, [&one](const Proposal& each) { return each.isSameAs(one); });
        return changes;
    }

    bool wasNeverUsed(const Proposal& change) const {
        return change.kind != Proposal::Kind::Variable && !used_.contains(change.subject) &&
               !used_.contains(base_.machine().expand(base_.machine().abbreviate(change.subject), "/"));
    }

    // A build that is up to date passes without its inputs, which proves nothing. So the run must have met
    // the refusal and got by, or have done as much as the one that passed.
    bool provesNeedless(const LearningRun& trial, const LearningRun& passing, const Proposal& change) const {
        if (change.kind == Proposal::Kind::Variable)
            return trial.programsStarted >= passing.programsStarted;
        const bool coveredByAnother =
            trial.policy
                ->judge(change.subject, change.kind == Proposal::Kind::Read ? Access::Read : Access::Write)
                .admitted();
        return trial.wasRefused(change) || wasNeverUsed(change) || coveredByAnother;
    }

    // True if a run has passed with a directory's one file that was read in place of the directory.
    bool narrowToFiles() {
        std::vector<Proposal> narrow = result_.kept;
        std::vector<Proposal> replaced;
        for (Proposal& change : narrow) {
            const auto used = used_.find(change.subject);
            if (change.kind != Proposal::Kind::Read || used == used_.end() || used->second.size() != 1)
                continue;
            const std::string file = realPath(*used->second.begin());
            // A grant that names a file with a secret would give the real one, and not its copy.
            if (file == change.subject || !isWithin(file, change.subject) ||
                fileKind(file) != FileKind::Regular || !findingsOfGrant(base_, file, Access::Read).empty())
                continue;
            replaced.push_back(change);
            change.subject = file;
        }
        if (replaced.empty() || !run(narrow, "with single files in place of their directories").passed)
            return false;
        result_.kept = std::move(narrow);
        std::ranges::move(replaced, std::back_inserter(result_.needless));
        return true;
    }

    void dropTheNeedless(const LearningRun& passing) {
        bool lastRunHadTheseChanges = true;
        std::size_t untried = 0;
        for (const Proposal& change : std::vector(result_.kept.rbegin(), result_.kept.rend())) {
            if (change.kind == Proposal::Kind::Directory)
                continue;
            if (result_.runs + 2 > request_.runLimit) {
                ++untried;
                continue;
            }
            std::vector<Proposal> fewer = without(result_.kept, change);
            const LearningRun trial = run(fewer, "without \"" + change.title(base_.machine()) + '"');
            lastRunHadTheseChanges = trial.passed && provesNeedless(trial, passing, change);
            if (lastRunHadTheseChanges) {
                result_.kept = std::move(fewer);
                result_.needless.push_back(change);
            }
        }
        if (const std::size_t before = result_.runs; request_.narrows && before + 2 <= request_.runLimit)
            lastRunHadTheseChanges = narrowToFiles() || (lastRunHadTheseChanges && result_.runs == before);
        const bool removedAny = removeDirectoriesOutside(result_.kept);
        result_.passed =
            (lastRunHadTheseChanges && !removedAny) || run(result_.kept, "under the final policy").passed;
        if (!result_.passed)
            result_.verdict = "It passed once and then failed under the same policy, so nothing is learnt.";
        else if (result_.kept.empty())
            result_.verdict = "It passes as it is.";
        else
            result_.verdict = fmt::format(
                "It passes with {}.{}", counted(result_.kept.size(), "change"),
                untried == 0 ? "" : fmt::format(" The limit on runs left {} of them untested.", untried));
    }

    // Any other program may have written there meanwhile, so only what our runs were seen to write is
    // removed.
    void removeWrittenIn(const std::string& directory) {
        for (const std::string& path : written_) // tools such as Go leave read-only directories
            if (const Descriptor inner = isWithin(path, directory) ? openRealDirectory(path) : Descriptor())
                ::fchmod(inner.get(), S_IRWXU);
        for (const std::string& path : std::vector(written_.rbegin(), written_.rend()))
            if (const Descriptor above =
                    isWithin(path, directory) ? openRealDirectory(parentPath(path)) : Descriptor())
                if (::unlinkat(above.get(), baseName(path).c_str(), 0) != 0)
                    ::unlinkat(above.get(), baseName(path).c_str(), AT_REMOVEDIR);
    }

    bool removeDirectoriesOutside(const std::vector<Proposal>& kept) {
        bool removedAny = false;
        for (const std::string& directory : std::vector(created_.rbegin(), created_.rend())) {
            if (std::ranges::any_of(
                    kept, [&directory](const Proposal& each) { return isWithin(each.subject, directory); }))
                continue;
            removedAny = true;
            std::erase(created_, directory);
            removeWrittenIn(directory);
            ::rmdir(directory.c_str());
        }
        return removedAny;
    }

    const LearnRequest& request_;
    const LearnObserver& observer_;
    const RunControl& control_;
    const Policy base_;
    LearnResult result_;
    std::vector<std::string> created_;
    std::set<std::string> written_; ///< by our runs, in those directories
    /// For the path of each grant that admitted something, the first two files that it admitted.
    std::map<std::string, std::set<std::string>> used_;
    std::string renamed_;
    std::string title_; ///< without secrets
    LearningRun current_;
    AccessTally tally_{learntAttemptLimit};
    const RunJob job_{.title = request_.title, .recorded = request_.recorded};
    const RunAudience audience_{
        .observer = {.onEvent = [this](const AccessEvent& event) { note(event, current_); }},
        .onProgress = observer_.onProgress,
        .onStart = observer_.onStart,
        .onRecordNotice = observer_.onRecordNotice};
    RunSeries series_{job_, audience_, tally_};
};

} // namespace

void Evidence::add(const AccessEvent& event) {
    if (event.outcome != Outcome::Refused || event.narrowed || event.reason == Reason::Offline ||
        attempts.size() >= learntAttemptLimit)
        return;
    Attempted attempt{event.program, event.subject(), event.access,
                      event.operation == Operation::Create && event.access == Access::Entry, event.endpoint};
    if (attempts.empty() || attempts.back().path != attempt.path || attempts.back().access != attempt.access)
        attempts.push_back(std::move(attempt));
}

LearnResult learn(const LearnRequest& request, const LearnObserver& observer, const RunControl& control) {
    return Learner(request, observer, control).learn();
}

} // namespace grantscope
