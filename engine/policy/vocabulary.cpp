#include "engine/policy/vocabulary.h"

#include <array>

namespace grantscope {

std::string_view nameOf(Access access) {
    return access == Access::Read ? "read" : "write";
}

std::string_view nameOf(Verdict verdict) {
    constexpr std::array names{"admitted", "partial", "refused"};
    return names.at(static_cast<std::size_t>(verdict));
}

std::string_view nameOf(Reason reason) {
    constexpr std::array names{"credential", "denied",    "trusted-config", "protected", "split",
                               "restricted", "workspace", "repository",     "grant",     "preset",
                               "toolchain",  "private",   "read-only",      "ancestor",  "unlisted"};
    return names.at(static_cast<std::size_t>(reason));
}

std::string_view nameOf(Platform platform) {
    constexpr std::array names{"linux", "macos", "windows"};
    return names.at(static_cast<std::size_t>(platform));
}

std::optional<Platform> platformNamed(std::string_view name) {
    for (const Platform platform : {Platform::Linux, Platform::MacOs, Platform::Windows})
        if (nameOf(platform) == name)
            return platform;
    return std::nullopt;
}

Verdict verdictOf(Reason reason) {
    if (reason == Reason::Ancestor)
        return Verdict::Partial;
    return reason >= Reason::Workspace && reason <= Reason::Private ? Verdict::Admitted : Verdict::Refused;
}

} // namespace grantscope
