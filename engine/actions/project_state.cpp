#include "engine/actions/project_state.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"

#include <fmt/chrono.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

constexpr std::size_t stateFileLimit = 64 * mebibyte;
constexpr std::array prominences{Prominence::Refused, Prominence::Quiet, Prominence::Admitted};

// Enumerations are stored by name, so that their order is free to change.
template <typename Enum>
Enum storedValue(const Json& name, Enum last) {
    for (int value = 0; value <= static_cast<int>(last); ++value)
        if (name.get<std::string>() == nameOf(static_cast<Enum>(value)))
            return static_cast<Enum>(value);
    throw Error("unknown word " + name.dump());
}

Json readStateFile(const std::string& file) {
    Json content = Json::parse(readFile(file, stateFileLimit));
    if (content.at("version") != 1)
        throw Error("unknown version " + content.at("version").dump());
    return content;
}

Json tallyRowToJson(const TallyRow& row) {
    return {{"program", row.programs.load()->front()},
            {"programs", *row.programs.load()},
            {"started_by", *row.startedBy},
            {"time_us",
             std::chrono::duration_cast<std::chrono::microseconds>(row.time.time_since_epoch()).count()},
            {"operation", nameOf(row.operation)},
            {"path", row.path},
            {"access", row.access == Access::Entry ? "entry" : nameOf(row.access)},
            {"outcome", nameOf(row.outcome)},
            {"reason", nameOf(row.reason)},
            {"quiet", row.prominence == Prominence::Quiet},
            {"count", row.count.load()}};
}

// Older logs lack a row's time, chain and other programs.
void addStoredRow(const Json& row, std::int64_t runStart, AccessTally& tally) {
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
    tally.add(event, row.at("count"));
    for (const std::string& program : row.value("programs", ProgramNames())) {
        event.program = program;
        tally.add(event, 0);
    }
}

} // namespace

ProjectState::ProjectState(const Machine& machine, std::string_view workspace)
    : machine_(machine), directory_(joinPath(machine.ownHome(XdgHome::State), projectSlug(workspace))) {}

void ProjectState::save(const std::string& name, const Json& content) const {
    OperatorFile::inOwnHome(machine_, joinPath(directory_, name)).save(dumpJson(content, 1) + '\n');
}

LastChoices ProjectState::lastChoices() const {
    try {
        const Json state = readStateFile(joinPath(directory_, "state.json"));
        return {state.at("command"), storedValue(state.at("watch"), Watch::Off), state.at("read_only"),
                state.value("ask", false)};
    } catch (const std::exception&) {
        return {};
    }
}

void ProjectState::saveChoices(const LastChoices& choices) const {
    save("state.json", {{"version", 1},
                        {"command", choices.command},
                        {"watch", nameOf(choices.watch)},
                        {"read_only", choices.readOnly},
                        {"ask", choices.ask}});
}

std::vector<std::string> ProjectState::runFiles() const {
    std::vector<std::string> files;
    for (const DirectoryEntry& entry : listDirectory(joinPath(directory_, "runs")))
        if (entry.name.ends_with(".json"))
            files.insert(files.begin(), joinPath(joinPath(directory_, "runs"), entry.name));
    return files;
}

void ProjectState::saveRun(const RunRecord& record, const AccessTally& tally) const {
    Json rows = Json::array();
    Json omitted = Json::array();
    for (const Prominence prominence : prominences) {
        std::uint64_t left = tally.total(prominence);
        for (const TallyRow& row : tally.rows()) {
            if (row.prominence != prominence || rows.size() == keptRows)
                continue;
            rows.push_back(tallyRowToJson(row));
            left -= row.count;
        }
        omitted.push_back(left);
    }
    const auto started =
        std::chrono::duration_cast<std::chrono::microseconds>(record.started.time_since_epoch()).count();
    save(fmt::format("runs/{:%Y%m%dT%H%M%S}.{:06}.json", fmt::gmtime(std::time_t{started / 1'000'000}),
                     started % 1'000'000),
         {{"version", 1},
          {"title", record.title},
          {"started_us", started},
          {"watch", nameOf(record.watch)},
          {"end", nameOf(record.result.end)},
          {"code", record.result.code},
          {"message", record.result.message},
          {"fallback", record.result.usedFallback},
          {"hints", record.result.hints},
          {"notices", record.notices},
          {"output", record.output.substr(record.output.size() - std::min(record.output.size(), keptOutput))},
          {"rows", rows},
          {"omitted", omitted}});

    const std::vector<std::string> files = runFiles();
    for (std::size_t i = keptRuns; i < files.size(); ++i)
        ::unlink(files[i].c_str());
}

RunRecord ProjectState::readRun(const std::string& file, AccessTally& tally) {
    try {
        const Json run = readStateFile(file);
        for (const Json& row : run.at("rows"))
            addStoredRow(row, run.at("started_us"), tally);
        for (std::size_t i = 0; i < prominences.size(); ++i)
            tally.addWithoutRow(prominences[i], run.at("omitted").at(i));
        const std::chrono::microseconds started(run.at("started_us").get<std::int64_t>());
        return {run.at("title"),
                std::chrono::system_clock::time_point(started),
                storedValue(run.at("watch"), Watch::Off),
                {storedValue(run.at("end"), RunResult::End::SetupFailed), run.at("code"), run.at("message"),
                 run.at("fallback"), run.value("hints", std::vector<std::string>())},
                run.at("notices").get<std::vector<std::string>>(),
                run.at("output")};
    } catch (const std::exception& error) {
        throw Error(file + ": not a readable run log: " + jsonErrorCause(error));
    }
}

std::vector<PastRun> ProjectState::pastRuns() const {
    std::vector<PastRun> runs;
    for (const std::string& file : runFiles()) {
        try {
            AccessTally ignored(0);
            runs.push_back({file, readRun(file, ignored)});
            runs.back().record.output = {};
        } catch (const Error&) {
            continue; // a damaged log must not hide the others
        }
    }
    return runs;
}

} // namespace grantscope
