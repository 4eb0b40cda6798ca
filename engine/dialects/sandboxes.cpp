#include "engine/dialects/sandboxes.h"

#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/dialects/reading/container_channel.h"
#include "engine/dialects/reading/setting.h"
#include "engine/policy/files/entry_kinds.h"

#include <algorithm>

namespace grantscope {
namespace {

std::optional<Setting> asJsonSettings(std::string_view path, std::string_view text) {
    try {
        return parseJsonSettings(text, std::string(path));
    } catch (const InputError&) {
        return std::nullopt;
    }
}

bool isOwnPolicy(const Setting& json) {
    return json.member("process_sandbox") != nullptr || json.member("presets") != nullptr ||
           std::ranges::any_of(entryKinds(), [&json](const EntryKind& kind) {
               return decidesPaths(kind.list) && json.member(kind.key) != nullptr;
           });
}

} // namespace

ForeignPolicyPtr loadSandbox(const Machine& machine, const SandboxOptions& options) {
    Reading reading(machine, options);
    if (!reading.dialect.takesOverrides && (options.profile || !options.overrides.empty()))
        throw Error(std::string(reading.dialect.title) + " takes no profile or settings on its command line");
    Channels channels = reading.dialect.read(reading);
    if (reading.dialect.flagWaysOut != nullptr)
        reading.dialect.flagWaysOut(reading, channels.front()->confinement());
    addContainerChannel(reading, channels);
    return std::make_shared<const ForeignPolicy>(std::move(reading), std::move(channels));
}

std::vector<std::string> settingsFilesOf(const Machine& machine, const SandboxOptions& options) {
    const Reading reading(machine, options);
    const auto files = reading.dialect.files;
    std::vector<std::string> paths;
    for (const SettingsFile& file :
         files != nullptr ? files(reading) : std::vector<SettingsFile>{{reading.userFile({})}})
        if (fileKind(file.path) != FileKind::Absent)
            paths.push_back(file.path);
    return paths;
}

std::vector<const Dialect*> sandboxesSetUp(const Machine& machine, const SandboxOptions& options) {
    std::vector<const Dialect*> found;
    for (const Dialect& dialect : dialects()) {
        SandboxOptions own = options;
        own.name = dialect.name;
        if (dialect.files != nullptr &&
            (!settingsFilesOf(machine, own).empty() || findProgram(machine, dialect.program)))
            found.push_back(&dialect);
    }
    return found;
}

const Dialect* dialectOfFile(std::string_view path, std::string_view text) {
    for (const Dialect& dialect : dialects())
        if (dialect.recognisesName != nullptr && dialect.recognisesName(path))
            return &dialect;
    const std::optional<Setting> json = asJsonSettings(path, text);
    if (json && isOwnPolicy(*json))
        return nullptr;
    for (const Dialect& dialect : dialects())
        if (dialect.recognisesText != nullptr && dialect.recognisesText(path, text, json ? &*json : nullptr))
            return &dialect;
    return nullptr;
}

} // namespace grantscope
