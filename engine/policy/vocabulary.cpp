#include "engine/policy/vocabulary.h"

#include <algorithm>
#include <array>

namespace grantscope {

std::string_view nameOf(Access access) {
    return access == Access::Read ? "read" : "write";
}

std::string_view nameOf(Verdict verdict) {
    switch (verdict) {
    case Verdict::Admitted:
        return "admitted";
    case Verdict::Partial:
        return "partial";
    case Verdict::Refused:
        return "refused";
    }
    return {};
}

std::string_view nameOf(Reason reason) {
    switch (reason) {
    case Reason::Credential:
        return "credential";
    case Reason::Denied:
        return "denied";
    case Reason::Secret:
        return "secret";
    case Reason::Redacted:
        return "redacted";
    case Reason::TrustedConfig:
        return "trusted-config";
    case Reason::Protected:
        return "protected";
    case Reason::Split:
        return "split";
    case Reason::Restricted:
        return "restricted";
    case Reason::Held:
        return "held";
    case Reason::Workspace:
        return "workspace";
    case Reason::Repository:
        return "repository";
    case Reason::Grant:
        return "grant";
    case Reason::Preset:
        return "preset";
    case Reason::Toolchain:
        return "toolchain";
    case Reason::Private:
        return "private";
    case Reason::ReadOnly:
        return "read-only";
    case Reason::Ancestor:
        return "ancestor";
    case Reason::Unlisted:
        return "unlisted";
    case Reason::Asks:
        return "asks";
    case Reason::PrivateAddress:
        return "private-address";
    case Reason::Offline:
        return "offline";
    }
    return {};
}

std::string_view nameOf(Platform platform) {
    switch (platform) {
    case Platform::Linux:
        return "linux";
    case Platform::MacOs:
        return "macos";
    case Platform::Windows:
        return "windows";
    }
    return {};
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
    switch (reach) {
    case Reach::None:
        return "none";
    case Reach::Read:
        return "read";
    case Reach::Write:
        return "write";
    }
    return {};
}

Verdict verdictOf(Reason reason) {
    switch (reason) {
    case Reason::Held:
    case Reason::Workspace:
    case Reason::Repository:
    case Reason::Grant:
    case Reason::Preset:
    case Reason::Toolchain:
    case Reason::Private:
        return Verdict::Admitted;
    case Reason::Ancestor:
    case Reason::Redacted:
    case Reason::Asks:
        return Verdict::Partial;
    default:
        return Verdict::Refused;
    }
}

bool isDenial(Reason reason) {
    return reason == Reason::Credential || reason == Reason::Denied || reason == Reason::Secret ||
           reason == Reason::Redacted;
}

bool isProtection(Reason reason) {
    return reason == Reason::TrustedConfig || reason == Reason::Protected;
}

bool grantCanHelp(Reason reason) {
    return reason == Reason::ReadOnly || reason == Reason::Ancestor || reason == Reason::Unlisted;
}

bool outranks(Reason reason, Reason other) {
    constexpr std::array precedence{
        Reason::Credential, Reason::Denied, Reason::Secret,     Reason::Redacted,  Reason::TrustedConfig,
        Reason::Protected,  Reason::Split,  Reason::Restricted, Reason::Held,      Reason::Workspace,
        Reason::Repository, Reason::Grant,  Reason::Preset,     Reason::Toolchain, Reason::Private,
        Reason::ReadOnly,   Reason::Asks,   Reason::Ancestor,   Reason::Unlisted};
    return std::ranges::find(precedence, reason) < std::ranges::find(precedence, other);
}

} // namespace grantscope
