#include "model/compare/compared_censuses.h"

#include "engine/base/text.h"
#include "engine/policy/words.h"
#include "model/common/text.h"

#include <QObject>

namespace grantscope {
namespace {

// Such as `curl reads ~/.netrc`. The details name the other programs.
QString censusChangeSentence(const CensusChange& change, const std::vector<std::string>& programs) {
    std::string text = programs.empty() ? "" : programs.front() + ' ';
    if (programs.size() > 1)
        text.append("(+").append(std::to_string(programs.size() - 1)).append(") ");
    if (const std::string_view verb = change.verb(); !verb.empty())
        text.append(verb).append(" ");
    return displayText(text + change.subject());
}

QString detailsOfDeed(const DeedDiff& deed, const QString& programs) {
    const QString name = displayText(deed.name);
    const QString side = markOf(deed.change) == DiffMark::Added ? QObject::tr(" Only the new report has it.")
                         : markOf(deed.change) == DiffMark::Removed
                             ? QObject::tr(" Only the old report has it.")
                             : QString();
    const QString actor = programs.isEmpty() ? QObject::tr("The command") : programs;
    if (deed.kind == DeedDiff::Kind::Program)
        return QObject::tr("%1 started the program %2.").arg(actor, name) + side;
    return QObject::tr("%1 tried to connect to %2.").arg(actor, name) + side +
           QObject::tr(
               " A census refuses every host, so nothing was sent. In a run under your policy it is %1.")
               .arg(displayText(rulingWords(deed.reason)));
}

ComparedRow rowOfCensusChange(const Machine& machine, const CensusChange& change) {
    const std::vector<std::string> programs = change.programs();
    const bool credential = change.isUnmeasuredCredential();
    ComparedRow row{.mark = markOf(change.kind),
                    .tone = credential ? Tone::Warning : toneOf(change.risk),
                    .isChange = isChange(change.kind) && change.tool->change == CensusChangeKind::None,
                    .what = censusChangeSentence(change, programs),
                    .before = displayText(change.beforeText()),
                    .after = displayText(change.afterText()),
                    .note = credential ? QObject::tr("a credential") : displayText(nameOf(change.risk)),
                    .reason = change.reason(),
                    .programs = displayText(joinText(programs, ", "))};
    if (change.path != nullptr) {
        row.path = machine.locateForTool(change.path->path());
        row.access = change.path->access;
    } else if (change.deed != nullptr) {
        row.details = detailsOfDeed(*change.deed, row.programs);
    } else {
        row.output = diffDiagnostics(*change.command);
    }
    return row;
}

ComparedRow rowOfTool(const ToolDiff& tool) {
    const CensusChange change{tool.change, tool.risk, &tool};
    const auto side = [&tool](const std::string& text) {
        return text == "installed" && tool.change == CensusChangeKind::None ? QString() : displayText(text);
    };
    return {.mark = markOf(tool.change),
            .tone = isChange(tool.change) ? toneOf(tool.risk) : Tone::Plain,
            .isChange = isChange(tool.change),
            .what = displayText(tool.name),
            .before = side(change.beforeText()),
            .after = side(change.afterText()),
            .note = isChange(tool.change) ? displayText(nameOf(tool.risk)) : QString(),
            .details = displaySentence(storyOf(tool))};
}

} // namespace

Tone toneOf(CensusRisk risk) {
    switch (risk) {
    case CensusRisk::Credential:
    case CensusRisk::NewHost:
        return Tone::Bad;
    case CensusRisk::NewProgram:
    case CensusRisk::RefusedPath:
    case CensusRisk::NewFailure:
        return Tone::Warning;
    case CensusRisk::Ordinary:
    case CensusRisk::None:
        return Tone::Plain;
    }
    return {};
}

Compared comparedCensuses(const Machine& machine, const CensusDiff& diff, bool withUnchanged) {
    Compared compared{.summary = diff.changes.empty() ? QObject::tr("No changes")
                                                      : displayText(counted(diff.changes.size(), "change"))};
    for (const std::string& note : diff.notes)
        compared.notes << displayText(note);
    ComparedGroup missing{.folded = true};
    CensusRisk gravest = CensusRisk::None;
    for (const ToolDiff& tool : diff.tools) {
        if (tool.isMissing()) {
            missing.rows.push_back(rowOfTool(tool));
            continue;
        }
        gravest = std::min(gravest, tool.risk);
        if (const std::string story = storyOf(tool); !story.empty())
            compared.headlines << QStringLiteral("%1: %2.").arg(displayText(tool.name), displayText(story));
        ComparedGroup group{.head = rowOfTool(tool),
                            .folded = tool.risk >=
                                      (isChange(tool.change) ? CensusRisk::Ordinary : CensusRisk::None)};
        for (const CensusChange& entry : entriesOf(tool))
            if (withUnchanged || isChange(entry.kind))
                group.rows.push_back(rowOfCensusChange(machine, entry));
        if (!group.rows.empty() || group.head.isChange)
            compared.groups.push_back(std::move(group));
    }
    compared.tone = toneOf(gravest);
    if (!missing.rows.empty()) {
        missing.head = {
            .mark = DiffMark::Unknown,
            .what =
                QObject::tr("%1 that one side lacks").arg(displayText(counted(missing.rows.size(), "tool")))};
        compared.groups.push_back(std::move(missing));
    }
    return compared;
}

} // namespace grantscope
