#include "engine/base/text.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/team_summary.h"
#include "tests/fuzz/readers.h"

#include <algorithm>

namespace grantscope::test {

bool exerciseSnapshot(std::string_view text) {
    MachineSnapshot snapshot;
    try {
        snapshot = parseMachineSnapshot(text, "input");
    } catch (const InputError& error) {
        promise(!error.problems().empty() && !error.problems().front().message.empty(),
                "a refusal has a cause");
        return false;
    }
    promise(parseMachineSnapshot(formatMachineSnapshot(snapshot), "input") == snapshot,
            "a snapshot survives a round trip");
    promise(diffMachineSnapshots(snapshot, snapshot).changes.empty(),
            "a snapshot does not differ from itself");

    // The same machine earlier, with the sandboxes' contents moved on by one and half of the findings gone.
    MachineSnapshot earlier = snapshot;
    earlier.time -= 1000;
    earlier.census.reset();
    for (std::size_t number = 0; SnapshotSandbox & sandbox : earlier.sandboxes) {
        sandbox.name = snapshot.sandboxes[++number % snapshot.sandboxes.size()].name;
        sandbox.findings.resize(sandbox.findings.size() / 2);
    }
    dumpJson(toJson(diffMachineSnapshots(snapshot, earlier)));
    const TeamSummary summary = summarizeTeam(
        std::make_shared<const SnapshotFolder>(SnapshotFolder{"/team", {{{"a", earlier}, {"b", snapshot}}}}),
        earlier.time, snapshot.time);
    dumpJson(toJson(summary));

    const bool isOpen = std::ranges::any_of(snapshot.sandboxes, [](const SnapshotSandbox& sandbox) {
        return !sandbox.error.empty() ||
               std::ranges::any_of(sandbox.verdicts, [](const SnapshotVerdict& verdict) {
                   return verdict.openness > Openness::Hidden;
               });
    });
    promise(!isOpen || summary.headline().style != TextStyle::Good, "what is open or unknown is never safe");
    const std::string page = teamSummaryPage(summary);
    promise(page.find("<script") == std::string::npos && printableLines(page) == page, "text stays text");
    return true;
}

} // namespace grantscope::test
