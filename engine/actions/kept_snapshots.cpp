#include "engine/actions/kept_snapshots.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/take_snapshot.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

std::string keptSnapshotsDirectory(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::State), "snapshots");
}

std::string snapshotFileName(const MachineSnapshot& snapshot) {
    constexpr std::size_t longestPart = 80;
    return fmt::format("{}-{}@{}.json", replaceEvery(snapshotTimeText(snapshot.time), ":", ""),
                       slugSpelling(snapshot.user).substr(0, longestPart),
                       slugSpelling(snapshot.machine).substr(0, longestPart));
}

std::string keepMachineSnapshot(const Machine& machine, MachineSnapshot& snapshot) {
    const auto file = [&] { return joinPath(keptSnapshotsDirectory(machine), snapshotFileName(snapshot)); };
    const Descriptor lock = OperatorFile::inOwnHome(machine, file()).lock();
    while (fileKind(file()) == FileKind::Regular)
        ++snapshot.time;
    OperatorFile::inOwnHome(machine, file()).savePrivately(formatMachineSnapshot(snapshot));
    return file();
}

std::optional<MachineSnapshot> latestKeptSnapshot(const Machine& machine, const std::string& workspace,
                                                  KeptSnapshots which) {
    const std::string directory = keptSnapshotsDirectory(machine);
    const std::string wanted = snapshotSpelling(machine, workspace);
    std::vector<std::string> names = listNamesEndingIn(directory, ".json");
    std::ranges::sort(names, std::greater()); // they begin with the time
    for (const std::string& name : names)
        if (MachineSnapshot snapshot = readMachineSnapshot(joinPath(directory, name + ".json"));
            snapshot.workspace == wanted && (which == KeptSnapshots::Any || snapshot.signOff))
            return snapshot;
    return std::nullopt;
}

} // namespace grantscope
