#include "tests/bench/bench.h"

#include <QApplication>
#include <fmt/format.h>

int main(int argc, char** argv) {
    using namespace grantscope::bench;
    const QApplication application(argc, argv);
    const QStringList wanted = QCoreApplication::arguments().mid(1);
    if (wanted.contains("--until-painted"))
        exitAtFirstPaintedTable();
    if (wanted.contains("--until-overview"))
        exitAtPaintedOverview();

    // These two come first, the smaller before the larger, so that each peak of memory is its own.
    const std::vector<std::pair<const char*, void (*)()>> benchmarks{{"flood", outputFlood},
                                                                     {"million", millionRefusals},
                                                                     {"table", largePolicyTable},
                                                                     {"ask", answerToProgress},
                                                                     {"hide", hidingAgain},
                                                                     {"latency", refusalToRow},
                                                                     {"paint", firstPaint},
                                                                     {"home", largeHome},
                                                                     {"inventory", wholeInventory},
                                                                     {"builds", watchedBuilds},
                                                                     {"search", watchedSearch},
                                                                     {"start", startOfARun},
                                                                     {"record", costOfRecording},
                                                                     {"growth", growthOfARun},
                                                                     {"patterns", patternSearch},
                                                                     {"mounts", thousandMounts},
                                                                     {"rules", manyRules},
                                                                     {"hosts", manyHosts},
                                                                     {"ceiling", largeCeiling},
                                                                     {"reports", largeReports},
                                                                     {"comparison", largeComparison},
                                                                     {"snapshots", thousandSnapshots},
                                                                     {"download", largeDownload},
                                                                     {"connections", manyConnections},
                                                                     {"in-a-row", connectionsInARow},
                                                                     {"sandboxes", manySandboxPatterns}};
    int status = 0;
    for (const auto& [name, run] : benchmarks) {
        try {
            if (wanted.isEmpty() || wanted.contains(name))
                run();
        } catch (const std::exception& error) {
            fmt::print("{}: not measured: {}\n", name, error.what());
            status = 1;
        }
    }
    return status;
}
