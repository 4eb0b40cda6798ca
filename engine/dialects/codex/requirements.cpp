#include "engine/dialects/codex/layers.h"
#include "engine/dialects/reading/shapes.h"

#include <algorithm>
#include <array>
#include <climits>
#include <fmt/format.h>
#include <fnmatch.h>
#include <unistd.h>

// What the administrator's files demand. The limit on modes and the denials act on paths, and so are applied
// in permissions.cpp.
namespace grantscope {
namespace {

constexpr auto requirementShapes = std::to_array<KeyShape>({
    {"", Shape::OpenTable},
    {"allowed_approval_policies", Shape::List},
    {"allowed_sandbox_modes", Shape::Texts},
    {"allowed_permission_profiles", Shape::Table},
    {"allowed_permission_profiles.*", Shape::Flag},
    {"default_permissions", Shape::Text},
    {"remote_sandbox_config", Shape::Tables},
    {"permissions", Shape::Table},
    {"permissions.filesystem", Shape::Table},
    {"permissions.filesystem.deny_read", Shape::Texts},
    {"permissions.*"},
});

bool matchesThisMachine(const Setting& remote) {
    std::array<char, HOST_NAME_MAX + 1> name{};
    ::gethostname(name.data(), name.size() - 1);
    return std::ranges::any_of(remote.itemsAt("hostname_patterns"), [&name](const Setting& pattern) {
        return ::fnmatch(pattern.text.c_str(), name.data(), FNM_CASEFOLD) == 0;
    });
}

Setting listLike(const Setting& origin, std::string key, std::vector<Setting> items) {
    return {Setting::Type::List, std::move(key), {}, std::move(items), origin.place};
}

class CodexRequirements {
public:
    CodexRequirements(Reading& reading, CodexSettings& settings)
        : reading_(reading), settings_(settings), required_(settings.requirements) {}

    // Of a key that a table has twice the last counts, so each later source of a limit is simply added.
    void gatherLimits(const Setting& managed) {
        checkShapes(reading_, required_, requirementShapes, Flaw::Kind::DoesNotStart);
        if (const Setting* mode = required_.member("sandbox_mode"))
            reading_.flag(Flaw::Kind::IdleDenial, mode->place,
                          "sandbox_mode has no effect in this file; write allowed_sandbox_modes.");
        const std::vector<Setting>& remotes = required_.itemsAt("remote_sandbox_config");
        if (const auto remote = std::ranges::find_if(remotes, matchesThisMachine); remote != remotes.end())
            required_.children.push_back(
                listLike(*remote, "allowed_sandbox_modes", remote->itemsAt("allowed_sandbox_modes")));
        if (const Setting* mode = managed.member("sandbox_mode"))
            required_.children.push_back(
                listLike(*mode, "allowed_sandbox_modes", {{Setting::Type::Text, {}, "read-only"}, *mode}));
        if (const Setting* approval = managed.member("approval_policy"))
            required_.children.push_back(listLike(*approval, "allowed_approval_policies", {*approval}));
    }

    void checkModes() {
        constexpr std::array<std::string_view, 4> known{"read-only", "workspace-write", "danger-full-access",
                                                        "external-sandbox"};
        const Setting* modes = required_.member("allowed_sandbox_modes");
        if (modes == nullptr)
            return;
        for (const Setting& mode : modes->children)
            if (std::ranges::count(known, mode.text) == 0)
                refuse(mode, fmt::format("No sandbox mode is named {}.", quotedSetting(mode.text)));
        if (std::ranges::count(modes->children, "read-only", &Setting::text) == 0)
            refuse(*modes, R"(allowed_sandbox_modes must hold "read-only".)");
    }

    void chooseApproval() {
        if (const Setting* own = settings_.merged.member("approval_policy"))
            settings_.approval = own->text;
        const Setting* allowed = required_.member("allowed_approval_policies");
        if (allowed != nullptr && allowed->children.empty())
            refuse(*allowed, "allowed_approval_policies cannot be empty.");
        else if (allowed != nullptr &&
                 std::ranges::count(allowed->children, settings_.approval, &Setting::text) == 0)
            settings_.approval = allowed->children.front().text;
    }

    void addProfiles() {
        for (const Setting& profile : required_.itemsAt("permissions")) {
            if (profile.key == "filesystem")
                continue;
            Setting profiles = settings_.merged.take("permissions")
                                   .value_or(Setting{.key = "permissions", .place = profile.place});
            if (const Setting* own = profiles.member(profile.key))
                refuse(*own, fmt::format("The profile {} is also defined in {}; give yours another name.",
                                         quotedSetting(profile.key), profile.place.text(reading_.machine)));
            profiles.children.push_back(profile);
            settings_.merged.children.push_back(std::move(profiles));
        }
    }

    // With a list of allowed profiles, no mode counts, and a profile that is not on it gives way to the
    // default.
    void chooseProfile() {
        const Setting* allowed = required_.member("allowed_permission_profiles");
        const Setting* named = required_.member("default_permissions");
        if (allowed == nullptr) {
            if (named != nullptr)
                refuse(*named, "Here default_permissions needs [allowed_permission_profiles].");
            return;
        }
        const auto isAllowed = [allowed](std::string_view name) {
            return allowed->member(name) != nullptr && allowed->member(name)->text == "true";
        };
        for (const Setting& entry : allowed->children)
            if (!isDefined(entry.key))
                refuse(entry, fmt::format("No profile is named {}.", quotedSetting(entry.key)));
        const Setting fallback =
            named != nullptr
                ? *named
                : Setting{Setting::Type::Text, "default_permissions", ":workspace", {}, allowed->place};
        if (!isAllowed(fallback.text) || (named == nullptr && !isAllowed(":read-only")))
            refuse(fallback, "Set default_permissions to one of the allowed profiles.");

        const Setting* own = settings_.merged.member("default_permissions");
        const Setting& chosen = own != nullptr && isAllowed(own->text) ? *own : fallback;
        if (const std::optional<Setting>& wish = settings_.selector; wish && wish->place != chosen.place)
            reading_.flag(wish->key == "sandbox_mode" ? Flaw::Kind::NoEffect : Flaw::Kind::IdleDenial,
                          wish->place,
                          fmt::format("{} = {} has no effect: {} allows only some profiles, so {} holds.",
                                      wish->key, quotedSetting(wish->text),
                                      allowed->place.text(reading_.machine), quotedSetting(chosen.text)));
        settings_.selector = chosen;
        settings_.overruledBy = *allowed;
    }

private:
    void refuse(const Setting& setting, std::string_view message) {
        reading_.flag(Flaw::Kind::DoesNotStart, setting.place, message);
    }

    bool isDefined(const std::string& profile) const {
        return profile == ":read-only" || profile == ":workspace" || profile == ":danger-full-access" ||
               std::ranges::count(settings_.merged.itemsAt("permissions"), profile, &Setting::key) > 0;
    }

    Reading& reading_;
    CodexSettings& settings_;
    Setting& required_;
};

} // namespace

void applyCodexRequirements(Reading& reading, CodexSettings& settings, const Setting& managed) {
    CodexRequirements requirements(reading, settings);
    requirements.gatherLimits(managed);
    requirements.checkModes();
    requirements.chooseApproval();
    requirements.addProfiles();
    requirements.chooseProfile();
}

} // namespace grantscope
