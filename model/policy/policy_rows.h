#pragma once

#include "engine/census/report.h"
#include "engine/policy/policy.h"

#include <QString>
#include <deque>
#include <stop_token>

// What the Policy page's table is made from: each path that a tool tries or a rule names, with its verdicts.
namespace grantscope {

enum class Writing {
    Refused,
    Admitted,
    ToLayer, ///< the host's file stays as it is
    Held,    ///< until the operator accepts the change
    Entries, ///< what is in the directory, though it takes no new entries
    Asks,
};

struct PolicyRow {
    std::string path; ///< absolute
    std::string real; ///< after links; empty if nothing is there
    QString shown;
    bool directory = false;
    Reason read = Reason::Unlisted;
    Writing writing = Writing::Refused;
    const Rule* rule = nullptr; ///< the one that `why` names
    QString why;
    QString tools;
    QString observed;        ///< what the census saw of it, as a sentence
    std::string relocatedBy; ///< the variable that points a run elsewhere
    PolicyViewPtr alone;     ///< for a preset that is off, the policy of just that preset, which judged this

    bool exists() const { return !real.empty(); }
};

/// The rows of one tool, or of one source of rules.
struct PolicyGroup {
    std::string key;    ///< the tool's name, or Rule::source
    std::string preset; ///< its key, if the source is a preset
    QString title;
    QString about;
    bool dimmed = false; ///< a tool that is not installed, or a preset that is off
    std::vector<const PolicyRow*> rows;
};

/// It never changes, so threads may share it.
class PolicyRows {
public:
    /// Slow. `own` is null for another sandbox, which has no presets. If stopped, the rows are incomplete.
    PolicyRows(PolicyViewPtr policy, const PolicyPtr& own, const CensusReport& census,
               const std::stop_token& stop);
    PolicyRows(const PolicyRows&) = delete;
    PolicyRows& operator=(const PolicyRows&) = delete;

    const Machine& machine() const { return policy_->machine(); }

    /// Those that are installed here come first.
    const std::vector<PolicyGroup>& tools() const { return tools_; }
    /// The presets first, and the denylists last.
    const std::vector<PolicyGroup>& sources() const { return sources_; }
    /// One row for each path, but for denials of what is not there.
    const std::map<std::string_view, const PolicyRow*>& byPath() const { return byPath_; }

    /// The row for any other path. It looks at the disk.
    PolicyRow judge(const std::string& path) const { return judge(*policy_, path, nullptr); }

private:
    PolicyRow judge(const PolicyView& policy, const std::string& path, const Rule* named) const;
    QString toolsAt(const std::string& path, const Rule* named) const;
    void addMeasured(const CensusReport& census, bool ours, const std::stop_token& stop);
    void addPresets(const Policy& own);
    void addRules();
    void describeTools();

    PolicyViewPtr policy_;
    std::deque<PolicyRow> rows_;
    std::vector<std::pair<std::string, std::string>> tried_; ///< each path with a tool that tries it, sorted
    std::vector<PolicyGroup> tools_;
    std::vector<PolicyGroup> sources_;
    std::map<std::string_view, const PolicyRow*> byPath_;
};

} // namespace grantscope
