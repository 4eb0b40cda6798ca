#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/policy/rules/held_names.h"

// Apart from held_names.cpp, which the launcher has too, so that the launcher needs no JSON reader.
namespace grantscope {

const HeldLists& heldLists() {
    static const HeldLists lists = [] {
        const Json data = Json::parse(resource("policy/held.json"));
        const auto names = [&data](const char* key) {
            std::vector<HeldName> found;
            for (const auto& [runner, patterns] : data.at(key).items())
                for (const Json& pattern : patterns)
                    found.push_back({pattern.get<std::string>(), runner});
            return found;
        };
        const auto words = [&data](const char* key) { return data.at(key).get<std::vector<std::string>>(); };
        return HeldLists{.project = names("project"),
                         .home = names("home"),
                         .layered = words("layered"),
                         .neverLayered = words("never_layered"),
                         .spared = words("spared"),
                         .unsearched = words("unsearched"),
                         .harmlessGitSettings = words("harmless_git_settings"),
                         .gitCommandSettings = words("git_command_settings"),
                         .harmlessRebaseWords = words("harmless_rebase_words")};
    }();
    return lists;
}

} // namespace grantscope
