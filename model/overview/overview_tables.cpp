#include "model/overview/overview_tables.h"

#include "model/common/text.h"

namespace grantscope {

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
