#include "model/review/report_rows.h"

#include "engine/policy/words.h"
#include "model/common/text.h"

#include <set>

namespace grantscope {

std::vector<ReportRow> reportRows(const PolicyReport& report) {
    std::vector<ReportRow> rows;
    rows.reserve(report.search.secrets.size() + report.paths.size());
    std::set<std::string_view> secretPaths;
    for (const ReachableSecret& secret : report.search.secrets) {
        secretPaths.insert(secret.path);
        rows.push_back({{.path = secret.path,
                         .reach = report.subject.policy->reachAt(realPath(secret.path)),
                         .source = secret.source,
                         .exists = true},
                        secret});
    }
    for (const OpenPath& open : report.paths)
        if (!secretPaths.contains(open.path))
            rows.push_back({open});
    return rows;
}

Cell certaintyCell(Certainty certainty) {
    return {displayText(wordsFor(certainty)), certainty == Certainty::Holds ? Tone::Bad : Tone::Warning,
            true};
}

Tone toneOf(const SecretSearch& search) {
    return search.count(Certainty::Holds) > 0              ? Tone::Bad
           : search.secrets.empty() && search.gaps.empty() ? Tone::Good
                                                           : Tone::Warning;
}

LayerEntry denialOf(const Machine& machine, const ReachableSecret& secret) {
    return {RootList::Deny, machine.abbreviate(secret.path),
            (secret.certainty == Certainty::Holds ? "Holds " : "May hold ") + secret.holds};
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
        return row.secret ? certaintyCell(row.secret->certainty)
                          : Cell{open.exists ? QObject::tr("exists") : QObject::tr("not found"), usual};
    case 2:
        return proseCell(displayText(wordsFor(open.reach)),
                         open.exists && open.reach == Reach::Write ? Tone::Warning : usual);
    default:
        return proseCell(row.secret         ? displaySentence(row.secret->what())
                         : open.why.empty() ? QObject::tr("From %1").arg(displayPath(machine, open.source))
                                            : displayText(open.why));
    }
}

QStringList headingsFor(const ReachableSecret* /*kind*/) {
    return {QObject::tr("File"), QObject::tr("Finding"), QObject::tr("What"), QObject::tr("Opened by")};
}

Cell cellFor(const Machine& machine, const ReachableSecret& secret, int column) {
    if (column == 0)
        return {displayPath(machine, secret.path)};
    if (column == 1)
        return certaintyCell(secret.certainty);
    if (column == 2)
        return proseCell(displayText(secret.what()), Tone::Plain);
    const QString source = displayPath(machine, secret.source);
    return proseCell(secret.rule.empty() || secret.rule == secret.path
                         ? source
                         : QObject::tr("%1, through %2").arg(source, displayPath(machine, secret.rule)));
}

} // namespace grantscope
