#include "engine/base/machine.h"
#include "engine/policy/git/git_config.h"

// Apart from git_config.cpp, which the launcher has too, so that the launcher needs no more of the engine.
namespace grantscope {

std::optional<std::string> GitSetting::path() const {
    constexpr std::string_view optional = ":(optional)";
    std::string named = value.substr(value.starts_with(optional) ? optional.size() : 0);
    // Git expands `~` but no variable.
    if (named.starts_with('$') || pathSpellingProblem(named))
        return std::nullopt;
    return named;
}

} // namespace grantscope
