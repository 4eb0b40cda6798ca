#pragma once

#include "engine/actions/policy_store.h"
#include "engine/actions/record/record_limits.h"
#include "engine/review/proposals.h"
#include "engine/sandbox/supervise/run.h"

namespace grantscope {

/// What a failed run showed.
struct Evidence {
    std::vector<Attempted> attempts;
    std::vector<std::string> variables;

    /// Keeps the refusals that a change of policy could concern.
    void add(const AccessEvent& event);
};

struct LearnRequest {
    static constexpr std::size_t defaultRunLimit = 30;

    PolicyInputs inputs;
    RunRequest run;    ///< it is traced, and gets no input
    std::string title; ///< the command, for the record and each grant's note
    std::size_t runLimit = defaultRunLimit;
    /// From a run that has failed already. Without them, learning begins with a run.
    std::optional<std::vector<Proposal>> approved;
    std::vector<Proposal> declined;
    bool narrows = false; ///< keeps just the file where its runs read only one in a directory
    bool recorded = true; ///< all its runs as one, so that one undo takes them back
};

struct LearnResult {
    bool passed = false;
    std::size_t runs = 0;
    std::vector<Proposal> kept; ///< if it passed, the last run had exactly these
    std::vector<Proposal> needless;
    std::vector<Proposal> withheld;
    RunResult last;
    std::string output;  ///< the end of the last run's
    std::string verdict; ///< a sentence on why it ended as it did
    PolicyEdit edit;     ///< what to save, if it passed
};

struct LearnObserver {
    /// Gives those of the new proposals to try. Without it, each that has no caution is.
    std::function<std::vector<Proposal>(const std::vector<Proposal>&)> approve;
    /// Before each run: its number, its purpose, and how things stand.
    std::function<void(const std::string& purpose, const LearnResult& soFar)> onRun;
    /// As in RunAudience.
    RecordProgress onProgress;
    std::function<void()> onStart;
    std::function<void(const std::string&)> onRecordNotice;
};

/// Runs the command with the approved changes until it passes, tries it without each in turn, and ends with a
/// passing run under those that are left. Directories that it made stay only if they are needed, or if
/// another program has written in them. It saves nothing.
LearnResult learn(const LearnRequest& request, const LearnObserver& observer, const RunControl& control);

} // namespace grantscope
