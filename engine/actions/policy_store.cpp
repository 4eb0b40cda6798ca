#include "engine/actions/policy_store.h"

#include "engine/base/json.h"
#include "engine/base/json_edit.h"
#include "engine/base/paths.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_wall.h"
#include "engine/policy/files/team_policy.h"
#include "engine/policy/hosts/host_pattern.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view newPolicyText = "{\n  \"version\": 1\n}\n";

std::string entryText(const LayerEntry& entry) {
    std::string path = dumpJson(entry.path);
    if (Json::parse(path) != entry.path)
        throw Error(entry.path +
                    " is not UTF-8, so a policy file cannot name it; use its directory or a flag");
    return entry.note.empty() ? path
                              : fmt::format(R"({{"{}": {}, "note": {}}})",
                                            entry.namesPath() ? "path" : "name", path, dumpJson(entry.note));
}

// Applies one edit to the text of a policy file, and notes what really changed.
class PolicyTextEditor {
public:
    PolicyTextEditor(const Policy& policy, const std::string& file, const std::string& text)
        : machine_(policy.machine()), workspace_(policy.inputs().workspace), layer_(parseLayer(text, file)),
          editor_(text, file), isShared_(!layer_.harn && file != projectPolicyFile(machine_, workspace_)) {}

    PolicyEdit apply(const PolicyEdit& edit) {
        changeEntries(edit);
        if (edit.presets)
            choosePresets(edit.presets->after);
        changeSpecifications(edit);
        return done_;
    }

    const std::string& text() const { return editor_.text(); }

private:
    using Identity = std::pair<RootList, std::string>;

    JsonKeys keysOf(std::string_view list) const {
        return layer_.harn ? JsonKeys{"process_sandbox", std::string(list)} : JsonKeys{std::string(list)};
    }

    Identity identify(const LayerEntry& entry) const {
        if (entry.namesHost())
            return {entry.list, HostPattern::parse(entry.path).text()};
        if (!entry.namesPath())
            return {entry.list, entry.path};
        const std::optional<std::string> relative = fromWorkspace(entry.path);
        const std::string path =
            withoutParentSteps(machine_.expand(relative.value_or(entry.path), workspace_));
        // In a file for several projects, `.env` and `~/shop/.env` are two rules, even if here they name one
        // file.
        return {entry.list, isShared_ && relative ? '.' + path : path};
    }

    LayerEntry asStored(LayerEntry entry) const {
        entry.requireWellSpelt();
        entry.note = withoutSecrets(machine_, entry.note);
        if (!layer_.harn)
            return entry;
        if (!decidesPaths(entry.list))
            throw Error(
                fmt::format("{} is a Harn policy, which has no \"{}\"", layer_.source, keyOf(entry.list)));
        return {entry.list, identify(entry).second}; // Harn takes absolute paths and no notes
    }

    void changeEntries(const PolicyEdit& edit) {
        const std::vector<LayerEntry> held = layer_.allEntries();
        std::map<Identity, std::string> notes; // of the entries that stay
        for (const LayerEntry& entry : held)
            notes.emplace(identify(entry), entry.note);
        for (const LayerEntry& entry : edit.removed)
            notes.erase(identify(entry));
        std::set<Identity> arriving;
        for (const LayerEntry& given : edit.added) {
            LayerEntry entry = asStored(given);
            const Identity identity = identify(entry);
            if (const auto same = notes.find(identity);
                same != notes.end() && (entry.note.empty() || entry.note == same->second))
                continue;
            notes.erase(identity);
            if (arriving.insert(identity).second)
                done_.added.push_back(std::move(entry));
        }
        for (const EntryKind& kind : entryKinds()) {
            std::vector<bool> leaves;
            for (const LayerEntry& entry : held)
                if (entry.list == kind.list && leaves.emplace_back(!notes.contains(identify(entry))))
                    done_.removed.push_back(entry);
            std::vector<std::string> items;
            for (const LayerEntry& entry : done_.added)
                if (entry.list == kind.list)
                    items.push_back(entryText(entry));
            changeList(kind.key, leaves, items);
        }
    }

    // Names that stay keep their places and comments.
    void choosePresets(const PresetChoice& chosen) {
        const JsonSource source(text(), layer_.source);
        const JsonNode* listed =
            (layer_.harn ? *source.root().member("process_sandbox") : source.root()).member("presets");
        const bool chooses = listed != nullptr && listed->type == JsonNode::Type::Array;
        const PresetChange change{chooses ? layer_.presets : std::nullopt, chosen};
        if (change.before == change.after)
            return;
        done_.presets = change;
        if (!chosen)
            return editor_.removeKey(keysOf("presets"));
        const std::vector<std::string> before = change.before.value_or(std::vector<std::string>());
        std::vector<bool> leaves;
        leaves.reserve(before.size());
        for (const std::string& name : before)
            leaves.push_back(std::ranges::count(*chosen, name) == 0);
        std::vector<std::string> items;
        for (const std::string& name : *chosen)
            if (std::ranges::count(before, name) == 0)
                items.push_back(entryText({.path = name}));
        editor_.append(keysOf("presets"), {}); // an empty list is a choice too
        changeList("presets", leaves, items);
    }

    void changeSpecifications(const PolicyEdit& edit) {
        if (layer_.harn && !edit.addedSpecs.empty())
            throw Error(layer_.source + " is a Harn policy, which cannot name a toolchain specification");
        const auto locate = [this](const std::string& spec) {
            return realPath(machine_.expand(spec, parentPath(layer_.source)));
        };
        std::set<std::string> unwanted;
        for (const std::string& spec : edit.removedSpecs)
            unwanted.insert(locate(spec));
        std::vector<bool> leaves;
        std::set<std::string> kept;
        for (const std::string& spec : layer_.toolchainSpecs)
            if (leaves.emplace_back(unwanted.contains(locate(spec))))
                done_.removedSpecs.push_back(spec);
            else
                kept.insert(locate(spec));
        std::vector<std::string> items;
        for (const std::string& spec : edit.addedSpecs)
            if (kept.insert(locate(spec)).second) {
                items.push_back(entryText({.path = spec}));
                done_.addedSpecs.push_back(spec);
            }
        changeList("toolchain_specs", leaves, items);
    }

    // `leaves` has a flag for each item that the list holds now.
    void changeList(std::string_view list, const std::vector<bool>& leaves,
                    const std::vector<std::string>& arriving) {
        if (std::ranges::count(leaves, true) > 0)
            editor_.removeItems(keysOf(list), [&leaves](std::size_t index, const JsonNode& /*item*/) {
                return leaves.at(index);
            });
        if (!arriving.empty())
            editor_.append(keysOf(list), arriving);
    }

    const Machine& machine_;
    const std::string& workspace_;
    const Layer layer_;
    JsonEditor editor_;
    const bool isShared_;
    PolicyEdit done_;
};

} // namespace

bool PolicyEdit::empty() const {
    return removed.empty() && added.empty() && !presets && removedSpecs.empty() && addedSpecs.empty();
}

PolicyEdit PolicyEdit::inverse() const {
    return {added, removed,
            presets ? std::optional(PresetChange{presets->after, presets->before}) : std::nullopt, addedSpecs,
            removedSpecs};
}

PolicyStore::PolicyStore(PolicyPtr policy, std::string file)
    : policy_(std::move(policy)), file_(std::move(file)) {}

PolicyEdit PolicyStore::apply(const PolicyEdit& edit) const {
    const bool onlyRemoves = edit.added.empty() && edit.addedSpecs.empty() && !edit.presets;
    if (onlyRemoves && fileKind(file_) == FileKind::Absent)
        return {};
    PolicyEdit done;
    const auto applyTo = [&](const FileText& present) {
        PolicyTextEditor editor(*policy_, file_, present.value_or(std::string(newPolicyText)));
        done = editor.apply(edit);
        return done.empty() ? present : editor.text();
    };
    editFile(policy_->machine(), {*policy_, file_},
             {applyTo, [this](const std::string& text) { parseLayer(text, file_); }});
    return done;
}

SettingsChange PolicyStore::preview(const PolicyEdit& edit) const {
    SettingsChange change = beginSettingsChange(file_);
    PolicyTextEditor editor(*policy_, file_, change.before.value_or(std::string(newPolicyText)));
    editor.apply(edit);
    change.after = editor.text();
    return change;
}

std::string grantFile(const Policy& policy, const PolicyOptions& options, GrantScope scope) {
    const Machine& machine = policy.machine();
    if (options.policyFile && isComputedPolicy(*options.policyFile))
        throw Error(*options.policyFile + " is a program, so grants cannot be saved in it");
    if (options.policyFile)
        return machine.locate(*options.policyFile);
    if (scope == GrantScope::Global)
        return globalPolicyFile(machine);
    if (!policy.workspace())
        throw Error("there is no project to save it for: " + policy.workspaceRefusal());
    return projectPolicyFile(machine, *policy.workspace());
}

SavedEdit saveTeamPolicy(const Policy& policy, const std::vector<std::string>& specifications,
                         const std::string& name) {
    const std::string file = teamPolicyFile(policy.machine(), name);
    Layer layer = mergedLayer(policy, specifications);
    for (std::vector<LayerEntry>* entries : {&layer.entries, &layer.others})
        for (LayerEntry& entry : *entries)
            entry.note = withoutSecrets(policy.machine(), entry.note);
    const auto parse = [&](const std::string& text) {
        if (!std::ranges::is_permutation(parseLayer(text, file).entries, layer.entries))
            throw Error("cannot save " + file + ": a path is not UTF-8, so a policy file cannot name it");
    };
    return editFile(policy.machine(), {policy, file},
                    {[&layer](const FileText& /*present*/) { return formatLayer(layer); }, parse});
}

void keepWall(const Machine& machine, WallChoice wall) {
    editFile(machine, OperatorFile::inOwnHome(machine, keptWallFile(machine)),
             {[wall](const FileText& /*present*/) { return formatKeptWall(wall); }});
}

} // namespace grantscope
