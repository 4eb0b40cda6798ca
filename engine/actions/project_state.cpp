#include "engine/actions/project_state.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"
#include "engine/secrets/redaction.h"

#include <sys/stat.h>

namespace grantscope {

ProjectState::ProjectState(const Machine& machine, std::string_view workspace)
    : machine_(machine), workspace_(workspace),
      directory_(joinPath(machine.ownHome(XdgHome::State), projectSlug(workspace))) {}

void ProjectState::makeFolder(const std::string& folder) const {
    const std::string home = machine_.ownHome(XdgHome::State);
    createDirectories(parentPath(home));
    for (const std::string& each : {home, directory_, logFolder(), folder})
        if (::mkdir(each.c_str(), S_IRWXU) != 0 && (errno != EEXIST || ::chmod(each.c_str(), S_IRWXU) != 0))
            throwSystemError("cannot create " + each);
}

LastChoices ProjectState::lastChoices() const {
    try {
        const Json state = Json::parse(readFile(joinPath(directory_, "state.json"), 64 * mebibyte));
        if (state.at("version") != 1)
            return {};
        return {state.at("command"), watchNamed(state.at("watch").get<std::string>()).value(),
                state.at("read_only"), state.value("ask", false)};
    } catch (const std::exception&) {
        return {};
    }
}

void ProjectState::saveChoices(const LastChoices& choices) const {
    const Json state{{"version", 1},
                     {"command", withoutSecrets(machine_, choices.command)},
                     {"watch", nameOf(choices.watch)},
                     {"read_only", choices.readOnly},
                     {"ask", choices.ask}};
    OperatorFile::inOwnHome(machine_, joinPath(directory_, "state.json")).save(dumpJson(state, 1) + '\n');
}

std::vector<std::string> ProjectState::runIds() const {
    std::vector<std::string> ids;
    for (const DirectoryEntry& entry : listDirectory(logFolder()))
        if (entry.name.ends_with(".json") || entry.name.ends_with(".jsonl"))
            ids.push_back(entry.name.substr(0, entry.name.rfind('.')));
    return {ids.rbegin(), ids.rend()};
}

std::string ProjectState::runFile(const std::string& id) const {
    const std::string firstVersion = joinPath(logFolder(), id + ".json");
    return fileKind(firstVersion) == FileKind::Regular ? firstVersion : firstVersion + 'l';
}

void ProjectState::removeRun(const std::string& id) const {
    ::unlink(runFile(id).c_str());
}

RunRecord ProjectState::readRun(const std::string& file, AccessTally& tally) {
    return readRunLog(file, &tally);
}

std::vector<PastRun> ProjectState::pastRuns() const {
    std::vector<PastRun> runs;
    for (const std::string& id : runIds()) {
        try {
            const std::string file = runFile(id);
            runs.push_back({file, readRunLog(file, nullptr)});
        } catch (const Error&) {
            continue; // a damaged log must not hide the others
        }
    }
    return runs;
}

} // namespace grantscope
