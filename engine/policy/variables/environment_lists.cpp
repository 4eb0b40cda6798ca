#include "engine/policy/variables/environment_lists.h"

#include "engine/base/files.h"
#include "engine/base/json_source.h"
#include "engine/base/resources.h"

namespace grantscope {
namespace {

struct EnvironmentLists {
    std::vector<std::string> passed;
    Environment fixed;
    CertificateLists certificates;
};

const EnvironmentLists& environmentLists() {
    static const EnvironmentLists lists = [] {
        constexpr std::string_view file = "policy/environment.json";
        JsonSource source(resource(file), file);
        EnvironmentLists read{source.stringsAt(source.root(), "passed")};
        for (const JsonNode& node : source.listAt(source.root(), "fixed"))
            read.fixed[source.stringAt(node, "variable")] = source.stringAt(node, "value");
        CertificateLists& certificates = read.certificates;
        certificates.variables = source.stringsAt(source.root(), "certificates");
        certificates.javaOptions = source.stringsAt(source.root(), "java_options");
        for (const JsonNode& node : source.listAt(source.root(), "certificate_settings"))
            certificates.settings.push_back({source.stringAt(node, "file"), source.stringAt(node, "key"),
                                             source.stringAt(node, "variable")});
        read.passed.insert(read.passed.end(), certificates.variables.begin(), certificates.variables.end());
        source.throwProblems();
        return read;
    }();
    return lists;
}

} // namespace

const std::vector<std::string>& passedVariableNames() {
    return environmentLists().passed;
}

const CertificateLists& certificateLists() {
    return environmentLists().certificates;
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
