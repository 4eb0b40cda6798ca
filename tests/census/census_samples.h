#pragma once

#include "engine/census/report.h"

#include <algorithm>
#include <random>

namespace grantscope::test {

/// The record must exist.
inline CensusRecord& recordOf(CensusReport& report, std::string_view tool,
                              CensusMode mode = CensusMode::Readable) {
    const auto found = std::ranges::find_if(report.records, [&](const CensusRecord& record) {
        return record.tool == tool && record.mode == mode;
    });
    return report.records.at(static_cast<std::size_t>(found - report.records.begin()));
}

inline void setPath(CensusRecord& record, const std::string& path, std::vector<std::string> outcomes) {
    std::erase_if(record.paths, [&path](const CensusPath& entry) { return entry.path == path; });
    if (!outcomes.empty())
        record.paths.push_back({path, std::move(outcomes)});
    sortCensusPaths(record.paths);
}

/// The published report with seven changes, one of each kind and risk, and some that are no change.
inline CensusReport censusWithPlantedChanges() {
    CensusReport report = publishedCensus();
    setPath(recordOf(report, "yarn"), "$HOME/.config/gh/hosts.yml", {"success"});
    setPath(recordOf(report, "ruff"), "$HOME/.config/newtool/settings", {"success"});
    recordOf(report, "git", CensusMode::Refused).exit = 128;
    recordOf(report, "git", CensusMode::Refused).diagnostic = "fatal: <b>unable</b> to access\n";
    setPath(recordOf(report, "gem"), "$HOME/.config/gem/gemrc", {"success"});
    setPath(recordOf(report, "pnpm"), "$HOME/.config/pnpm/rc", {});
    std::erase_if(report.records, [](const CensusRecord& record) { return record.tool == "make"; });
    report.records.push_back({.tool = "zig", .paths = {{"$HOME/.cache/clang", {"success"}}}});

    recordOf(report, "cmake").paths.back().path =
        "$HOME/.config/cmake/instrumentation-00000000-1111-2222-3333-444444444444/v1/query";
    for (CensusPath& entry : recordOf(report, "go").paths) {
        if (const std::size_t date = entry.path.find("2026-09-30"); date != std::string::npos)
            entry.path.replace(date, 10, "2027-01-02");
        std::ranges::reverse(entry.words);
    }
    std::ranges::reverse(report.records);
    return report;
}

inline CensusReport randomCensus(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&random](std::size_t limit) { return random() % limit; };
    const auto text = [&] {
        constexpr std::array pieces{"a",  "b", "/", " ",          "\"",         "\\",
                                    "\n", "é", "<", "2026-01-02", "2026-01-03", "."};
        std::string made;
        for (std::size_t count = below(5); count > 0; --count)
            made += pieces.at(below(pieces.size()));
        return made;
    };
    const auto paths = [&] {
        constexpr std::array words{"success", "-1 ENOENT", "-1 EACCES"};
        std::vector<CensusPath> made(below(12));
        for (CensusPath& entry : made)
            entry = {"$HOME/.config/" + text(), {words.at(below(words.size()))}};
        sortCensusPaths(made);
        return made;
    };
    CensusReport report{text(), text(), text(), below(3), {"absent" + text()}};
    for (std::size_t tool = below(6); tool > 0; --tool)
        for (const CensusMode mode : censusModes)
            if (below(4) > 0)
                report.records.push_back({"tool" + std::to_string(tool),
                                          mode,
                                          {text(), text()},
                                          static_cast<int>(below(3)) - 1,
                                          below(5) == 0,
                                          text(),
                                          text(),
                                          paths(),
                                          paths()});
    return report;
}

} // namespace grantscope::test
