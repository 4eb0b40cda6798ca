#include "engine/secrets/credentials.h"

#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <algorithm>
#include <unordered_set>

namespace grantscope {
namespace {

// KUBECONFIG and others hold a list, and tools take a relative path from the current directory.
std::vector<std::string> placesUnderVariable(const Machine& machine, std::string_view listed) {
    const std::size_t slash = std::min(listed.find('/'), listed.size());
    const std::optional<std::string> value = machine.variable(listed.substr(1, slash - 1));
    if (!value)
        return {};
    std::vector<std::string_view> parts = splitText(*value, ':');
    if (parts.size() > 1 && fileKind(machine.locate(*value)) != FileKind::Absent)
        parts = {*value};
    std::vector<std::string> paths;
    for (const std::string_view part : parts) {
        std::string path = withoutParentSteps(tidyPath(machine.locate(part).append(listed.substr(slash))));
        // People set such a variable to /dev/null to turn a file off. Home itself is nobody's store.
        const std::string real = realPath(path);
        if (!part.empty() && !isWithin(real, "/dev") && !isWithin(real, "/proc") && real != "/tmp" &&
            !machine.isHomeOrAbove(real))
            paths.push_back(std::move(path));
    }
    return paths;
}

} // namespace

const std::vector<Credential>& credentialDenylist() {
    static const std::vector<Credential> credentials = [] {
        constexpr std::string_view file = "policy/credentials.json";
        JsonSource source(resource(file), file);
        std::vector<Credential> all;
        for (const char* origin : {"harn", "grantscope"})
            for (const JsonNode& node : source.listAt(source.root(), origin))
                for (std::string& path : source.stringsAt(node, "paths"))
                    all.push_back({std::move(path), origin, source.stringAt(node, "reason"),
                                   source.flagAt(node, "hidden"), source.flagAt(node, "bulky"),
                                   source.stringAt(node, "public")});
        source.throwProblems();
        return all;
    }();
    return credentials;
}

std::vector<CredentialPlace> credentialPlaces(const Machine& machine) {
    std::vector<CredentialPlace> places;
    std::unordered_set<std::string> seen;
    places.reserve(credentialDenylist().size());
    for (const Credential& credential : credentialDenylist()) {
        const auto add = [&](const std::string& path) {
            if (seen.insert(path).second)
                places.push_back({path, &credential});
        };
        if (credential.path.starts_with('$')) {
            std::ranges::for_each(placesUnderVariable(machine, credential.path), add);
        } else {
            const std::string usual = machine.expand(credential.path, machine.home());
            add(usual);
            add(machine.relocate(usual));
        }
    }
    return places;
}

} // namespace grantscope
