#include "engine/sandbox/environment_lists.h"

#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resources.h"

namespace grantscope {
namespace {

struct EnvironmentLists {
    std::vector<std::string> passed;
    std::vector<CacheRelocation> relocated;
    std::string tokenNames;
    std::string tokenValues;
};

const EnvironmentLists& environmentLists() {
    static const EnvironmentLists lists = [] {
        constexpr std::string_view file = "policy/environment.json";
        JsonSource source(resource(file), file);
        EnvironmentLists read{source.stringsAt(source.root(), "passed")};
        for (const JsonNode& node : source.listAt(source.root(), "relocated"))
            read.relocated.push_back({source.stringAt(node, "variable"), source.stringAt(node, "directory"),
                                      source.stringAt(node, "replaces")});
        read.tokenNames = source.stringAt(source.root(), "token_names");
        read.tokenValues = source.stringAt(source.root(), "token_values");
        source.throwProblems();
        return read;
    }();
    return lists;
}

} // namespace

const std::vector<std::string>& passedVariableNames() {
    return environmentLists().passed;
}

const std::string& tokenNamePattern() {
    return environmentLists().tokenNames;
}

const std::string& tokenValuePattern() {
    return environmentLists().tokenValues;
}

const std::vector<CacheRelocation>& cacheRelocations() {
    return environmentLists().relocated;
}

const CacheRelocation* relocationOf(const Host& host, std::string_view absolutePath) {
    const CacheRelocation* best = nullptr;
    for (const CacheRelocation& relocation : cacheRelocations())
        if ((best == nullptr || relocation.replaces.size() > best->replaces.size()) &&
            isWithin(absolutePath, host.locateForTool(relocation.replaces)))
            best = &relocation;
    return best;
}

} // namespace grantscope
