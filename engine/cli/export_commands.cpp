#include "engine/actions/file_edit.h"
#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/dialects/import.h"
#include "engine/secrets/redaction.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace grantscope::cli {
namespace {

struct ExportArguments {
    SandboxFlags sandbox;
    std::string format;
    std::optional<std::string> output;
    std::optional<std::string> merge;
    bool dryRun = false;
};

// `json` has the keys that come before the text and the notes.
int printConversion(const Invocation& call, const Export& exported, Json json, bool printsText) {
    if (call.json) {
        json["text"] = exported.text;
        json["notes"] = Json::array();
        for (const ExportNote& note : exported.notes)
            json["notes"].push_back({{"kind", nameOf(note.kind)},
                                     {"path", note.path.empty() ? Json() : Json(note.path)},
                                     {"message", note.message}});
        printJson(json);
        return exitYes;
    }
    if (printsText)
        printText(exported.text);
    std::fflush(stdout);
    for (const ExportNote& note : exported.notes)
        printNotice(note.line(call.machine));
    return exitYes;
}

void warnIfRewritable(const Invocation& call, const Policy& policy, const std::string& file) {
    if (policy.runCanChange(call.locate(file)))
        printNotice("a run can rewrite " + file + "; keep it outside the workspace and every write grant");
}

int exportCommand(const Invocation& call, const ExportArguments& arguments) {
    const PolicyPtr policy = call.policy();
    Json json{{"format", arguments.format}};
    if (arguments.merge) {
        MergedExport merged = mergeExport(*policy, arguments.format, call.locate(*arguments.merge));
        merged.exported.text =
            withoutSecrets(merged.exported.text); // it is the whole file, and is only shown
        json.update(offerChange(merged.change, *policy, arguments.dryRun, call.json));
        warnIfRewritable(call, *policy, *arguments.merge);
        return printConversion(call, merged.exported, std::move(json), false);
    }
    const Export exported = exportPolicy(*policy, arguments.format);
    if (arguments.output) {
        saveExport(exported, {*policy, call.locate(*arguments.output)});
        warnIfRewritable(call, *policy, *arguments.output);
    }
    return printConversion(call, exported, std::move(json), !arguments.output);
}

int importCommand(const Invocation& call, const ExportArguments& arguments) {
    const ForeignPolicyPtr foreign = arguments.sandbox.inspectedWithWarnings(call)->otherSettings();
    if (!foreign)
        throw Error("say whose settings to import, with --sandbox NAME");
    const Export imported = importSandbox(*foreign);
    if (arguments.output) {
        SettingsChange change = beginSettingsChange(call.locate(*arguments.output));
        change.after = imported.text;
        const PolicyPtr own = SandboxFlags::ownPolicy(call);
        change.parse = [&change](const std::string& text) { parseLayer(text, change.file); };
        if (const SavedEdit saved = saveSettingsChange(change, *own); saved.backup)
            printNotice(saved.message(call.machine));
        warnIfRewritable(call, *own, *arguments.output);
    }
    return printConversion(call, imported, {{"sandbox", foreign->dialect().name}}, !arguments.output);
}

} // namespace

void addExportCommands(CommandLine& line) {
    const auto arguments = std::make_shared<ExportArguments>();
    CLI::App& policy = line.group("policy", "Review the policy as a whole");
    std::vector<std::string> formats;
    for (const ExportFormat& format : exportFormats())
        formats.emplace_back(format.name);
    CLI::App& exporting =
        line.add(policy, "export", "Write the policy for another sandbox, and list what that loses or widens",
                 [arguments](const Invocation& call) { return exportCommand(call, *arguments); });
    exporting.add_option("--format", arguments->format, "The sandbox to write it for")
        ->required()
        ->type_name(joinText(formats, "|"));
    CLI::Option* output =
        exporting.add_option("--output", arguments->output, "Save it here, not on standard output")
            ->type_name("FILE");
    CLI::Option* merge =
        exporting.add_option("--merge", arguments->merge, "Put it into these settings, and keep a backup")
            ->type_name("FILE")
            ->excludes(output);
    exporting.add_flag("--dry-run", arguments->dryRun, "Only show what the merge would change")->needs(merge);

    CLI::App& importing =
        line.add(policy, "import", "Turn another sandbox's settings into a policy, and list what differs",
                 [arguments](const Invocation& call) { return importCommand(call, *arguments); });
    arguments->sandbox.addTo(importing);
    importing.add_option("--output", arguments->output, "Save it here, not on standard output")
        ->type_name("FILE");
}

} // namespace grantscope::cli
