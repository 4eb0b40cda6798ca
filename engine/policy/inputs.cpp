#include "engine/policy/inputs.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_wall.h"
#include "engine/policy/files/machine_restriction.h"
#include "engine/policy/rules/project_denials.h"

#include <algorithm>

namespace grantscope {
namespace {

std::string locateWorkspace(const Machine& machine, const PolicyOptions& options) {
    if (!options.workspace)
        return realPath(machine.currentDirectory());
    if (options.workspace->empty())
        throw Error("the workspace cannot be an empty path");
    const std::string path = machine.locate(*options.workspace);
    const FileKind kind = targetKind(path);
    if (kind == FileKind::Unknown)
        throwSystemError("cannot examine the workspace " + path);
    if (kind != FileKind::Directory)
        throw Error("the workspace " + path +
                    (kind == FileKind::Absent ? " does not exist" : " is not a directory"));
    return realPath(path);
}

std::vector<Layer> readConfigHomeLayers(const Machine& machine, const std::string& workspace,
                                        Platform platform) {
    const std::string computed = computedPolicyFile(machine);
    std::vector<Layer> layers;
    for (const std::string& file :
         {globalPolicyFile(machine), computed, projectPolicyFile(machine, workspace)})
        if (fileKind(file) != FileKind::Absent)
            layers.push_back(file == computed ? computeLayer(file, machine, workspace, platform)
                                              : readLayer(file));
    return layers;
}

// A named policy replaces what the operator granted, but never lifts what the operator denied.
void addOwnDenials(PolicyInputs& inputs) {
    const std::string named = realPath(inputs.layers.front().source);
    for (const Layer& own : readConfigHomeLayers(inputs.machine, inputs.workspace, inputs.platform)) {
        Layer denials{.source = own.source};
        for (const LayerEntry& entry : own.allEntries())
            if (entry.kind().effect == EntryKind::Effect::Closes)
                denials.add(entry);
        if (!denials.allEntries().empty() && realPath(own.source) != named)
            inputs.layers.push_back(std::move(denials));
    }
}

Layer layerOfFlags(const PolicyOptions& options) {
    std::ranges::for_each(options.entries, &LayerEntry::requireWellSpelt);
    Layer layer{.source = options.entrySource, .presets = options.presets};
    for (const LayerEntry& entry : options.entries)
        layer.add(entry);
    return layer;
}

// The presets that the layer names, with relative files beside the layer's own.
std::vector<Preset> loadLayerPresets(const Machine& machine, const Layer& layer) {
    const bool inFile = layer.source.starts_with('/');
    std::vector<Preset> presets;
    for (const std::string& name : layer.presets.value_or(std::vector<std::string>())) {
        try {
            Preset preset =
                loadPreset(machine, name, inFile ? parentPath(layer.source) : machine.currentDirectory());
            const auto same = [&](const Preset& p) { return p.isSameAs(preset); };
            if (std::ranges::none_of(presets, same))
                presets.push_back(std::move(preset));
        } catch (const Error& error) {
            throw Error(inFile ? layer.source + ": presets: " + error.what() : error.what());
        }
    }
    return presets;
}

// A role of Harn's that may not write is as a restrict file with no write root, and has no temporary
// directory.
void restrictReadOnlyRoles(PolicyInputs& inputs) {
    std::vector<Restriction> limits;
    for (const Layer* layer : inputs.everyLayer())
        if (layer->role.readOnly)
            limits.push_back({{.source = layer->source, .hasWriteRoots = true}});
    if (!limits.empty())
        std::erase_if(inputs.presets, [](const Preset& preset) { return preset.computes("private-temp"); });
    std::ranges::move(limits, std::back_inserter(inputs.restrictions));
}

} // namespace

std::string ToolchainRoot::alias() const {
    return normalPath(joinPath("/toolchain", mount));
}

std::vector<const Layer*> PolicyInputs::everyLayer() const {
    std::vector<const Layer*> every;
    every.reserve(layers.size() + restrictions.size());
    for (const Layer& layer : layers)
        every.push_back(&layer);
    for (const Restriction& restriction : restrictions)
        every.push_back(&restriction.layer);
    return every;
}

PolicyInputs loadPolicyInputs(const Machine& machine, const PolicyOptions& options) {
    PolicyInputs inputs{.machine = machine,
                        .platform = options.platform,
                        .workspace = locateWorkspace(machine, options),
                        .presets = builtInPresets(),
                        .wall = options.wall ? *options.wall : keptWall(machine)};
    if (!options.policyFileAlone)
        bindToMachine(inputs);
    if (!options.policyFile)
        inputs.layers = readConfigHomeLayers(machine, inputs.workspace, options.platform);
    else if (const std::string file = machine.locate(*options.policyFile); isComputedPolicy(file))
        inputs.layers.push_back(computeLayer(file, machine, inputs.workspace, options.platform));
    else
        inputs.layers.push_back(readLayer(file));
    if (options.policyFile && !options.policyFileAlone)
        addOwnDenials(inputs);
    inputs.layers.push_back(layerOfFlags(options));
    if (!options.policyFileAlone)
        inputs.otherProjects = denialsOfOtherProjects(inputs);

    for (const Layer& layer : inputs.layers)
        if (layer.presets)
            inputs.presets = loadLayerPresets(machine, layer);
    for (const std::string& file : options.restrictFiles) {
        Layer layer = readLayer(machine.locate(file));
        std::vector<Preset> presets = loadLayerPresets(machine, layer);
        inputs.restrictions.push_back({std::move(layer), std::move(presets)});
    }
    restrictReadOnlyRoles(inputs);
    return inputs;
}

std::string globalPolicyFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "policy.json");
}

std::string projectPolicyFile(const Machine& machine, std::string_view workspace) {
    return joinPath(machine.ownHome(XdgHome::Config), "projects/" + projectSlug(workspace) + ".json");
}

} // namespace grantscope
