#include "engine/census/report.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// Harn's keys hold just what Harn's census would, and the rest of home goes under keys of our own.
// Unlike Json, nlohmann::json finds a key without a search through those before it.
void addCensusPaths(nlohmann::json& record, const std::string& key, const std::vector<CensusPath>& paths,
                    bool wholeHome) {
    nlohmann::json& usual = record[key] = nlohmann::json::object();
    nlohmann::json& rest = wholeHome ? record["home_" + key] = nlohmann::json::object() : usual;
    for (const CensusPath& entry : paths)
        (inConfigOrCache(entry.path) ? usual : rest)[entry.path] = entry.words;
}

void addCensusBehaviour(nlohmann::json& record, const CensusBehaviour& behaviour) {
    const auto add = [&record](const char* key, const std::vector<CensusPath>& list) {
        nlohmann::json& object = record[key] = nlohmann::json::object();
        for (const CensusPath& entry : list)
            object[entry.path] = entry.words;
    };
    add("programs", behaviour.programs);
    add("read_by", behaviour.readBy);
    add("written_by", behaviour.writtenBy);
    add("looked_up_by", behaviour.lookedUpBy);
    if (behaviour.hosts)
        add("hosts", *behaviour.hosts);
}

} // namespace

std::string_view nameOf(CensusMode mode) {
    constexpr ByMode<std::string_view> names{{"readable", "refused", "policy"}};
    return names.of(mode);
}

std::optional<CensusMode> censusModeNamed(std::string_view name) {
    for (const CensusMode mode : censusModes)
        if (nameOf(mode) == name)
            return mode;
    return std::nullopt;
}

bool CensusPath::has(std::string_view word) const {
    return std::ranges::find(words, word) != words.end();
}

const CensusPath* findCensusPath(const std::vector<CensusPath>& sorted, std::string_view path) {
    const auto found = std::ranges::lower_bound(sorted, path, {}, &CensusPath::path);
    return found != sorted.end() && found->path == path ? &*found : nullptr;
}

bool CensusRecord::read(const CensusPath& entry) const {
    if (operations.empty() || !entry.has(censusSuccess))
        return entry.has(censusSuccess);
    const CensusPath* done = findCensusPath(operations, entry.path);
    return done != nullptr && (done->has("read") || done->has("list"));
}

bool comesBeforeInReport(const CensusRecord& record, const CensusRecord& other) {
    return std::tuple(record.tool != censusControl, std::string_view(record.tool), record.mode) <
           std::tuple(other.tool != censusControl, std::string_view(other.tool), other.mode);
}

std::string formatCensusReport(const CensusReport& report) {
    nlohmann::json records = nlohmann::json::array();
    std::vector<std::string> failed;
    std::vector<std::string> timedOut;
    for (const CensusRecord& record : report.records) {
        const std::string command = fmt::format("{}/{}", record.tool, nameOf(record.mode));
        if (!record.passed())
            failed.push_back(command);
        if (record.timedOut)
            timedOut.push_back(command);
        records.push_back({{"tool", record.tool},
                           {"mode", nameOf(record.mode)},
                           {"argv", record.argv},
                           {"exit", record.exit},
                           {"timed_out", record.timedOut},
                           {"diagnostic", record.diagnostic},
                           {"version", record.version}});
        addCensusPaths(records.back(), "paths", record.paths, record.wholeHome);
        addCensusPaths(records.back(), "operations", record.operations, record.wholeHome);
        if (!record.date.empty())
            records.back()["date"] = record.date;
        if (record.behaviour)
            addCensusBehaviour(records.back(), *record.behaviour);
        if (!record.specification.empty())
            records.back()["specification"] = record.specification;
        if (!record.arguments.empty())
            records.back()["arguments"] = record.arguments;
    }
    const nlohmann::json json{{"schema", censusSchema},
                              {"date", report.date},
                              {"host_kernel", report.kernel},
                              {"host_distribution", report.distribution},
                              {"expected_records", report.records.size() + report.pendingRecords},
                              {"completed_records", report.records.size()},
                              {"pending_records", report.pendingRecords},
                              {"failed_commands", failed},
                              {"timed_out_commands", timedOut},
                              {"partial", report.partial},
                              {"unavailable_tools", report.unavailableTools},
                              {"records", std::move(records)}};
    return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

bool looksLikeCensusReport(std::string_view text) {
    constexpr std::array keys{"\"schema\"", "\"records\"", "\"completed_records\""};
    return std::ranges::any_of(keys, [text](std::string_view key) {
        const std::size_t at = text.find(key);
        return at != std::string_view::npos && trimmed(text.substr(at + key.size())).starts_with(':');
    });
}

bool inConfigOrCache(std::string_view path) {
    return isWithin(path, "$HOME/.config") || isWithin(path, "$HOME/.cache");
}

std::string outcomeText(const std::vector<std::string>& outcomes) {
    std::string text;
    for (const std::string_view outcome : outcomes)
        text.append(text.empty() ? "" : ", ").append(outcome.substr(outcome.starts_with("-1 ") ? 3 : 0));
    return text;
}

void sortCensusPaths(std::vector<CensusPath>& paths) {
    if (!std::ranges::is_sorted(paths, {}, &CensusPath::path))
        std::ranges::stable_sort(paths, {}, &CensusPath::path);
    std::size_t kept = 0;
    for (CensusPath& entry : paths) {
        if (kept == 0 || paths[kept - 1].path != entry.path) {
            std::swap(paths[kept++], entry);
            continue;
        }
        for (std::string& word : entry.words)
            if (!paths[kept - 1].has(word))
                paths[kept - 1].words.push_back(std::move(word));
    }
    paths.resize(kept);
}

} // namespace grantscope
