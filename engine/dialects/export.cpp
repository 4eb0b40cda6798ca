#include "engine/dialects/export.h"

#include "engine/base/text.h"
#include "engine/dialects/differences.h"
#include "engine/dialects/editing/elsewhere.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/rules/preset_writes.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <sys/stat.h>

namespace grantscope {
namespace {

const ExportFormat& exportFormatNamed(std::string_view format) {
    std::vector<std::string> names;
    for (const ExportFormat& known : exportFormats()) {
        if (known.name == format)
            return known;
        names.emplace_back(known.name);
    }
    throw Error(fmt::format("unknown format \"{}\"; the formats are {}", format, joinText(names, ", ")));
}

void judgeExport(const Policy& policy, SandboxOptions options, Export& exported) {
    const bool readable = std::ranges::find(dialects(), options.name, &Dialect::name) != dialects().end();
    if (readable && policy.inputs().platform == Platform::Linux) {
        options.workspace = policy.workspace().value_or(policy.startDirectory());
        options.drafts[options.file.value()] = exported.text;
        try {
            const ForeignPolicyPtr copy = loadSandbox(policy.machine(), options);
            for (const std::string& warning : copy->warnings())
                exported.lost({}, warning);
            noteDifferences(policy, *copy, exported);
            noteHostDifferences(policy.hosts(), copy->hosts(), exported);
        } catch (const Error& error) {
            exported.widened(
                {}, fmt::format("this list may be incomplete, since the text could not be judged: {}",
                                error.what()));
        }
    } else {
        for (const HostRule& rule : policy.hosts().allowedHosts())
            exported.lost(rule.pattern.text(), "this host is not carried over, or not checked to be");
    }
    std::ranges::stable_sort(exported.notes, {}, &ExportNote::kind);
}

std::string notesAsComments(const Export& exported, const Machine& machine, std::string_view marker) {
    std::string text = fmt::format("{} Exported by Grantscope.\n", marker);
    for (const ExportNote& note : exported.notes)
        text += fmt::format("{} {}\n", marker, printable(note.line(machine)));
    return text;
}

// What this machine's wall cannot enforce, the other sandbox may. But none has private layers, so what
// presets list as writable becomes read-only.
Policy asExported(const Policy& policy) {
    PolicyInputs inputs = policy.inputs();
    inputs.wall = WallChoice::Namespaces;
    if (!isHarnPolicy(inputs))
        inputs.presetWrites = PresetWrites::Refused;
    return Policy(std::move(inputs));
}

Export writeExport(const Policy& policy, const ExportFormat& format) {
    Export exported = format.write(policy);
    std::set<std::string> noted;
    for (const Rule& rule : policy.rules())
        if (rule.writes == PresetWrites::Refused && rule.state == RuleState::Active &&
            policy.reachAt(rule.real) == Reach::Read && noted.insert(rule.real).second)
            exported.lost(
                rule.path,
                "read-only, since the format has no private layer; a write grant opens the real one");
    return exported;
}

// Whether the program reads the file wherever it starts.
bool servesEveryProject(const Machine& machine, const SandboxOptions& options, const std::string& file) {
    const Reading reading(machine, options);
    return std::ranges::any_of(reading.dialect.files(reading), [&file](const SettingsFile& usual) {
        return usual.scope != "project" && usual.scope != "local" && realPath(usual.path) == realPath(file);
    });
}

Policy withoutAllowedHosts(const Policy& policy) {
    PolicyInputs inputs = policy.inputs();
    for (Layer& layer : inputs.layers)
        std::erase_if(layer.others,
                      [](const LayerEntry& entry) { return entry.list == RootList::AllowHost; });
    return Policy(std::move(inputs));
}

// What the policy admits, it admits to one project. In a file for all of them, only its refusals are certain
// to be wanted.
Export mergeForEveryProject(const Policy& policy, const ExportFormat& format, const SandboxOptions& options,
                            SettingsChange& change) {
    const Machine& machine = policy.machine();
    const ForeignPolicyPtr here = loadSandbox(machine, options);
    const Elsewhere elsewhere(*here);
    Export exported = elsewhere.lacksAnyOf(policy.hosts()) ? writeExport(withoutAllowedHosts(policy), format)
                                                           : writeExport(policy, format);
    format.merge(change, exported.text, &elsewhere);
    const std::string shown = machine.abbreviate(change.file);
    const std::string instead = fmt::format("for this project alone, {}", format.forOneProject);
    if (const std::optional<std::string> objection = elsewhere.objectionTo(change))
        throw Error(fmt::format("{} serves every project, and {}; {}", shown, *objection, instead));
    const ForeignPolicyPtr merged = loadChanged(*here, change);
    std::erase_if(exported.notes, [&merged](const ExportNote& note) {
        return note.kind == ExportNote::Kind::Widened && note.path.starts_with('/') &&
               merged->reachAt(note.path) == Reach::None;
    });
    exported.lost({},
                  fmt::format("{} serves every project, so it gets no path or host that was closed to the "
                              "others; {}",
                              shown, instead));
    return exported;
}

} // namespace

std::string_view nameOf(ExportNote::Kind kind) {
    return kind == ExportNote::Kind::Widened ? "widened" : "lost";
}

std::string ExportNote::line(const Machine& machine) const {
    return fmt::format("{}: {}{}", nameOf(kind), path.empty() ? "" : machine.abbreviate(path) + ": ",
                       message);
}

void Export::widened(std::string path, std::string message) {
    notes.push_back({ExportNote::Kind::Widened, std::move(path), std::move(message)});
}

void Export::lost(std::string path, std::string message) {
    notes.push_back({ExportNote::Kind::Lost, std::move(path), std::move(message)});
}

std::span<const ExportFormat> exportFormats() {
    static const std::vector<ExportFormat> formats = [] {
        std::vector<ExportFormat> all{
            {"harn", "Harn policy", "harn-policy.json", exportHarn},
            {"seatbelt", "macOS Seatbelt profile", "sandbox.sb", exportSeatbelt, false, ";"}};
        std::ranges::transform(dialects(), std::back_inserter(all), &Dialect::exported);
        return all;
    }();
    return formats;
}

Export exportPolicy(const Policy& original, std::string_view format) {
    const Policy policy = asExported(original);
    const ExportFormat& known = exportFormatNamed(format);
    Export exported = writeExport(policy, known);
    judgeExport(policy,
                {.name = std::string(format), .file = policy.machine().locate(known.fileName), .alone = true},
                exported);
    if (!known.commentMarker.empty()) {
        const std::size_t top = exported.text.starts_with("#!") ? exported.text.find('\n') + 1 : 0;
        exported.text.insert(top, notesAsComments(exported, policy.machine(), known.commentMarker));
    }
    return exported;
}

MergedExport mergeExport(const Policy& original, std::string_view format, const std::string& file) {
    const Policy policy = asExported(original);
    const ExportFormat& known = exportFormatNamed(format);
    if (known.merge == nullptr)
        throw Error(fmt::format("{} has no settings to merge into; save it with --output", format));
    MergedExport merged{beginSettingsChange(file, dialectNamed(format))};
    const SandboxOptions usual{.name = std::string(format),
                               .workspace = policy.workspace().value_or(policy.startDirectory())};
    if (servesEveryProject(policy.machine(), usual, file)) {
        merged.exported = mergeForEveryProject(policy, known, usual, merged.change);
    } else {
        merged.exported = writeExport(policy, known);
        known.merge(merged.change, merged.exported.text, nullptr);
    }
    merged.exported.text = merged.change.after;
    judgeExport(policy, {.name = std::string(format), .file = file}, merged.exported);
    return merged;
}

void saveExport(const Export& exported, const OperatorFile& file) {
    file.save(exported.text, exported.text.starts_with("#!") ? S_IXUSR : 0);
}

} // namespace grantscope
