#include "model/review/report_rows.h"

#include "engine/policy/words.h"
#include "model/common/text.h"

#include <set>

namespace grantscope {

std::vector<ReportRow> reportRows(const PolicyReport& report) {
    std::vector<ReportRow> rows;
    std::set<std::string_view> withFinding;
    for (const Finding& finding : report.review.findings)
        if ((finding.secret || finding.gap) && withFinding.insert(finding.path).second)
            rows.push_back({{.path = finding.path,
                             .reach = report.review.subject->view()->reachAt(realPath(finding.path)),
                             .source = finding.source,
                             .exists = true},
                            finding});
    for (const OpenPath& open : report.paths)
        if (!withFinding.contains(open.path))
            rows.push_back({open});
    std::ranges::stable_sort(rows, {}, [](const ReportRow& row) {
        return std::pair(!row.open.exists, row.finding && row.finding->isUncertain());
    });
    return rows;
}

QStringList headingsFor(const ReportRow* /*kind*/) {
    return {QObject::tr("Path"), QObject::tr("On this machine"), QObject::tr("Access"),
            QObject::tr("Why, or what")};
}

Cell cellFor(const Machine& machine, const ReportRow& row, int column) {
    const OpenPath& open = row.open;
    const Tone usual = open.exists ? Tone::Plain : Tone::Muted;
    switch (column) {
    case 0:
        return {displayPath(machine, open.path), usual};
    case 1:
        return row.finding ? certaintyCell(*row.finding)
                           : Cell{open.exists ? QObject::tr("exists") : QObject::tr("not found"), usual};
    case 2:
        return proseCell(displayText(wordsFor(open.reach)),
                         open.exists && open.reach == Reach::Write ? Tone::Warning : usual);
    default:
        return proseCell(row.finding        ? displaySentence(whatOf(*row.finding).toStdString())
                         : open.why.empty() ? QObject::tr("From %1").arg(displayPath(machine, open.source))
                                            : displayText(open.why));
    }
}

} // namespace grantscope
