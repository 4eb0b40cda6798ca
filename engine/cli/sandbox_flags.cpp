#include "engine/cli/sandbox_flags.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/dialects/sandboxes.h"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace grantscope::cli {

void SandboxFlags::addTo(CLI::App& command) {
    const std::string heading = "Other sandboxes";
    std::vector<std::string> names;
    for (const Dialect& dialect : dialects())
        names.emplace_back(dialect.name);
    command
        .add_option_function<std::string>(
            "--sandbox", [this](const std::string& name) { given_.name = dialectNamed(name).name; },
            "Read this program's settings; --policy names a file in place of the user's")
        ->type_name(joinText(names, "|"))
        ->group(heading);
    command.add_option("--codex-profile", given_.profile, "As Codex's --profile")
        ->type_name("NAME")
        ->group(heading);
    command
        .add_option_function<std::string>(
            "--codex-config", [this](const std::string& setting) { given_.overrides.push_back(setting); },
            "As Codex's --config")
        ->type_name("KEY=VALUE")
        ->group(heading)
        ->trigger_on_parse();
    command.add_option("--claude-mode", given_.mode, "As Claude Code's --permission-mode")
        ->type_name("MODE")
        ->group(heading);
}

SandboxOptions SandboxFlags::options(const Invocation& call) const {
    SandboxOptions options = given_;
    options.workspace = call.options.workspace;
    options.file = call.options.policyFile;
    if (options.name.empty() && options.file) {
        const std::string file = call.locate(*options.file);
        if (const std::optional<std::string> text = readRegularFile(file, settingsSizeLimit))
            if (const Dialect* dialect = dialectOfFile(file, *text))
                options.name = dialect->name;
    }
    if ((options.profile || !options.overrides.empty()) &&
        (options.name.empty() || !dialectNamed(options.name).takesOverrides))
        throw Error("--codex-profile and --codex-config need --sandbox codex");
    if (options.mode && options.name != "claude-code")
        throw Error("--claude-mode needs --sandbox claude-code");
    if (!options.name.empty() &&
        call.options != PolicyOptions{.workspace = options.workspace,
                                      .policyFile = options.file,
                                      .policyFileAlone = call.options.policyFileAlone})
        throw Error("another sandbox is read as it is, on Linux; of the policy options it takes only "
                    "--workspace and --policy");
    return options;
}

InspectedPtr SandboxFlags::inspected(const Invocation& call) const {
    const SandboxOptions asked = options(call);
    return asked.name.empty() ? inspect(call.policy(), call.options.toolchainSpecs)
                              : inspect(loadSandbox(call.machine, asked));
}

InspectedPtr SandboxFlags::inspectedWithWarnings(const Invocation& call) const {
    InspectedPtr subject = inspected(call);
    std::ranges::for_each(subject->warnings(), printNotice);
    return subject;
}

int exitStatusOf(ReviewOutcome outcome) {
    return outcome == ReviewOutcome::Failing      ? exitFinding
           : outcome == ReviewOutcome::Unexamined ? exitUnexamined
                                                  : exitYes;
}

PolicyPtr SandboxFlags::ownPolicy(const Invocation& call) {
    return loadPolicy(call.machine, {.workspace = call.options.workspace, .wall = call.options.wall});
}

PolicyPtr SandboxFlags::ownPolicyIfSound(const Invocation& call) {
    try {
        return ownPolicy(call);
    } catch (const Error& error) {
        printNotice(std::string("what Grantscope's own policy opens outside home was not searched: ") +
                    error.what());
        return nullptr;
    }
}

} // namespace grantscope::cli
