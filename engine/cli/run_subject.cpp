#include "engine/cli/run_subject.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/secrets/redaction.h"
#include "engine/toolchain/tool_plan.h"

#include <CLI/CLI.hpp>

#include <cmath>

namespace grantscope::cli {
namespace {

std::chrono::milliseconds timeLimitOf(double seconds) {
    constexpr double year = 365.0 * 24 * 60 * 60;
    if (!std::isfinite(seconds) || seconds <= 0)
        throw Error("--timeout takes a number of seconds above 0");
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(std::min(seconds, year)));
}

} // namespace

void RunSubject::addOptionsTo(CLI::App& command) {
    command
        .add_option("--tool", tool, "Run a provider's tool, by name or as check, build, test or fmt_check")
        ->type_name("NAME");
    command
        .add_option_function<std::string>(
            "--arg", [this](const std::string& word) { toolArguments.push_back(word); },
            "An argument of the tool; a repeated key builds a list")
        ->type_name("KEY=VALUE")
        ->trigger_on_parse();
    command.add_option("--timeout", timeLimit, "End a run after this long, with status 124")
        ->type_name("SECONDS");
}

std::string RunSubject::title(const Invocation& invocation) const {
    if (!tool)
        return shellJoin(withoutSecrets(invocation.machine, invocation.verbatim));
    return toolArguments.empty() ? *tool : *tool + ' ' + shellJoin(toolArguments);
}

RunRequest RunSubject::requestFor(const Invocation& invocation, const PolicyInputs& inputs,
                                  RunRequest request) const {
    if (invocation.verbatim.empty() != tool.has_value())
        throw Error("give either a command after --, or --tool NAME with each argument as --arg KEY=VALUE");
    if (!tool && !toolArguments.empty())
        throw Error("--arg needs --tool");
    if (timeLimit)
        request.timeLimit = timeLimitOf(*timeLimit);
    request.commands = {invocation.verbatim};
    if (!tool) {
        if (!invocation.options.toolchainSpecs.empty())
            loadCatalog(invocation.machine,
                        invocation.options.toolchainSpecs); // unused, but a bad one is an error
        return request;
    }
    const Policy policy(inputs);
    const Catalog catalog =
        loadCatalog(invocation.machine, specificationsInUse(inputs, invocation.options.toolchainSpecs));
    const ChosenTool chosen = chooseTool(policy, catalog, *tool);
    std::ranges::for_each(chosen.discovered.notes, printNotice);
    const ToolPlan plan =
        planTool(policy, chosen.discovered, *chosen.tool, parseToolArguments(toolArguments));
    if (!plan.writes.empty())
        printNotice(fmt::format("{} changes {}", plan.tool, shellJoin(plan.writes)));
    return plan.appliedTo(std::move(request));
}

} // namespace grantscope::cli
