#include "model/session.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/files/kept_specifications.h"
#include "model/common/text.h"

namespace grantscope {

void Session::addEntries(const std::vector<LayerEntry>& entries) {
    PolicyOptions next = options();
    for (const LayerEntry& entry : entries)
        if (std::ranges::find(options().entries, entry) == options().entries.end())
            next.entries.push_back(entry);
    change(describe({.added = entries}), std::move(next));
}

void Session::setPlatform(Platform platform) {
    PolicyOptions next = options();
    next.platform = platform;
    change(tr("show the verdicts for %1").arg(displayText(nameOf(platform))), std::move(next));
}

void Session::setWall(WallChoice wall, bool keeps) {
    PolicyOptions next = options();
    next.wall = wall;
    change(wall == WallChoice::Landlock ? tr("use the Landlock wall") : tr("use namespaces"),
           std::move(next));
    try {
        if (keeps)
            keepWall(realMachine(), wall);
    } catch (const Error& error) {
        emit problem(displayLines(error.what()));
    }
}

WallChoice Session::wall() const {
    return options().wall.value_or(policy() ? policy()->inputs().wall : WallChoice::Namespaces);
}

void Session::setRestricted(const std::string& file, bool restricted) {
    PolicyOptions next = options();
    std::erase(next.restrictFiles, file);
    if (restricted)
        next.restrictFiles.push_back(file);
    change((restricted ? tr("restrict by %1") : tr("lift %1")).arg(displayPath(machine(), file)),
           std::move(next));
}

void Session::setPresetEnabled(const std::string& nameOrFile, bool enabled) {
    PolicyOptions next = options();
    if (!next.presets) {
        next.presets.emplace();
        for (const Preset& preset : policy() ? policy()->inputs().presets : builtInPresets())
            next.presets->push_back(preset.file.empty() ? preset.name : preset.file);
    }
    std::erase(*next.presets, nameOrFile);
    if (enabled)
        next.presets->push_back(nameOrFile);
    if (policy() && std::ranges::is_permutation(presetReferences(*next.presets, machine().currentDirectory()),
                                                savedPresets()))
        next.presets.reset(); // switched back, so the files choose again
    change((enabled ? tr("switch on %1") : tr("switch off %1")).arg(displayText(nameOrFile)),
           std::move(next));
}

std::vector<std::string> Session::specifications() const {
    return specificationsInUse(policy() ? policy()->inputs() : PolicyInputs{.machine = machine()},
                               options().toolchainSpecs);
}

void Session::setSpecificationLoaded(const std::string& file, bool loaded) {
    const auto isIt = [this, real = realPath(file)](const std::string& other) {
        return realPath(machine().locate(other)) == real;
    };
    if (std::ranges::any_of(specifications(), isIt) == loaded)
        return reload();
    const QString description = (loaded ? tr("load %1") : tr("unload %1")).arg(displayPath(machine(), file));
    PolicyOptions next = options();
    std::erase_if(next.toolchainSpecs, isIt);
    if (loaded)
        next.toolchainSpecs.push_back(file);
    change(description, std::move(next));
    if (loaded || !policy())
        return;
    for (const Layer& layer : policy()->inputs().layers) {
        if (std::ranges::none_of(keptSpecifications(machine(), layer), isIt))
            continue;
        if (canRemoveFrom(layer.source))
            save(description, layer.source, {.removedSpecs = {file}});
        else
            emit problem(tr("%1 computes its specifications; take this one out there.")
                             .arg(displayPath(machine(), layer.source)));
    }
}

void Session::setWorkspace(const std::string& directory) {
    PolicyOptions next = options();
    next.workspace = directory;
    change(tr("choose the workspace"), std::move(next));
}

void Session::setPolicyFile(const std::optional<std::string>& file) {
    PolicyOptions next = options();
    next.policyFile = file;
    next.presets.reset(); // so that the file's own choice shows
    change(file ? tr("open %1").arg(displayPath(machine(), *file)) : tr("close the policy file"),
           std::move(next));
}

} // namespace grantscope
