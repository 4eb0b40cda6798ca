#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/host_output.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sandbox_output.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/files/machine_restriction.h"
#include "engine/policy/rules/preset_writes.h"
#include "engine/policy/variables/variables.h"
#include "engine/policy/words.h"

namespace grantscope::cli {
namespace {

Json policyToJson(const Policy& policy) {
    const PolicyInputs& inputs = policy.inputs();
    Json json{{"platform", nameOf(inputs.platform)},
              {"wall", nameOf(inputs.wall)},
              {"workspace", policy.workspace() ? Json(*policy.workspace()) : Json()},
              {"presets", Json::array()},
              {"layers", Json::array()},
              {"restrict", Json::array()},
              {"toolchain_specs", specificationsInUse(inputs, {})},
              {"warnings", policy.warnings()},
              {"rules", Json::array()}};
    for (const Preset& preset : inputs.presets)
        json["presets"].push_back(preset.name);
    for (const Layer& layer : inputs.layers)
        json["layers"].push_back({{"source", layer.source}, {"ignored_keys", layer.ignoredKeys}});
    for (const Restriction& restriction : inputs.restrictions)
        json["restrict"].push_back(restriction.layer.source);
    const Restriction* ofMachine = machineRestrictionOf(inputs);
    json["machine_restrict"] = ofMachine != nullptr ? Json(ofMachine->layer.source) : Json();
    json["hosts"] = hostRulesToJson(policy.hosts());
    json["variables"] = Json::array();
    for (const VariableRuling& variable : describeVariables(policy))
        json["variables"].push_back({{"name", variable.name},
                                     {"passed", variable.passes()},
                                     {"set", variable.isSet},
                                     {"source", variable.source.empty() ? Json() : Json(variable.source)}});
    for (const Rule& rule : policy.rules())
        if (rule.kind != RuleKind::Remark)
            json["rules"].push_back({{"path", rule.path},
                                     {"resolved", rule.real},
                                     {"access", nameOf(rule.kind)},
                                     {"layer", rule.writes == PresetWrites::ToLayer},
                                     {"reason", nameOf(rule.reason)},
                                     {"source", rule.source},
                                     {"note", rule.note},
                                     {"tools", rule.tools},
                                     {"state", nameOf(rule.state)},
                                     {"why_ignored", rule.whyIgnored}});
    return json;
}

void printPolicy(const Policy& policy) {
    const Machine& machine = policy.machine();
    std::vector<std::string> presets;
    for (const Preset& preset : policy.inputs().presets)
        presets.push_back(preset.name);
    std::vector<TableRow> head{
        {"Workspace", policy.workspace().value_or("none: " + policy.workspaceRefusal())},
        {"Platform", std::string(nameOf(policy.inputs().platform))},
        {"Presets", presets.empty() ? "none" : joinText(presets, ", ")}};
    if (policy.inputs().abilities().isWeaker())
        head.push_back({"Wall", std::string(nameOf(policy.inputs().wall)) +
                                    ", which is weaker; `grantscope doctor` says how"});
    if (policy.inputs().platform == Platform::Windows)
        head.push_back(
            {"Warning", "Windows confines no child process, so these rules are no boundary there"});
    for (const Layer& layer : policy.inputs().layers) {
        if (layer.source.starts_with('/'))
            head.push_back({layer.harn ? "Harn policy" : "Policy file", machine.abbreviate(layer.source)});
        if (layer.role.readOnly)
            head.push_back(
                {"Role", "read-only: no capability writes, and allow_child_workspace_write is not true"});
        if (layer.role.loopback)
            head.push_back({"Loopback", "TCP, under Harn"});
        if (!layer.role.sshAgentSocket.empty())
            head.push_back({"SSH agent", layer.role.sshAgentSocket + ", under Harn"});
        if (!layer.role.socketRoots.empty())
            head.push_back({"Socket roots", joinText(layer.role.socketRoots, ", ") + ", under Harn"});
        if (!layer.ignoredKeys.empty())
            head.push_back({"Ignored keys", joinText(layer.ignoredKeys, ", ")});
        for (const std::string& file : keptSpecifications(machine, layer))
            head.push_back({"Specification", machine.abbreviate(file)});
    }
    for (const Restriction& restriction : policy.inputs().restrictions) {
        head.push_back({"Restrict file",
                        machine.abbreviate(restriction.layer.source) +
                            (restriction.bindsMachine() ? ", which binds every run on this machine" : "")});
        if (!restriction.layer.ignoredKeys.empty())
            head.push_back({"Ignored keys", joinText(restriction.layer.ignoredKeys, ", ")});
    }
    for (const std::string& warning : policy.warnings())
        head.push_back({"Warning", warning});
    printTable(std::move(head));
    printLine();

    std::vector<TableRow> rows{{"ACCESS", "PATH", "SOURCE", "STATE", "NOTE"}};
    for (const Rule& rule : policy.rules())
        if (rule.kind != RuleKind::Remark)
            rows.push_back({std::string(accessWords(rule)), machine.abbreviate(rule.path),
                            machine.abbreviate(rule.source), std::string(wordsFor(rule.state)),
                            rule.inForce() ? rule.note : rule.whyIgnored});
    printTable(std::move(rows));
    printHostRules(policy);

    std::vector<std::string> passed;
    std::vector<std::string> withheld;
    for (const VariableRuling& variable : describeVariables(policy))
        (variable.passes() ? passed : withheld).push_back(variable.name);
    printLine();
    printTable({{"Variables passed", joinText(passed, " ")},
                {"Variables withheld", withheld.empty() ? "none" : joinText(withheld, " ")}});
}

int showCommand(const Invocation& call, const SandboxFlags& sandbox) {
    if (!sandbox.options(call).name.empty())
        call.json ? printJson(sandboxToJson(*sandbox.inspected(call)))
                  : printSandbox(*sandbox.inspected(call));
    else
        call.json ? printJson(policyToJson(*call.policy())) : printPolicy(*call.policy());
    return exitYes;
}

} // namespace

void addPolicyShowCommand(CommandLine& line) {
    const auto sandbox = std::make_shared<SandboxFlags>();
    sandbox->addTo(line.add(line.group("policy", "Review the policy as a whole"), "show",
                            "List every rule in force",
                            [sandbox](const Invocation& call) { return showCommand(call, *sandbox); }));
}

} // namespace grantscope::cli
