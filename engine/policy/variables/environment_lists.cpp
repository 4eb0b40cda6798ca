#include "engine/policy/variables/environment_lists.h"

#include "engine/base/files.h"
#include "engine/base/json_source.h"
#include "engine/base/resources.h"

namespace grantscope {
namespace {

struct EnvironmentLists {
    std::vector<std::string> passed;
    Environment fixed;
};

const EnvironmentLists& environmentLists() {
    static const EnvironmentLists lists = [] {
        constexpr std::string_view file = "policy/environment.json";
        JsonSource source(resource(file), file);
        EnvironmentLists read{source.stringsAt(source.root(), "passed")};
        for (const JsonNode& node : source.listAt(source.root(), "fixed"))
            read.fixed[source.stringAt(node, "variable")] = source.stringAt(node, "value");
        source.throwProblems();
        return read;
    }();
    return lists;
}

} // namespace

const std::vector<std::string>& passedVariableNames() {
    return environmentLists().passed;
}

Environment fixedVariables(const Machine& machine) {
    Environment variables;
    for (const auto& [name, value] : environmentLists().fixed) {
        if (!value.starts_with("~/"))
            variables[name] = value;
        else if (const std::string file = machine.locateForTool(value); targetKind(file) == FileKind::Regular)
            variables[name] = file;
    }
    return variables;
}

} // namespace grantscope
