#include "engine/review/tools_that_read.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/census/stored.h"

#include <fmt/format.h>
#include <map>
#include <set>

namespace grantscope {
namespace {

using ToolsByPath = std::map<std::string, std::set<std::string>>;

// A tool that looked for a file on the measured machine reads it wherever it exists.
void addToolsOfReport(ToolsByPath& tools, const Machine& machine, const CensusReport& report) {
    for (const CensusRecord& record : report.records)
        if (record.tool != censusControl)
            for (const CensusPath& entry : record.paths)
                tools[machine.locateForTool(entry.path)].insert(record.tool);
}

ToolsByPath knownToolsByPath(const Machine& machine) {
    ToolsByPath tools;
    const Json users = Json::parse(resource("policy/credential_users.json"));
    for (const auto& entry : users.items())
        tools[machine.locateForTool(entry.key())] = entry.value().get<std::set<std::string>>();
    addToolsOfReport(tools, machine, publishedCensus());
    try {
        addToolsOfReport(tools, machine, readCensusReport(storedCensusFile(machine, StoredCensus::Latest)));
    } catch (const Error&) {
        return tools; // a missing or damaged census must not keep a secret from being closed
    }
    return tools;
}

} // namespace

std::vector<std::string> sentencesOnToolsThatRead(const Machine& machine,
                                                  const std::vector<std::string>& paths) {
    const ToolsByPath known = knownToolsByPath(machine);
    std::vector<std::string> sentences;
    for (const std::string& path : paths) {
        std::set<std::string> found;
        for (auto each = known.lower_bound(path); each != known.end() && each->first.starts_with(path);
             ++each)
            if (isWithin(each->first, path))
                found.insert(each->second.begin(), each->second.end());
        if (found.empty())
            continue;
        const std::vector<std::string> others(found.begin(), std::prev(found.end()));
        sentences.push_back(others.empty()
                                ? fmt::format("{} reads {}.", *found.begin(), machine.abbreviate(path))
                                : fmt::format("{} and {} read {}.", joinText(others, ", "), *found.rbegin(),
                                              machine.abbreviate(path)));
    }
    return sentences;
}

} // namespace grantscope
