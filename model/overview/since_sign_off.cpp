#include "model/overview/since_sign_off.h"

#include "engine/actions/kept_snapshots.h"
#include "engine/review/snapshot/take_snapshot.h"
#include "model/common/text.h"
#include "model/compare/compared_snapshots.h"

#include <QDateTime>
#include <QLocale>
#include <algorithm>

namespace grantscope {
namespace {

const Machine& machineOfAudit(const Audit& audit) {
    return audit.own.value().subject->view()->machine();
}

MachineSnapshot snapshotOfSoundFiles(Audit audit, const PolicyOptions& options,
                                     const std::optional<SignOff>& signOff) {
    loadPolicy(machineOfAudit(audit), options);
    // A settings file that is merely open in the window is no sandbox of this machine.
    std::erase_if(audit.sandboxes, [](const AuditedSandbox& sandbox) {
        return sandbox.policy && sandbox.policy->options().file;
    });
    return takeMachineSnapshot(audit, signOff);
}

QString lineOfChange(const SnapshotChange& change) {
    const QString what = change.path.empty() ? displayText(change.what)
                                             : QStringLiteral("%1 (%2)").arg(displayText(change.path),
                                                                             displayText(change.what));
    const QString before = displayText(change.before);
    const QString after = displayText(change.after);
    const QString how = before.isEmpty()  ? QObject::tr("new, %1").arg(after)
                        : after.isEmpty() ? QObject::tr("gone")
                                          : QStringLiteral("%1 → %2").arg(before, after);
    return QStringLiteral("%1: %2: %3").arg(displayText(change.title), what, how);
}

} // namespace

std::optional<SinceSignOff> changesSinceSignOff(const Audit& audit, const PolicyOptions& options) {
    const std::optional<MachineSnapshot> kept =
        latestKeptSnapshot(machineOfAudit(audit), audit.directory, KeptSnapshots::SignedOff);
    if (!kept || !kept->signOff)
        return std::nullopt;
    const SnapshotDiff diff = diffMachineSnapshots(*kept, snapshotOfSoundFiles(audit, options, {}));
    const QString day = QLocale().toString(QDateTime::fromSecsSinceEpoch(kept->time).date(), "d MMM yyyy");
    SinceSignOff since{.name = QObject::tr("“%1”, signed off by %2 on %3")
                                   .arg(displayText(kept->signOff->name), displayText(kept->user), day),
                       .note = displayLines(kept->signOff->note),
                       .summary = displayText(diff.summary()),
                       .compared = std::make_shared<const Compared>(comparedSnapshots(diff))};
    std::ranges::transform(diff.changes, std::back_inserter(since.changes), lineOfChange);
    // What has become better says nothing of what is still open, so it is not green.
    if (!diff.changes.empty())
        since.tone =
            diff.changes.front().effect <= ChangeEffect::Unknown ? toneOf(diff.changes.front()) : Tone::Info;
    return since;
}

std::string keepSignOff(const Audit& audit, const PolicyOptions& options, const SignOff& signOff) {
    MachineSnapshot snapshot = snapshotOfSoundFiles(audit, options, signOff);
    return keepMachineSnapshot(machineOfAudit(audit), snapshot);
}

} // namespace grantscope
