#include "engine/policy/why.h"

#include "engine/policy/inputs.h"
#include "engine/policy/words.h"

#include <fmt/format.h>

namespace grantscope {

std::string sourceWords(const PolicyView& policy, const std::string& source) {
    const Machine& machine = policy.machine();
    if (!source.starts_with('/'))
        return source;
    if (source == globalPolicyFile(machine))
        return "all projects";
    if (policy.workspace() && source == projectPolicyFile(machine, *policy.workspace()))
        return "this project";
    return machine.abbreviate(source);
}

std::string whyWords(const PolicyView& policy, Reason reason, const Rule* rule) {
    std::string words(wordsFor(reason));
    if (rule == nullptr || rule->source.empty() || reason == Reason::Ancestor || reason == Reason::Workspace)
        return words;
    std::string source = sourceWords(policy, rule->source);
    if (rule->line > 0)
        source += fmt::format(":{}", rule->line);
    const std::string note = rule->note.empty() ? std::string() : ": " + rule->note;
    if (reason == Reason::Preset)
        return source + note;
    if (rule->source == builtInSource) // which has no name to look up
        return reason == Reason::Grant && !note.empty() ? rule->note : words + note;
    if (reason == Reason::Grant || reason == Reason::Denied)
        words = fmt::format("{} of {}", reason == Reason::Grant ? "grant" : "denial",
                            policy.machine().abbreviate(rule->matchOf.empty() ? rule->path : rule->matchOf));
    return fmt::format("{} ({}){}", words, source, note);
}

bool writesToLayer(const Ruling& write) {
    return write.admitted() && write.rule != nullptr && write.rule->writes == PresetWrites::ToLayer;
}

} // namespace grantscope
