#include "engine/secrets/secret_names.h"

#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/secrets/lazy_regex.h"

#include <deque>

namespace grantscope {
namespace {

struct SecretLists {
    Json data = Json::parse(resource("policy/secrets.json"), nullptr, true, true);
    LazyRegex harmless{forWholeName(data.at("harmless"))};
    LazyRegex packages{forWholeName(data.at("packages"))};
    LazyRegex testData{forWholeName(data.at("test_data"))};
    LazyRegex settings{forWholeName(data.at("settings"))};
    std::vector<std::string> settingsEndings = data.at("settings_endings");
    std::deque<std::pair<LazyRegex, std::string>> suggestive;
    std::optional<LazyRegex> anySuggestive; ///< one match rules out nearly every name
    SecretPlaces places{.inInstallations = data.at("in_installations"),
                        .packageStores = data.at("package_stores"),
                        .packageMarkers = data.at("package_markers"),
                        .system = data.at("system"),
                        .shared = data.at("shared")};

    static std::string forWholeName(const std::string& pattern) { return "(?s)" + pattern; }

    SecretLists() {
        std::vector<std::string> alternatives;
        for (const Json& name : data.at("names")) {
            alternatives.push_back(name.at("pattern"));
            suggestive.emplace_back(forWholeName(alternatives.back()), name.at("holds"));
        }
        anySuggestive.emplace(forWholeName(joinText(alternatives, "|")));
        for (const Json& place : data.at("places"))
            places.files.push_back({place.at("path"), place.value("holds", "")});
    }
};

const SecretLists& secretLists() {
    static const SecretLists lists;
    return lists;
}

} // namespace

NameSuspicion suspicionOfName(std::string_view name) {
    const SecretLists& lists = secretLists();
    const std::string lower = asciiLowerCase(name);
    if (lists.anySuggestive->matchesAll(lower) && !lists.harmless.matchesAll(lower))
        for (const auto& [pattern, holds] : lists.suggestive)
            if (pattern.matchesAll(lower))
                return {Suspicion::Named, holds};
    return {lists.settings.matchesAll(lower) ? Suspicion::Settings : Suspicion::None};
}

bool hasSettingsEnding(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    return dot != std::string_view::npos &&
           std::ranges::count(secretLists().settingsEndings, name.substr(dot + 1)) > 0;
}

bool holdsPackages(std::string_view name) {
    return secretLists().packages.matchesAll(asciiLowerCase(name));
}

bool holdsTestData(std::string_view name) {
    return secretLists().testData.matchesAll(asciiLowerCase(name));
}

const SecretPlaces& secretPlaces() {
    return secretLists().places;
}

} // namespace grantscope
