#include "engine/base/error.h"
#include "engine/cli/commands.h"
#include "engine/cli/host_output.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/policy/explanation.h"
#include "engine/policy/words.h"
#include "engine/review/advice/shell_places.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct ExplainArguments {
    std::vector<std::string> paths;
    std::vector<std::string> hosts;
    bool write = false;
    SandboxFlags sandbox;
};

Json decisionToJson(const Machine& machine, const Decision& decision) {
    Json overridden = Json::array();
    for (const Rule& rule : decision.overridden)
        overridden.push_back({{"rule", rule.path}, {"source", rule.source}});
    Json links = Json::array();
    for (const FollowedLink& link : decision.links)
        links.push_back({{"path", link.location}, {"target", link.target}});
    return {{"path", decision.path},
            {"resolved", decision.resolved},
            {"access", nameOf(decision.access)},
            {"verdict", nameOf(decision.verdict)},
            {"reason", nameOf(decision.reason)},
            {"message", decision.message},
            {"rule", decision.rule ? Json(decision.rule->path) : Json()},
            {"source", decision.rule ? Json(decision.rule->source) : Json()},
            {"suggestion", decision.suggestion ? Json(*decision.suggestion) : Json()},
            {"flag",
             decision.suggestion ? Json(grantFlag(machine, *decision.suggestion, decision.access)) : Json()},
            {"overridden", overridden},
            {"links", links}};
}

void printDecision(const Machine& machine, const Decision& decision) {
    printLine(fmt::format("{}: {} {} ({})", machine.abbreviate(decision.path), nameOf(decision.access),
                          wordsFor(decision.verdict), wordsFor(decision.reason)));
    printLine("  " + decision.message);
    const auto describe = [&machine](const Rule& rule) {
        return fmt::format("{} {} ({})", nameOf(rule.kind), machine.abbreviate(rule.path),
                           machine.abbreviate(rule.source));
    };
    std::vector<TableRow> rows;
    if (decision.resolved != decision.path)
        rows.push_back({"  resolves to", machine.abbreviate(decision.resolved)});
    for (const FollowedLink& link : decision.links)
        rows.push_back({"  link", machine.abbreviate(link.location) + " -> " + link.target});
    if (decision.rule)
        rows.push_back({"  rule", describe(*decision.rule)});
    for (const Rule& rule : decision.overridden)
        rows.push_back({"  overrides", describe(rule)});
    if (decision.suggestion)
        rows.push_back({"  to admit it", grantFlag(machine, *decision.suggestion, decision.access)});
    printTable(std::move(rows));
}

int explainPaths(const Invocation& invocation, ExplainArguments arguments) {
    arguments.paths.insert(arguments.paths.end(), invocation.verbatim.begin(), invocation.verbatim.end());
    if (arguments.paths.empty() && arguments.hosts.empty())
        throw Error("give at least one path to explain, or --host HOST");
    std::vector<Endpoint> endpoints;
    endpoints.reserve(arguments.hosts.size());
    for (const std::string& host : arguments.hosts)
        endpoints.push_back(readEndpoint(host, 443));
    const InspectedPtr subject = arguments.sandbox.inspectedWithWarnings(invocation);
    const PolicyViewPtr policy = subject->view();
    const ForeignPolicyPtr other = subject->otherSettings();
    std::vector<Decision> decisions;
    for (const std::string& path : arguments.paths) {
        if (const std::optional<std::string> problem = pathSpellingProblem(path))
            throw Error(*problem);
        decisions.push_back(policy->decide(invocation.machine.expand(path, subject->startDirectory()),
                                           arguments.write ? Access::Write : Access::Read));
    }
    if (const PolicyPtr own = subject->ownPolicy()) {
        ShellPlaces shell(*own);
        for (Decision& decision : decisions)
            shell.withholdGrant(decision);
    }
    Json json = Json::array();
    int status = exitYes;
    for (const Decision& decision : decisions) {
        json.push_back(decisionToJson(invocation.machine, decision));
        if (other)
            json.back().update(sandboxKeysOf(*other, decision));
        if (!invocation.json)
            other ? printSandboxDecision(*other, decision) : printDecision(invocation.machine, decision);
        if (decision.verdict != Verdict::Admitted)
            status = exitFinding;
    }
    for (const Endpoint& endpoint : endpoints) {
        const HostDecision decision = decideHost(*policy, endpoint);
        json.push_back(toJson(decision));
        if (!invocation.json)
            printHostDecision(invocation.machine, decision);
        if (decision.verdict() != Verdict::Admitted)
            status = exitFinding;
    }
    if (invocation.json)
        printJson(json);
    return status;
}

} // namespace

void addExplainCommand(CommandLine& line) {
    auto arguments = std::make_shared<ExplainArguments>();
    CLI::App& command =
        line.add(line.root(), "explain", "Say whether a run may read each path, and why",
                 [arguments](const Invocation& call) { return explainPaths(call, *arguments); });
    command.add_flag("--write", arguments->write, "Ask about writing");
    command.add_option("--host", arguments->hosts, "Ask about connecting there (default port: 443); repeats")
        ->type_name("HOST[:PORT]")
        ->allow_extra_args(false);
    arguments->sandbox.addTo(command);
    // CLI11 would read a name in brackets as a list, so all paths but the first come as its leftovers.
    command.allow_extras();
    command.add_option("PATH", arguments->paths, "The paths to ask about")->allow_extra_args(false);
    command.final_callback([&command, arguments] {
        for (const std::string& word : command.remaining()) {
            if (word.starts_with('-'))
                throw CLI::ExtrasError({word});
            arguments->paths.push_back(word);
        }
    });
}

} // namespace grantscope::cli
