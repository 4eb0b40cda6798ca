#include "engine/dialects/codex/layers.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/codex/record.h"
#include "engine/dialects/reading/shapes.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr auto codexShapes = std::to_array<KeyShape>({
    {"", Shape::OpenTable},
    {"sandbox_mode", Shape::Text},
    {"default_permissions", Shape::Text},
    {"approval_policy"},
    {"sandbox_workspace_write", Shape::Table},
    {"sandbox_workspace_write.writable_roots", Shape::Texts},
    {"sandbox_workspace_write.exclude_slash_tmp", Shape::Flag},
    {"sandbox_workspace_write.exclude_tmpdir_env_var", Shape::Flag},
    {"sandbox_workspace_write.network_access", Shape::Flag},
    {"permissions", Shape::Table},
    {"permissions.*", Shape::Table},
    {"permissions.*.description"},
    {"permissions.*.extends", Shape::Text},
    {"permissions.*.filesystem", Shape::Table},
    {"permissions.*.filesystem.*"},
    {"permissions.*.workspace_roots", Shape::Table},
    {"permissions.*.workspace_roots.*", Shape::Flag},
    {"permissions.*.network", Shape::OpenTable},
    {"permissions.*.network.enabled", Shape::Flag},
    {"projects", Shape::Table},
    {"projects.*", Shape::OpenTable},
    {"projects.*.trust_level", Shape::Text},
});

constexpr std::array codexSandboxKeys{"sandbox_mode", "default_permissions", "sandbox_workspace_write",
                                      "permissions", "approval_policy"};

std::string codexProjectRoot(const std::string& directory) {
    for (std::string root = directory; root != "/"; root = parentPath(root))
        if (fileKind(joinPath(root, ".git")) != FileKind::Absent)
            return root;
    return directory;
}

// Tables merge by key, and anything else is replaced.
void mergeCodexTable(Setting& table, const Setting& stronger) {
    std::map<std::string, std::size_t> places;
    for (std::size_t index = 0; index < table.children.size(); ++index)
        places[table.children[index].key] = index;
    for (const Setting& member : stronger.children) {
        const auto known = places.find(member.key);
        if (known == places.end())
            table.children.push_back(member);
        else if (Setting& own = table.children[known->second];
                 own.type == Setting::Type::Table && member.type == Setting::Type::Table)
            mergeCodexTable(own, member);
        else
            own = member;
    }
}

std::string valueText(const Setting& setting) {
    std::vector<std::string> items(setting.children.size());
    std::ranges::transform(setting.children, items.begin(), valueText);
    return setting.type == Setting::Type::List   ? '[' + joinText(items, ", ") + ']'
           : setting.type == Setting::Type::Text ? quotedSetting(setting.text)
                                                 : setting.text;
}

class CodexLayers {
public:
    explicit CodexLayers(Reading& reading) : reading_(reading), root_(codexProjectRoot(reading.directory)) {}

    CodexSettings read() {
        // The administrator's files are the strongest, and are needed first: they too say which projects are
        // trusted.
        const std::vector<SettingsFile> files = codexFiles(reading_);
        Setting managed;
        for (const SettingsFile& file : files)
            if (file.scope == "managed")
                managed = parse(reading_.open(file.path, file.scope).value_or(""), file.path);
            else if (file.scope == "requirements")
                settings_.requirements =
                    parseTomlSettings(reading_.open(file.path, file.scope).value_or(""), file.path);
        const auto readEarly = std::ssize(reading_.files);
        for (const SettingsFile& file : files) {
            if (file.scope == "project")
                readProjectFile(file.path, managed);
            else if (file.scope == "managed" || file.scope == "requirements")
                continue;
            else if (const std::optional<std::string> text = reading_.open(file.path, file.scope))
                add(parse(*text, file.path));
            else if (file.scope == "profile")
                reading_.flag(Flaw::Kind::NoEffect, {file.path},
                              "The profile has no effect: its file is absent.");
        }
        std::rotate(reading_.files.begin(), reading_.files.begin() + readEarly, reading_.files.end());
        addFlagsAnd(managed);
        checkCodexValues(reading_, settings_.merged);
        applyCodexRequirements(reading_, settings_, managed);
        settings_.projectIsListed = trustOf(reading_.directory) != nullptr;
        listOtherProjects();
        if (settings_.overruledBy && settings_.editableProfiles().empty())
            reading_.overruledAt = settings_.overruledBy->place;
        if (const Setting* legacy = settings_.merged.member("profile"))
            reading_.flag(Flaw::Kind::DoesNotStart, legacy->place,
                          fmt::format("Codex no longer takes a top-level profile; move its settings to "
                                      "{0}.config.toml, and start Codex with --profile {0}.",
                                      legacy->text));
        return std::move(settings_);
    }

private:
    Setting parse(std::string_view text, const std::string& file) {
        Setting layer = parseTomlSettings(text, file);
        flagMisplacedCodexKeys(reading_, layer);
        checkShapes(reading_, layer, codexShapes, Flaw::Kind::DoesNotStart);
        if (const Setting* table = layer.member("sandbox"))
            reading_.flag(Flaw::Kind::IdleDenial, table->place,
                          "\"sandbox\" has no effect: Codex has no such table; paths go in "
                          "[permissions.NAME.filesystem], as \"~/x\" = \"deny\".");
        return layer;
    }

    // A value that is not TOML is taken as a string.
    Setting parseOverride(const std::string& setting) {
        const std::string source(commandLineSource);
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos)
            throw Error(fmt::format("a setting for Codex is KEY=VALUE, not \"{}\"", setting));
        try {
            return parse(setting, source);
        } catch (const InputError&) {
            return parse(setting.substr(0, equals + 1) + quotedSetting(setting.substr(equals + 1)), source);
        }
    }

    void add(const Setting& layer) {
        const Setting* mode = layer.member("sandbox_mode");
        const Setting* profile = layer.member("default_permissions");
        if (mode != nullptr && profile != nullptr)
            reading_.flag(Flaw::Kind::NoEffect, mode->place,
                          "sandbox_mode has no effect beside default_permissions in this version, although "
                          "Codex's documentation says that it wins; remove one of them.");
        if (mode != nullptr || profile != nullptr)
            settings_.selector = profile != nullptr ? *profile : *mode;
        mergeCodexTable(settings_.merged, layer);
    }

    // The managed file beats the flags, except that a flag can still ask for a profile in place of its mode.
    void addFlagsAnd(const Setting& managed) {
        bool flagNamesProfile = false;
        for (const std::string& setting : reading_.options.overrides) {
            const Setting layer = parseOverride(setting);
            flagNamesProfile = flagNamesProfile || layer.member("default_permissions") != nullptr;
            add(layer);
        }
        add(managed);
        if (flagNamesProfile)
            settings_.selector = *settings_.merged.member("default_permissions");
        if (settings_.selector && settings_.selector->place.file == managed.place.file)
            settings_.overruledBy = settings_.selector;
    }

    // Those with settings of their own, and one without, which stands for the rest.
    void listOtherProjects() {
        bool hasPlainOne = false;
        for (const Setting& project : settings_.merged.itemsAt("projects"))
            if (project.key.starts_with('/') && project.key != reading_.directory &&
                targetKind(project.key) == FileKind::Directory &&
                (fileKind(joinPath(project.key, ".codex/config.toml")) != FileKind::Absent ||
                 !std::exchange(hasPlainOne, true)))
                reading_.otherProjects.push_back(project.key);
    }

    // A directory is trusted by its own entry or its repository's, never by a parent's.
    const Setting* trustOf(const std::string& directory) const {
        const std::optional<Repository> repository = findRepository(reading_.machine, directory);
        const Setting* projects = trusts_ ? &*trusts_ : settings_.merged.member("projects");
        for (const std::string& name :
             {directory, root_, repository ? parentPath(repository->commonDirectory) : root_})
            if (const Setting* entry = projects != nullptr ? projects->member(name) : nullptr)
                if (const Setting* level = entry->member("trust_level"))
                    return level;
        return nullptr;
    }

    void readProjectFile(const std::string& file, const Setting& managed) {
        // No project's file may vouch for another.
        if (!trusts_) {
            trusts_.emplace();
            for (const Setting* layer : {&std::as_const(settings_.merged), &managed})
                if (const Setting* projects = layer->member("projects"))
                    mergeCodexTable(*trusts_, *projects);
        }
        const Setting* trust = trustOf(parentPath(parentPath(file)));
        if (trust == nullptr || trust->text != "trusted")
            return skipUntrusted(file);
        const std::optional<std::string> text = reading_.open(file, "project");
        if (!text)
            return;
        const Setting layer = parse(*text, file);
        for (const char* key : codexSandboxKeys)
            if (const Setting* setting = layer.member(key))
                reportOverrides(*setting, settings_.merged.member(key));
        add(layer);
    }

    void skipUntrusted(const std::string& file) {
        reading_.files.push_back({file, "project", fileKind(file) != FileKind::Absent});
        if (!reading_.files.back().exists)
            return;
        reading_.skipLastFile("the project is not trusted");
        reading_.flag(Flaw::Kind::Remark, {file},
                      "Codex skips this file, since the project is not trusted. Once it is, the file can "
                      "override your denials or select full access.");
    }

    void reportOverrides(const Setting& setting, const Setting* weaker) {
        if (setting.type == Setting::Type::Table) {
            for (const Setting& member : setting.children)
                reportOverrides(member, weaker != nullptr ? weaker->member(member.key) : nullptr);
            return;
        }
        const bool selects = setting.key == "sandbox_mode" || setting.key == "default_permissions";
        if (selects && settings_.selector)
            weaker = &*settings_.selector;
        const bool tightens = setting.text == "deny" || setting.text == "none";
        if (tightens || (weaker != nullptr && valueText(*weaker) == valueText(setting)))
            return;
        reading_.flag(Flaw::Kind::ProjectOverride, setting.place,
                      fmt::format("The project sets {} = {}, {}.", setting.key, valueText(setting),
                                  weaker != nullptr ? fmt::format("in place of {} ({})", valueText(*weaker),
                                                                  weaker->place.text(reading_.machine))
                                                    : "which your own settings do not"));
    }

    Reading& reading_;
    const std::string root_;
    std::optional<Setting> trusts_;
    CodexSettings settings_;
};

} // namespace

std::vector<std::string> CodexSettings::editableProfiles() const {
    const auto definitionIn = [](const Setting& root, const std::string& name) {
        const Setting* profiles = root.member("permissions");
        return profiles != nullptr ? profiles->member(name) : nullptr;
    };
    std::vector<std::string> names;
    std::string name = selector && selector->key == "default_permissions" ? selector->text : "";
    while (definitionIn(merged, name) != nullptr && definitionIn(requirements, name) == nullptr &&
           std::ranges::count(names, name) == 0) {
        names.push_back(name);
        name = definitionIn(merged, name)->textAt("extends");
    }
    return names;
}

std::string codexHome(const Machine& machine) {
    return machine.pathVariable("CODEX_HOME").value_or(joinPath(machine.home(), ".codex"));
}

std::vector<SettingsFile> codexFiles(const Reading& reading) {
    const std::string system = joinPath(reading.options.systemDirectory, "codex");
    const std::string usual = joinPath(codexHome(reading.machine), "config.toml");
    const std::string user = reading.userFile(usual);
    std::vector<SettingsFile> files{{joinPath(system, "config.toml"), "system"}, {user, "user"}};
    if (reading.options.profile)
        files.push_back(
            {joinPath(codexHome(reading.machine), *reading.options.profile + ".config.toml"), "profile"});
    const std::string root = codexProjectRoot(reading.directory);
    const auto first = std::ssize(files);
    for (std::string directory = reading.directory;; directory = parentPath(directory)) {
        const std::string file = joinPath(directory, ".codex/config.toml");
        if (realPath(file) != realPath(usual) && realPath(file) != realPath(user))
            files.insert(files.begin() + first, {file, "project"});
        if (directory == root)
            break;
    }
    files.push_back({joinPath(system, "managed_config.toml"), "managed"});
    files.push_back({joinPath(system, "requirements.toml"), "requirements"});
    return reading.options.alone ? std::vector<SettingsFile>{{user, "user"}} : files;
}

CodexSettings readCodexLayers(Reading& reading) {
    return CodexLayers(reading).read();
}

} // namespace grantscope
