#include "model/overview/overview_tables.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/review/open_paths.h"
#include "engine/review/review.h"
#include "model/common/text.h"

#include <algorithm>

namespace grantscope {

std::vector<PresetSummary> summarizePresets(const Policy& policy, const WalkProgress& progress) {
    std::vector<PresetSummary> summaries;
    for (const ListedPreset& listed : listPresets(policy)) {
        PresetSummary& summary = summaries.emplace_back(PresetSummary{listed});
        try {
            const InspectedPtr alone = inspectPreset(policy, presetOfKey(policy, listed.key));
            const Findings findings = review(alone, progress).findings;
            summary.paths = static_cast<std::size_t>(
                std::ranges::count(openPaths(*alone->view()), true, &OpenPath::exists));
            summary.holding = countSecrets(findings, Certainty::Holds);
            summary.mayHold = countSecrets(findings, Certainty::MayHold);
            summary.hasGaps = !gapSentences(policy.machine(), findings).empty();
        } catch (const Error& error) {
            summary.error = error.what();
        }
    }
    return summaries;
}

QStringList headingsFor(const PresetSummary* /*kind*/) {
    return {QObject::tr("Preset"), QObject::tr("Opens here"), QObject::tr("Secrets")};
}

Cell cellFor(const Machine& /*machine*/, const PresetSummary& summary, int column) {
    const ListedPreset& preset = summary.preset;
    if (column == 0)
        return {.text = preset.on ? displayText(preset.name)
                                  : QObject::tr("%1 (off)").arg(displayText(preset.name)),
                .tone = preset.on ? Tone::Plain : Tone::Muted,
                .toolTip = displayText(preset.description)};
    if (!summary.error.empty())
        return column == 1 ? Cell{}
                           : Cell{.text = QObject::tr("cannot be read"),
                                  .tone = Tone::Bad,
                                  .badge = true,
                                  .toolTip = displayLines(summary.error)};
    if (column == 1)
        return {.text = displayText(counted(summary.paths, "path")),
                .tone = Tone::Muted,
                .number = static_cast<qulonglong>(summary.paths)};
    if (summary.holding > 0)
        return {displayText(counted(summary.holding, "secret")), Tone::Bad, true};
    if (summary.hasGaps)
        return {QObject::tr("not all examined"), Tone::Warning, true};
    return {summary.mayHold > 0 ? QObject::tr("no secret seen") : QObject::tr("no secret found"), Tone::Good,
            true};
}

QStringList headingsFor(const FolderShare* /*kind*/) {
    return {QObject::tr("Folder"), QObject::tr("Share"), QObject::tr("Files readable")};
}

Cell cellFor(const Machine& machine, const FolderShare& share, int column) {
    const Tone tone = share.readable == 0 ? Tone::Muted : Tone::Plain;
    if (column == 0)
        return {share.path == machine.home() ? QObject::tr("Files in ~ itself")
                                             : displayPath(machine, share.path),
                tone};
    const QString whole =
        QObject::tr("Of %1 files, a run can read %2 and write %3.")
            .arg(displayCount(share.files), displayCount(share.readable), displayCount(share.writable));
    if (column == 1) // the view draws a bar in place of this
        return {whole};
    return {.text = QObject::tr("%1 of %2").arg(displayCount(share.readable), displayCount(share.files)),
            .tone = tone,
            .number = static_cast<qulonglong>(share.readable),
            .toolTip = whole};
}

QStringList headingsFor(const CensusFinding* /*kind*/) {
    return {QObject::tr("Finding")};
}

Cell cellFor(const Machine& /*machine*/, const CensusFinding& finding, int /*column*/) {
    return proseCell(displayText(finding.text),
                     finding.kind == CensusFinding::Kind::Credential ? Tone::Bad : Tone::Plain);
}

} // namespace grantscope
