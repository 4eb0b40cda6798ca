#include "engine/cli/census_commands.h"

#include "engine/base/error.h"
#include "engine/census/history.h"
#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"

#include <fmt/format.h>

namespace grantscope::cli {
namespace {

CensusReport readNamedCensus(const Invocation& invocation, const std::string& name) {
    const std::string file = invocation.locate(name);
    if (targetKind(file) == FileKind::Regular)
        return readCensusReport(file);
    if (name == "published")
        return publishedCensus();
    if (name == "example")
        return exampleCensus();
    if (name != "latest" && name != "previous") {
        const std::optional<KeptCensus> kept = findKeptCensus(invocation.machine, name);
        if (!kept && std::ranges::count(upgradeExampleNames, name) > 0)
            return upgradeExample(name);
        return readCensusReport(kept ? kept->file : file);
    }

    const std::string stored = storedCensusFile(
        invocation.machine, name == "latest" ? StoredCensus::Latest : StoredCensus::Previous);
    if (fileKind(stored) == FileKind::Absent)
        throw Error(
            fmt::format("this machine has no {} census; make one with `grantscope census run`", name));
    CensusReport report = readCensusReport(stored);
    if (const std::optional<std::string> stale = stalenessWarning(report); stale && name == "latest")
        printNotice(*stale);
    return report;
}

} // namespace

CensusReport openCensus(const Invocation& invocation, const std::string& name) {
    CensusReport report = readNamedCensus(invocation, name);
    for (const std::string& warning : censusWarnings(report))
        printNotice(fmt::format("{}: {}", name, warning));
    return report;
}

CensusMode parseCensusMode(std::string_view name) {
    const std::optional<CensusMode> mode = censusModeNamed(name);
    if (!mode)
        throw Error(fmt::format("a mode is readable, refused or policy, not \"{}\"", name));
    return *mode;
}

void addCensusCommands(CommandLine& line) {
    addTableCommand(line);
    CLI::App& census = line.group("census", "Measure what tools try in home, and compare it over time");
    addCensusRunCommand(line, census);
    addCensusShowCommand(line, census);
    addCensusDiffCommand(line, census);
    addCensusNeedsCommands(line, census);
    addCensusHistoryCommands(line, census);
    addCensusOwnCommands(line, census);
}

} // namespace grantscope::cli
