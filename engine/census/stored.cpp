#include "engine/census/stored.h"

#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/policy/operator_file.h"

#include <cstdio>
#include <ctime>
#include <fmt/format.h>

namespace grantscope {

std::string storedCensusFile(const Host& host, StoredCensus which) {
    constexpr std::array names{"census.json", "census-previous.json", "census-unfinished.json"};
    return joinPath(host.ownHome(XdgHome::Cache), names.at(static_cast<std::size_t>(which)));
}

void keepAsLatestCensus(const Host& host, const CensusReport& report) {
    const std::string latest = storedCensusFile(host, StoredCensus::Latest);
    if (const std::optional<std::string> before = readRegularFile(latest, censusSizeLimit))
        OperatorFile::inOwnHome(host, storedCensusFile(host, StoredCensus::Previous)).save(*before);
    OperatorFile::inOwnHome(host, latest).save(formatCensusReport(report));
    std::remove(storedCensusFile(host, StoredCensus::Unfinished).c_str());
}

std::optional<std::chrono::seconds> ageOfCensusDate(const std::string& date,
                                                    std::chrono::system_clock::time_point now) {
    std::tm parts{};
    if (::strptime(date.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) == nullptr)
        return std::nullopt;
    return std::chrono::seconds(std::chrono::system_clock::to_time_t(now) - ::timegm(&parts));
}

std::optional<std::string> stalenessWarning(const CensusReport& report,
                                            std::chrono::system_clock::time_point now) {
    const std::optional<std::chrono::seconds> age = ageOfCensusDate(report.date, now);
    if (!age || *age <= std::chrono::days(7))
        return std::nullopt;
    return fmt::format("This machine's census is stale: it is {} days old, and tools may have changed.",
                       std::chrono::floor<std::chrono::days>(*age).count());
}

CensusReport exampleCensus() {
    const std::string name = "census/example.json";
    return parseCensusReport(resource(name), name);
}

} // namespace grantscope
