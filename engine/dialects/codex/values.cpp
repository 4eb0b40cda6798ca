#include "engine/base/text.h"
#include "engine/dialects/codex/layers.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

void requireOneOf(Reading& reading, const Setting* setting, const std::vector<std::string>& values) {
    if (setting != nullptr && std::ranges::count(values, setting->text) == 0)
        reading.flag(Flaw::Kind::DoesNotStart, setting->place,
                     fmt::format(R"({} is one of "{}".)", setting->key, joinText(values, R"(", ")")));
}

// People add a line at the end of the file, where it belongs to the last table.
void flagMisplacedIn(Reading& reading, Setting& table, const std::string& name) {
    const bool stopsStart = name == "features" || name == "permissions" || name == "projects" ||
                            (name.starts_with("permissions.") && name.ends_with(".filesystem"));
    std::erase_if(table.children, [&](const Setting& member) {
        if (member.type == Setting::Type::Table ||
            (member.key != "sandbox_mode" && member.key != "default_permissions" &&
             member.key != "approval_policy"))
            return false;
        const std::string remedy = name.starts_with("profiles.")
                                       ? fmt::format("move it to {}.config.toml, which --profile reads",
                                                     name.substr(name.find('.') + 1))
                                       : "move it above the first table";
        reading.flag(stopsStart ? Flaw::Kind::DoesNotStart : Flaw::Kind::NoEffect, member.place,
                     fmt::format("{} {} under [{}]; {}.", member.key,
                                 stopsStart ? "cannot lie" : "has no effect", name, remedy));
        return true;
    });
    for (Setting& member : table.children)
        if (member.type == Setting::Type::Table)
            flagMisplacedIn(reading, member, name + '.' + member.key);
}

} // namespace

void flagMisplacedCodexKeys(Reading& reading, Setting& layer) {
    for (Setting& member : layer.children)
        if (member.type == Setting::Type::Table)
            flagMisplacedIn(reading, member, member.key);
}

void checkCodexValues(Reading& reading, const Setting& merged) {
    requireOneOf(reading, merged.member("sandbox_mode"),
                 {"read-only", "workspace-write", "danger-full-access"});
    for (const Setting& project : merged.itemsAt("projects"))
        requireOneOf(reading, project.member("trust_level"), {"trusted", "untrusted"});
    const Setting* approval = merged.member("approval_policy");
    if (approval != nullptr && approval->text == "untrusted")
        reading.flag(Flaw::Kind::DoesNotStart, approval->place,
                     R"(Codex no longer takes approval_policy = "untrusted"; take the line out.)");
    else if (approval != nullptr && approval->member("granular") == nullptr)
        requireOneOf(reading, approval, {"on-request", "on-failure", "never"});
    for (const Setting& feature : merged.itemsAt("features"))
        if (feature.type != Setting::Type::Flag && feature.type != Setting::Type::Table)
            reading.flag(
                Flaw::Kind::DoesNotStart, feature.place,
                fmt::format("{} lies under [features], where it must be true or false.", feature.key));
}

} // namespace grantscope
