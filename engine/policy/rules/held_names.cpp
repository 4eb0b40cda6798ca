#include "engine/policy/rules/held_names.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <cctype>
#include <fnmatch.h>
#include <strings.h>

namespace grantscope {
namespace {

bool matchesHeldName(const std::string& pattern, const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_PATHNAME) == 0;
}

std::size_t initialOf(std::string_view name) {
    return static_cast<unsigned char>(std::tolower(static_cast<unsigned char>(name.front())));
}

} // namespace

bool HeldLists::spares(std::string_view directory, std::string_view name) const {
    const std::string ending = baseName(directory).append("/").append(name);
    return std::ranges::any_of(spared,
                               [&](const std::string& pattern) { return matchesHeldName(pattern, ending); });
}

bool HeldLists::leavesUnsearched(std::string_view name) const {
    return std::ranges::find(unsearched, name) != unsearched.end();
}

HeldNameMatcher::HeldNameMatcher(const HeldLists& lists) {
    for (const HeldName& held : lists.project) {
        const std::vector<std::string_view> names = pathComponents(held.pattern);
        for (auto end = names.begin(); end != names.end();) {
            const std::string_view last = *end++;
            byInitial_.at(initialOf(last))
                .push_back({{names.begin(), end},
                            std::string(last.starts_with('*') ? last.substr(last.rfind('*') + 1) : ""),
                            held.runner,
                            end != names.end()});
        }
    }
}

std::optional<HeldNameMatcher::Match> HeldNameMatcher::match(const std::string& directory,
                                                             const std::string& name, bool isLink) const {
    for (const std::size_t initial : {initialOf(name), initialOf("*")})
        for (const Ending& ending : byInitial_.at(initial)) {
            const std::size_t fixed = ending.fixedEnd.size();
            if ((ending.onlyLinks && !isLink) || name.size() < fixed ||
                ::strcasecmp(name.c_str() + name.size() - fixed, ending.fixedEnd.c_str()) != 0 ||
                !matchesHeldName(ending.names.back(), name))
                continue;
            std::string project = directory;
            auto above = ending.names.rbegin() + 1;
            for (; above != ending.names.rend() && matchesHeldName(*above, baseName(project)); ++above)
                project = parentPath(project);
            if (above == ending.names.rend())
                return Match{std::move(project), ending.runner};
        }
    return std::nullopt;
}

} // namespace grantscope
