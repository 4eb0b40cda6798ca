#include "engine/census/history.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/summary.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::string_view historyFolder = "census-history";
constexpr std::string_view baselineFolder = "census-baselines";
constexpr std::string_view keptSuffix = ".json";

std::string keptCensusFile(const Machine& machine, std::string_view folder, std::string_view name) {
    return fmt::format("{}/{}/{}{}", machine.ownHome(XdgHome::State), folder, name, keptSuffix);
}

std::vector<KeptCensus> censusesIn(const Machine& machine, std::string_view folder) {
    std::vector<KeptCensus> kept;
    for (const std::string& name :
         listNamesEndingIn(joinPath(machine.ownHome(XdgHome::State), folder), keptSuffix))
        kept.push_back({name, keptCensusFile(machine, folder, name)});
    std::ranges::sort(kept, {}, &KeptCensus::name);
    return kept;
}

std::string historyNameOf(const CensusReport& report) {
    static const RE2 unfit("[^0-9TZ-]");
    std::string name = report.date.substr(0, 32);
    RE2::GlobalReplace(&name, unfit, "");
    return name.empty() ? "0000-00-00" : name;
}

void expectBaselineName(const std::string& name) {
    static const RE2 allowed("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");
    static const RE2 taken(R"(latest|previous|published|example|\d{4}-\d\d-\d\d(T.*)?)");
    if (!RE2::FullMatch(name, allowed))
        throw Error(fmt::format(
            R"(a baseline's name has 1 to 64 letters, digits, "_", "-" or ".", unlike "{}")", name));
    if (RE2::FullMatch(name, taken))
        throw Error(
            fmt::format("\"{}\" already means another report; choose a name such as before-upgrade", name));
}

void expectNoLoss(const std::string& name, const CensusReport& baseline, const CensusReport& report) {
    const std::vector<ToolSummary> tools = summarizeTools(report);
    for (const ToolSummary& tool : summarizeTools(baseline))
        if (report.partial && std::ranges::count(tools, tool.name, &ToolSummary::name) == 0)
            throw Error(
                fmt::format("the baseline {} has {}, which this census did not measure; choose another name",
                            name, tool.name));
}

} // namespace

std::vector<KeptCensus> censusHistory(const Machine& machine) {
    std::vector<KeptCensus> history = censusesIn(machine, historyFolder);
    std::ranges::reverse(history);
    return history;
}

std::vector<KeptCensus> censusBaselines(const Machine& machine) {
    return censusesIn(machine, baselineFolder);
}

std::optional<KeptCensus> findKeptCensus(const Machine& machine, std::string_view name) {
    const std::vector<KeptCensus> history = censusHistory(machine);
    for (const std::vector<KeptCensus>& list : {censusBaselines(machine), history})
        if (const auto same = std::ranges::find(list, name, &KeptCensus::name); same != list.end())
            return *same;
    constexpr std::size_t dayLength = std::string_view("2026-09-30").size();
    for (const KeptCensus& kept : history)
        if (name.size() >= dayLength && kept.name.starts_with(name))
            return kept;
    return std::nullopt;
}

std::optional<std::string> censusBaselineNameOf(const Machine& machine, const std::string& file) {
    std::string name = baseName(file);
    name.resize(name.size() - std::min(name.size(), keptSuffix.size()));
    return file == keptCensusFile(machine, baselineFolder, name) ? std::optional(name) : std::nullopt;
}

bool isInCensusHistory(const Machine& machine, const CensusReport& report) {
    return fileKind(keptCensusFile(machine, historyFolder, historyNameOf(report))) != FileKind::Absent;
}

void addToCensusHistory(const Machine& machine, const CensusReport& report) {
    const std::string time = historyNameOf(report);
    std::string file = keptCensusFile(machine, historyFolder, time);
    for (int number = 2; fileKind(file) == FileKind::Regular; ++number)
        file = keptCensusFile(machine, historyFolder, fmt::format("{}-{}", time, number));
    OperatorFile::inOwnHome(machine, file).save(formatCensusReport(report));
}

KeptCensus keepCensusBaseline(const Machine& machine, const std::string& name, const CensusReport& report,
                              IfBaselineExists ifExists) {
    expectBaselineName(name);
    if (const std::vector<std::string> warnings = censusWarnings(report); !warnings.empty())
        throw Error(warnings.front() + " It cannot be a baseline.");
    const OperatorFile file = OperatorFile::inOwnHome(machine, keptCensusFile(machine, baselineFolder, name));
    const Descriptor held = file.lock();
    if (fileKind(file.path()) != FileKind::Absent) {
        if (ifExists == IfBaselineExists::Refuse)
            throw Error(
                fmt::format("there is already a baseline {}; replace it, or choose another name", name));
        expectNoLoss(name, readCensusReport(file.path()), report);
    }
    file.save(formatCensusReport(report));
    return {name, file.path()};
}

void removeCensusBaseline(const Machine& machine, const std::string& name) {
    const std::vector<KeptCensus> baselines = censusBaselines(machine);
    const auto found = std::ranges::find(baselines, name, &KeptCensus::name);
    if (found == baselines.end())
        throw Error(fmt::format("there is no baseline \"{}\"; `grantscope census history` lists them", name));
    if (std::remove(found->file.c_str()) != 0)
        throwSystemError("cannot remove " + found->file);
}

} // namespace grantscope
