#include "engine/actions/record/run_log.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <fmt/chrono.h>
#include <fstream>

namespace grantscope {
namespace {

constexpr std::size_t runLogLimit = 64 * mebibyte;
constexpr std::array prominences{Prominence::Refused, Prominence::Quiet, Prominence::Admitted};

std::int64_t microsecondsOf(std::chrono::system_clock::time_point time) {
    return std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch()).count();
}

// Enumerations are stored by name, so that their order is free to change.
template <typename Enum>
Enum storedValue(const Json& name, Enum last) {
    for (int value = 0; value <= static_cast<int>(last); ++value)
        if (name.get<std::string>() == nameOf(static_cast<Enum>(value)))
            return static_cast<Enum>(value);
    throw Error("unknown word " + name.dump());
}

Json tallyRowToJson(const TallyRow& row) {
    return {{"program", row.programs.load()->front()},
            {"programs", *row.programs.load()},
            {"started_by", *row.startedBy},
            {"time_us", microsecondsOf(row.time)},
            {"operation", nameOf(row.operation)},
            {"path", row.path},
            {"access", row.access == Access::Entry ? "entry" : nameOf(row.access)},
            {"outcome", nameOf(row.outcome)},
            {"reason", nameOf(row.reason)},
            {"quiet", row.prominence == Prominence::Quiet},
            {"from_output", row.fromOutput},
            {"count", row.count.load()}};
}

// Older logs lack a row's time, chain and other programs.
void addStoredRow(const Json& row, std::int64_t runStart, AccessTally& tally, RunRecord* listsHosts) {
    AccessEvent event{.program = row.at("program"),
                      .operation = storedValue(row.at("operation"), Operation::Connect),
                      .access = row.at("access") == "entry" ? Access::Entry
                                                            : storedValue(row.at("access"), Access::Write),
                      .path = row.at("path"),
                      .outcome = storedValue(row.at("outcome"), Outcome::Admitted),
                      .narrowed = row.at("quiet"),
                      .reason = storedValue(row.at("reason"), Reason::Offline)};
    if (!event.path.starts_with('/'))
        event.endpoint = Endpoint::parse(std::exchange(event.path, {}));
    event.time =
        std::chrono::system_clock::time_point(std::chrono::microseconds(row.value("time_us", runStart)));
    event.startedBy = row.value("started_by", ProgramNames());
    event.fromOutput = row.value("from_output", false);
    tally.add(event, row.at("count"));
    if (listsHosts != nullptr)
        listsHosts->noteHost(event, row.at("count"));
    for (const std::string& program : row.value("programs", ProgramNames())) {
        event.program = program;
        tally.add(event, 0);
    }
}

// Version 1 is one object, in a file whose name ends in `.json`.
Json parseRunLog(const std::string& file, bool whole) {
    if (file.ends_with(".json"))
        return Json::parse(readFile(file, runLogLimit));
    if (std::string line; !whole && std::getline(std::ifstream(file), line))
        return Json::parse(line);
    const std::string text = readFile(file, runLogLimit);
    const std::size_t lineEnd = std::min(text.find('\n'), text.size());
    Json run = Json::parse(text.substr(0, lineEnd));
    run.update(Json::parse(text.substr(lineEnd)));
    return run;
}

} // namespace

void RunRecord::noteHost(const AccessEvent& event, std::uint64_t times) {
    if (!event.endpoint)
        return;
    const HostUse use{event.endpoint->host, event.endpoint->port, event.outcome == Outcome::Admitted, times};
    const auto known = std::ranges::find_if(hosts, [&use](const HostUse& each) {
        return each.port == use.port && each.admitted == use.admitted && each.host == use.host;
    });
    if (known != hosts.end())
        known->count += times;
    else if (hosts.size() < keptHosts)
        hosts.push_back(use);
}

std::string formatRunLog(const RunRecord& record, const AccessTally& tally) {
    const Json summary{{"version", 2},
                       {"title", record.title},
                       {"started_us", microsecondsOf(record.started)},
                       {"watch", nameOf(record.watch)},
                       {"end", nameOf(record.result.end)},
                       {"code", record.result.code},
                       {"message", record.result.message},
                       {"fallback", record.result.usedFallback},
                       {"hints", record.result.hints},
                       {"notices", record.notices},
                       {"digest", record.digest},
                       {"files_recorded", record.filesRecorded},
                       {"changes", record.changeCount},
                       {"not_kept", record.notKept}};
    Json rows = Json::array();
    Json omitted = Json::array();
    for (const Prominence prominence : prominences) {
        std::uint64_t left = tally.total(prominence);
        for (const TallyRow& row : tally.rows()) {
            if (row.prominence != prominence || rows.size() == RunRecord::keptRows)
                continue;
            rows.push_back(tallyRowToJson(row));
            left -= row.count;
        }
        omitted.push_back(left);
    }
    Json hosts = Json::array();
    for (const HostUse& use : record.hosts)
        hosts.push_back(
            {{"host", use.host}, {"port", use.port}, {"admitted", use.admitted}, {"count", use.count}});
    const Json rest{{"output", record.output},
                    {"hosts", std::move(hosts)},
                    {"rows", std::move(rows)},
                    {"omitted", std::move(omitted)}};
    return dumpJson(summary, -1) + '\n' + dumpJson(rest, -1) + '\n';
}

RunRecord readRunLog(const std::string& file, AccessTally* tally) {
    using Texts = std::vector<std::string>;
    try {
        const Json run = parseRunLog(file, tally != nullptr);
        if (run.at("version") != 1 && run.at("version") != 2)
            throw Error("unknown version " + run.at("version").dump());
        const std::int64_t started = run.at("started_us");
        const std::string name = baseName(file);
        RunRecord record{.title = run.at("title"),
                         .started = std::chrono::system_clock::time_point(std::chrono::microseconds(started)),
                         .watch = storedValue(run.at("watch"), Watch::Off),
                         .result = {.end = storedValue(run.at("end"), RunResult::End::SetupFailed),
                                    .code = run.at("code"),
                                    .message = run.at("message"),
                                    .usedFallback = run.at("fallback"),
                                    .hints = run.value("hints", Texts())},
                         .notices = run.at("notices").get<Texts>(),
                         .id = name.substr(0, name.rfind('.')),
                         .digest = run.value("digest", ""),
                         .filesRecorded = run.value("files_recorded", false),
                         .changeCount = run.value("changes", std::size_t{0}),
                         .notKept = run.value("not_kept", Texts())};
        if (tally == nullptr)
            return record;
        record.output = run.at("output");
        for (const Json& use : run.value("hosts", Json::array()))
            record.hosts.push_back({use.at("host"), use.at("port"), use.at("admitted"), use.at("count")});
        for (const Json& row : run.at("rows"))
            addStoredRow(row, started, *tally, run.contains("hosts") ? nullptr : &record);
        for (std::size_t i = 0; i < prominences.size(); ++i)
            tally->addWithoutRow(prominences[i], run.at("omitted").at(i));
        return record;
    } catch (const std::exception& error) {
        throw Error(file + ": not a readable run log: " + jsonErrorCause(error));
    }
}

} // namespace grantscope
