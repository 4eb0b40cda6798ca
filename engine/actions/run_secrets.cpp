#include "engine/actions/run_secrets.h"

#include "engine/base/text.h"
#include "engine/secrets/redaction.h"

#include <algorithm>

namespace grantscope {
namespace {

// What stood in `word` where `shown` has its marks.
std::vector<std::string> hiddenPartsOf(std::string_view word, std::string_view shown) {
    std::vector<std::string> parts;
    for (std::size_t mark = shown.find(redactedMark); mark != std::string_view::npos && mark <= word.size();
         mark = shown.find(redactedMark)) {
        word.remove_prefix(mark);
        shown.remove_prefix(mark + redactedMark.size());
        const std::string_view following = shown.substr(0, shown.find(redactedMark));
        const std::string_view part = word.substr(0, following.empty() ? word.size() : word.find(following));
        parts.emplace_back(part);
        word.remove_prefix(part.size());
    }
    return parts;
}

std::vector<std::string> secretValuesAmong(const Machine& machine, const std::vector<std::string>& words) {
    const std::vector<std::string> shown = withoutSecrets(machine, words);
    std::vector<std::string> values;
    for (std::size_t i = 0; i < words.size(); ++i)
        std::ranges::move(hiddenPartsOf(words[i], shown[i]), std::back_inserter(values));
    return values;
}

Machine machineKnowing(const PreparedRun& run) {
    const Machine& machine = run.policy->machine();
    Environment known = machine.environment();
    const auto learnValue = [&known](const std::string& name, const std::string& value) {
        known.emplace(std::to_string(known.size()) + '_' + name, value);
    };
    for (const auto& [name, value] : run.plan.environment)
        if (machine.variable(name) != value)
            learnValue(name, value);
    for (const std::vector<std::string>& argv : run.request.commands)
        for (const std::string& value : secretValuesAmong(machine, argv))
            learnValue("TOKEN", value);
    return {std::move(known), machine.currentDirectory()};
}

} // namespace

std::string withoutSecretsOf(const Machine& machine, const std::vector<std::string>& arguments,
                             std::string message) {
    if (message.empty())
        return message;
    for (const std::string& value : secretValuesAmong(machine, arguments))
        if (value.size() >= 4) // a shorter one would be found inside our own words
            message = replaceEvery(message, value, redactedMark);
    return message;
}

RunSecrets::RunSecrets(const PreparedRun& run) : knowing_(machineKnowing(run)) {}

std::string RunSecrets::hideIn(std::string_view text) const {
    return text.empty() ? "" : withoutSecrets(knowing_, text);
}

PreparedRun RunSecrets::shown(PreparedRun run) {
    const Machine knowing = machineKnowing(run);
    for (std::vector<std::string>& argv : run.request.commands)
        argv = withoutSecrets(knowing, std::move(argv));
    for (auto& [name, value] : run.plan.environment)
        value = shownValueOf(knowing, name, value);
    return run;
}

} // namespace grantscope
