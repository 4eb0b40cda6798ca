#include "engine/policy/files/machine_restriction.h"

#include "engine/base/error.h"
#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

/// By convention, the home of an account that has none.
constexpr const char* homeOfNobody = "/nonexistent";

// False only if nothing has the name. A link that leads nowhere was meant to lead to something.
bool isThereAs(FileKind wanted, const std::string& path) {
    if (fileKind(path) == FileKind::Absent)
        return false;
    const FileKind kind = targetKind(path);
    if (kind == FileKind::Unknown)
        throwSystemError(path + ": it cannot be examined");
    if (kind == FileKind::Absent)
        throw Error(
            fmt::format("{}: it is a link to {}, which leads nowhere", path, linkTarget(path).value_or("")));
    if (kind != wanted)
        throw Error(path + (wanted == FileKind::Directory ? ": it is not a directory"
                                                          : ": it is not a regular file"));
    return true;
}

// Harn's format ignores the keys that it does not know, so a limit could be lost in silence.
Layer readOwnFormat(const std::string& file) {
    const std::string text = readFile(file, policySizeLimit);
    JsonSource source(text, file);
    if (const JsonNode* wrapper = source.root().member("process_sandbox"))
        source.report(*wrapper,
                      "a Harn policy cannot be the machine's restrict file; move its lists to the top level");
    source.throwProblems();
    return parseLayer(text, file);
}

// A bare name is never looked up in the config home, which is the operator's to fill.
Preset loadAdministratorsPreset(const Machine& account, const std::string& name, const std::string& file) {
    const bool isFile = name.find('/') != std::string::npos || name.ends_with(".json");
    if (!isFile && std::ranges::count(builtInPresets(), name, &Preset::name) == 0)
        throw Error(fmt::format(R"({}: presets: "{}" is not built in; name a preset of your own by its file)",
                                file, name));
    return loadPreset(account, name, parentPath(file));
}

// HOME is the operator's to set, so `~` is the account's home. A denial holds under both.
void fixHomeIn(Layer& layer, const Machine& account, const Machine& machine) {
    if (account.home() == machine.home())
        return;
    std::vector<LayerEntry> entries;
    for (LayerEntry entry : layer.entries) {
        if (!entry.path.starts_with('/') && !fromWorkspace(entry.path)) {
            if (entry.list == RootList::Deny)
                entries.push_back(entry);
            entry.path = account.expand(entry.path, "/");
        }
        entries.push_back(std::move(entry));
    }
    layer.entries = std::move(entries);
}

std::optional<Restriction> readMachineRestriction(const Machine& machine) {
    const std::string& file = machine.fixedPlaces().restrictFile;
    if (!isThereAs(FileKind::Directory, parentPath(file)) || !isThereAs(FileKind::Regular, file))
        return std::nullopt;
    const Machine account({{"HOME", machine.accountHome().value_or(homeOfNobody)}}, "/");
    Restriction restriction{.layer = readOwnFormat(file), .fixedHome = account.home()};
    fixHomeIn(restriction.layer, account, machine);
    for (const std::string& name : restriction.layer.presets.value_or(std::vector<std::string>()))
        restriction.presets.push_back(loadAdministratorsPreset(account, name, file));
    return restriction;
}

} // namespace

void bindToMachine(PolicyInputs& inputs) {
    std::optional<Restriction> restriction;
    try {
        restriction = readMachineRestriction(inputs.machine);
    } catch (const Error& error) {
        throw Error(fmt::format(
            "{}\n{} binds every run on this machine, so nothing runs until its administrator mends it",
            trimmed(error.what()), inputs.machine.fixedPlaces().restrictFile));
    }
    std::erase_if(inputs.restrictions, [](const Restriction& each) { return each.bindsMachine(); });
    if (restriction)
        inputs.restrictions.insert(inputs.restrictions.begin(), std::move(*restriction));
}

const Restriction* machineRestrictionOf(const PolicyInputs& inputs) {
    const auto found = std::ranges::find_if(inputs.restrictions, &Restriction::bindsMachine);
    return found != inputs.restrictions.end() ? &*found : nullptr;
}

} // namespace grantscope
