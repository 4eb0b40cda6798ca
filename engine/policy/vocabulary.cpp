#include "engine/policy/vocabulary.h"

#include <algorithm>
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
    constexpr std::array names{"credential", "denied",          "trusted-config", "protected", "split",
                               "restricted", "workspace",       "repository",     "grant",     "preset",
                               "toolchain",  "private",         "read-only",      "ancestor",  "unlisted",
                               "asks",       "private-address", "offline"};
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

std::string_view nameOf(WallChoice wall) {
    return wall == WallChoice::Landlock ? "landlock" : "namespaces";
}

std::optional<WallChoice> wallNamed(std::string_view name) {
    for (const WallChoice wall : {WallChoice::Namespaces, WallChoice::Landlock})
        if (nameOf(wall) == name)
            return wall;
    return std::nullopt;
}

std::string_view nameOf(Reach reach) {
    constexpr std::array names{"none", "read", "write"};
    return names.at(static_cast<std::size_t>(reach));
}

Verdict verdictOf(Reason reason) {
    switch (reason) {
    case Reason::Workspace:
    case Reason::Repository:
    case Reason::Grant:
    case Reason::Preset:
    case Reason::Toolchain:
    case Reason::Private:
        return Verdict::Admitted;
    case Reason::Ancestor:
    case Reason::Asks:
        return Verdict::Partial;
    default:
        return Verdict::Refused;
    }
}

bool isDenial(Reason reason) {
    return reason == Reason::Credential || reason == Reason::Denied;
}

bool isProtection(Reason reason) {
    return reason == Reason::TrustedConfig || reason == Reason::Protected;
}

bool grantCanHelp(Reason reason) {
    return reason == Reason::ReadOnly || reason == Reason::Ancestor || reason == Reason::Unlisted;
}

bool outranks(Reason reason, Reason other) {
    constexpr std::array precedence{
        Reason::Credential, Reason::Denied,     Reason::TrustedConfig, Reason::Protected,
        Reason::Split,      Reason::Restricted, Reason::Workspace,     Reason::Repository,
        Reason::Grant,      Reason::Preset,     Reason::Toolchain,     Reason::Private,
        Reason::ReadOnly,   Reason::Asks,       Reason::Ancestor,      Reason::Unlisted};
    return std::ranges::find(precedence, reason) < std::ranges::find(precedence, other);
}

} // namespace grantscope
