#include "engine/actions/policy_store.h"

#include "engine/base/json.h"
#include "engine/base/json_edit.h"
#include "engine/base/paths.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/operator_file.h"
#include "engine/policy/hosts/host_pattern.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view newPolicyText = "{\n  \"version\": 1\n}\n";

std::optional<std::string> currentText(const std::string& file) {
    if (targetKind(file) == FileKind::Absent)
        return std::nullopt;
    return readFile(file, policySizeLimit);
}

const JsonNode& objectWithLists(const JsonSource& source) {
    const JsonNode* wrapper = source.root().member("process_sandbox");
    return wrapper != nullptr ? *wrapper : source.root();
}

std::string entryText(const LayerEntry& entry) {
    std::string path = dumpJson(entry.path);
    if (Json::parse(path) != entry.path)
        throw Error(entry.path +
                    " is not UTF-8, so a policy file cannot name it; use its directory or a flag");
    return entry.note.empty() ? path
                              : fmt::format(R"({{"{}": {}, "note": {}}})",
                                            entry.namesPath() ? "path" : "name", path, dumpJson(entry.note));
}

// Makes the list first if the file has none.
std::string withItemsIn(std::string text, const std::string& file, std::string_view key,
                        const std::vector<std::string>& items) {
    for (;;) {
        const JsonSource source(text, file);
        const JsonNode& object = objectWithLists(source);
        const JsonNode* array = object.member(key);
        if (object.type == JsonNode::Type::Null)
            text.replace(object.begin, object.end - object.begin, "{}");
        else if (array == nullptr)
            text = withJsonItems(std::move(text), object, {fmt::format("\"{}\": []", key)});
        else if (array->type == JsonNode::Type::Null)
            text.replace(array->begin, array->end - array->begin, "[]");
        else
            return items.empty() ? text : withJsonItems(std::move(text), *array, items);
    }
}

std::string withoutItemsIn(std::string text, const std::string& file, std::string_view key,
                           const std::set<std::size_t>& indexes) {
    if (indexes.empty())
        return text;
    const JsonSource source(text, file);
    return withoutJsonItems(std::move(text), *objectWithLists(source).member(key), indexes);
}

std::string withoutKey(std::string text, const std::string& file, std::string_view key) {
    JsonNode object = objectWithLists(JsonSource(text, file));
    const auto index = static_cast<std::size_t>(object.member(key) - object.children.data());
    object.children[index].begin = object.children[index].keyBegin; // so that the key goes with its value
    return withoutJsonItems(std::move(text), object, {index});
}

std::string withEntriesIn(std::string text, const std::string& file, RootList list,
                          const std::vector<LayerEntry>& entries) {
    std::vector<std::string> items;
    for (const LayerEntry& entry : entries)
        if (entry.list == list)
            items.push_back(entryText(entry));
    return items.empty() ? text : withItemsIn(std::move(text), file, keyOf(list), items);
}

// `positions` count in layer.entries, which holds the lists one after another.
std::string withoutEntriesIn(std::string text, const Layer& layer, RootList list,
                             const std::set<std::size_t>& positions) {
    const auto first = std::ranges::find(layer.entries, list, &LayerEntry::list) - layer.entries.begin();
    std::set<std::size_t> indexes;
    for (const std::size_t position : positions)
        if (layer.entries[position].list == list)
            indexes.insert(position - static_cast<std::size_t>(first));
    return withoutItemsIn(std::move(text), layer.source, keyOf(list), indexes);
}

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

std::string PolicyStore::edited(std::string text, const PolicyEdit& edit, PolicyEdit& done) const {
    Layer layer = parseLayer(text, file_);
    layer.entries = layer.allEntries(); // here every list is edited alike
    using Key = std::pair<RootList, std::string>;
    // In a file for several projects, `.env` and `~/shop/.env` are two rules, although here they name one
    // file.
    const std::string& workspace = policy_->inputs().workspace;
    const bool keepsRelative = !layer.harn && file_ != projectPolicyFile(policy_->machine(), workspace);
    const auto keyFor = [&](const LayerEntry& entry) {
        if (entry.namesHost())
            return Key(entry.list, HostPattern::parse(entry.path).text());
        if (!entry.namesPath())
            return Key(entry.list, entry.path);
        const std::optional<std::string> relative = fromWorkspace(entry.path);
        const std::string path =
            withoutParentSteps(policy_->machine().expand(relative.value_or(entry.path), workspace));
        return Key(entry.list, keepsRelative && relative ? '.' + path : path);
    };
    std::multimap<Key, std::size_t> present;
    for (std::size_t position = 0; position < layer.entries.size(); ++position)
        present.emplace(keyFor(layer.entries[position]), position);

    std::set<std::size_t> leaving;
    const auto takeOut = [&](const Key& key) {
        for (auto [match, end] = present.equal_range(key); match != end; ++match)
            leaving.insert(match->second);
        present.erase(key);
    };
    for (const LayerEntry& entry : edit.removed)
        takeOut(keyFor(entry));
    std::set<Key> arriving;
    for (LayerEntry entry : edit.added) {
        entry.requireWellSpelt();
        const Key key = keyFor(entry);
        if (layer.harn && !decidesPaths(entry.list))
            throw Error(fmt::format("{} is a Harn policy, which has no \"{}\"", file_, keyOf(entry.list)));
        if (layer.harn) // it takes absolute paths and no notes
            entry = {entry.list, key.second};
        const auto held = present.find(key);
        if (held != present.end() && (entry.note.empty() || entry.note == layer.entries[held->second].note))
            continue;
        takeOut(key);
        if (arriving.insert(key).second)
            done.added.push_back(std::move(entry));
    }

    for (const std::size_t position : leaving)
        done.removed.push_back(layer.entries[position]);
    for (const EntryKind& kind : entryKinds())
        text = withEntriesIn(withoutEntriesIn(std::move(text), layer, kind.list, leaving), file_, kind.list,
                             done.added);
    text = withSpecs(withPresets(std::move(text), layer, edit, done), layer, edit, done);
    if (text.size() > policySizeLimit)
        throw Error(fmt::format("cannot save {}: it would pass the limit of {} MiB", file_,
                                policySizeLimit / mebibyte));
    parseLayer(text, file_);
    return text;
}

// Names that stay keep their places and comments.
std::string PolicyStore::withPresets(std::string text, const Layer& layer, const PolicyEdit& edit,
                                     PolicyEdit& done) const {
    if (!edit.presets)
        return text;
    const JsonSource source(text, file_);
    const JsonNode* listed = objectWithLists(source).member("presets");
    const bool chooses = listed != nullptr && listed->type == JsonNode::Type::Array;
    const PresetChange change{chooses ? layer.presets : std::nullopt, edit.presets->after};
    if (change.before == change.after)
        return text;
    done.presets = change;
    if (!change.after)
        return withoutKey(std::move(text), file_, "presets");

    const std::vector<std::string> before = change.before.value_or(std::vector<std::string>());
    std::set<std::size_t> leaving;
    for (std::size_t index = 0; index < before.size(); ++index)
        if (std::ranges::count(*change.after, before[index]) == 0)
            leaving.insert(index);
    std::vector<std::string> arriving;
    for (const std::string& name : *change.after)
        if (std::ranges::count(before, name) == 0)
            arriving.push_back(entryText({.path = name}));
    return withItemsIn(withoutItemsIn(std::move(text), file_, "presets", leaving), file_, "presets",
                       arriving);
}

std::string PolicyStore::withSpecs(std::string text, const Layer& layer, const PolicyEdit& edit,
                                   PolicyEdit& done) const {
    if (layer.harn && !edit.addedSpecs.empty())
        throw Error(file_ + " is a Harn policy, which cannot name a toolchain specification");
    const auto locate = [this](const std::string& spec) {
        return realPath(policy_->machine().expand(spec, parentPath(file_)));
    };
    std::set<std::string> unwanted;
    for (const std::string& spec : edit.removedSpecs)
        unwanted.insert(locate(spec));
    std::set<std::size_t> leaving;
    std::set<std::string> kept;
    for (std::size_t index = 0; index < layer.toolchainSpecs.size(); ++index) {
        const std::string& spec = layer.toolchainSpecs[index];
        if (unwanted.contains(locate(spec))) {
            leaving.insert(index);
            done.removedSpecs.push_back(spec);
        } else {
            kept.insert(locate(spec));
        }
    }
    std::vector<std::string> arriving;
    for (const std::string& spec : edit.addedSpecs)
        if (kept.insert(locate(spec)).second) {
            arriving.push_back(entryText({.path = spec}));
            done.addedSpecs.push_back(spec);
        }
    text = withoutItemsIn(std::move(text), file_, "toolchain_specs", leaving);
    return arriving.empty() ? text : withItemsIn(std::move(text), file_, "toolchain_specs", arriving);
}

PolicyEdit PolicyStore::apply(const PolicyEdit& edit) const {
    const bool onlyRemoves = edit.added.empty() && edit.addedSpecs.empty() && !edit.presets;
    if (onlyRemoves && fileKind(file_) == FileKind::Absent)
        return {};
    const OperatorFile file(*policy_, file_);
    const Descriptor lock = file.lock();
    for (int attempt = 0; attempt < 20; ++attempt) {
        const std::optional<std::string> before = currentText(file_);
        PolicyEdit done;
        const std::string after = edited(before.value_or(std::string(newPolicyText)), edit, done);
        if (done.empty())
            return done;
        if (before)
            file.saveBackup(*before);
        // An editor takes no lock. If it has saved meanwhile, start again from its text.
        if (currentText(file_) != before)
            continue;
        file.save(after);
        return done;
    }
    throw Error("cannot save " + file_ + ": another program keeps rewriting it");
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

} // namespace grantscope
