#include "model/compare/compared_runs.h"

#include "engine/base/text.h"
#include "model/common/text.h"
#include "model/compare/compared_censuses.h"

#include <QObject>

namespace grantscope {
namespace {

ComparedRow rowOfRunDifference(const PolicyView& policy, const RunDifference& difference) {
    using Subject = RunDifference::Subject;
    const bool refusal = difference.subject == Subject::Refusal;
    ComparedRow row{.mark = difference.inNew ? DiffMark::Added : DiffMark::Removed,
                    .isChange = true,
                    .what = difference.subject != Subject::Host
                                ? displayPath(policy.machine(), difference.path)
                                : displayText(difference.path)};
    (difference.inNew ? row.after : row.before) =
        refusal ? QObject::tr("%1 refused").arg(displayText(difference.what)) : displayText(difference.what);
    if (refusal) {
        row.path = difference.path;
        row.access = isWriting(useOf(difference.what)) ? Access::Write : Access::Read;
        row.reason = policy.judge(row.path, row.access).reason;
    }
    if (!difference.inNew || difference.subject == Subject::File)
        return row;
    const CensusRisk risk = !refusal                           ? CensusRisk::NewHost
                            : row.reason == Reason::Credential ? CensusRisk::Credential
                                                               : CensusRisk::RefusedPath;
    row.tone = toneOf(risk);
    row.note = displayText(nameOf(risk));
    return row;
}

} // namespace

Compared comparedRuns(const PolicyView& policy, const ProjectState& project, const PastRun& before,
                      const PastRun& after) {
    using Subject = RunDifference::Subject;
    const std::vector<RunDifference> differences =
        compareRuns(RecordedRun(project, before), RecordedRun(project, after));
    Compared compared{.summary = differences.empty() ? QObject::tr("The two runs tried and changed the same")
                                                     : displayText(counted(differences.size(), "change"))};
    for (const auto& [subject, title] : {std::pair(Subject::Host, QObject::tr("Hosts")),
                                         std::pair(Subject::Refusal, QObject::tr("Refusals")),
                                         std::pair(Subject::File, QObject::tr("Changed files"))}) {
        ComparedGroup group{.head = {.what = title}};
        for (const RunDifference& difference : differences)
            if (difference.subject == subject)
                group.rows.push_back(rowOfRunDifference(policy, difference));
        for (const ComparedRow& row : group.rows)
            if (row.tone == Tone::Bad)
                compared.headlines << QObject::tr("Only the new run tried %1.").arg(row.what);
        if (!group.rows.empty())
            compared.groups.push_back(std::move(group));
    }
    compared.headlines.removeDuplicates();
    compared.tone = Tone::Bad;
    if (before.record.result.summary() != after.record.result.summary())
        compared.notes << QObject::tr("The old run: %1. The new run: %2.")
                              .arg(displayText(before.record.result.summary()),
                                   displayText(after.record.result.summary()));
    return compared;
}

} // namespace grantscope
