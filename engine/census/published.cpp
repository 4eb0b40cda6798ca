#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/census/report.h"

namespace grantscope {
namespace {

CensusReport readPublishedTable() {
    CensusReport report{.date = "2026-09-30"};
    for (const std::string_view line : splitText(resource("census/published.tsv"), '\n')) {
        if (line.empty() || line.starts_with('#'))
            continue;
        const std::vector<std::string_view> cells = splitText(line, '\t');
        const std::string name(cells.at(0));
        for (std::size_t mode = 0; mode < 2; ++mode) {
            const std::string_view cell = cells.at(mode + 1);
            if (!name.starts_with('.')) {
                const bool timedOut = cell == "time-out";
                report.records.push_back({.tool = name,
                                          .mode = censusModes.at(mode),
                                          .exit = timedOut ? -1 : std::stoi(std::string(cell)),
                                          .timedOut = timedOut});
            } else if (cell != "-") {
                CensusPath entry{"$HOME/" + name};
                for (const std::string_view word : splitText(cell, ' '))
                    entry.words.push_back((word == censusSuccess ? "" : "-1 ") + std::string(word));
                report.records.at(report.records.size() - 2 + mode).paths.push_back(std::move(entry));
            }
        }
    }
    return report;
}

} // namespace

const CensusReport& publishedCensus() {
    static const CensusReport report = readPublishedTable();
    return report;
}

} // namespace grantscope
