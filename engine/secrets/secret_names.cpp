#include "engine/secrets/secret_names.h"

#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <deque>
#include <re2/re2.h>

namespace grantscope {
namespace {

RE2::Options wholeNameOptions() {
    RE2::Options options(RE2::Latin1);
    options.set_case_sensitive(false);
    options.set_dot_nl(true);
    return options;
}

struct SecretLists {
    Json data = Json::parse(resource("policy/secrets.json"), nullptr, true, true);
    RE2 harmless{data.at("harmless").get<std::string>(), wholeNameOptions()};
    RE2 packages{data.at("packages").get<std::string>(), wholeNameOptions()};
    RE2 settings{data.at("settings").get<std::string>(), wholeNameOptions()};
    std::vector<std::string> settingsFiles = data.at("settings_files");
    std::vector<std::string> stores = data.at("stores");
    std::vector<std::string> system = data.at("system");
    std::deque<RE2> patterns;
    std::optional<RE2> anyPattern; ///< one match rules out nearly every name
    std::vector<std::string> holds;
    std::vector<SecretHolder> files;

    SecretLists() {
        std::vector<std::string> alternatives;
        for (const Json& name : data.at("names")) {
            alternatives.push_back(name.at("pattern"));
            patterns.emplace_back(name.at("pattern").get<std::string>(), wholeNameOptions());
            holds.push_back(name.at("holds"));
        }
        anyPattern.emplace(joinText(alternatives, "|"), wholeNameOptions());
        for (const Json& file : data.at("files"))
            files.push_back({file.at("path"), file.at("holds")});
    }
};

const SecretLists& secretLists() {
    static const SecretLists lists;
    return lists;
}

// Abseil's string_view, which newer RE2 takes, does not convert from the standard one on Debian.
bool isNamedLike(std::string_view name, const RE2& pattern) {
    return RE2::FullMatch({name.data(), name.size()}, pattern);
}

} // namespace

std::optional<std::string_view> secretInName(std::string_view name) {
    const SecretLists& lists = secretLists();
    if (!isNamedLike(name, *lists.anyPattern))
        return std::nullopt;
    for (std::size_t kind = 0; kind < lists.patterns.size(); ++kind)
        if (isNamedLike(name, lists.patterns[kind]) && !isNamedLike(name, lists.harmless))
            return lists.holds[kind];
    return std::nullopt;
}

bool holdsPackages(std::string_view name) {
    return isNamedLike(name, secretLists().packages);
}

bool namesSettings(std::string_view name) {
    return isNamedLike(name, secretLists().settings);
}

const std::vector<std::string>& settingsFiles() {
    return secretLists().settingsFiles;
}

const std::vector<std::string>& packageStores() {
    return secretLists().stores;
}

const std::vector<std::string>& systemDirectories() {
    return secretLists().system;
}

const std::vector<SecretHolder>& secretHolders() {
    return secretLists().files;
}

} // namespace grantscope
