#include "engine/dialects/codex/permissions.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::array codexMinimalRoots{"/bin", "/sbin",  "/usr",       "/etc",
                                       "/lib", "/lib64", "/nix/store", "/run/current-system/sw"};

constexpr std::string_view requiredDenials = "permissions.filesystem.deny_read";

class CodexResolver {
public:
    CodexResolver(Reading& reading, const CodexSettings& settings) : reading_(reading), settings_(settings) {}

    CodexPermissions resolve() {
        const std::optional<Setting>& selector = settings_.selector;
        const Setting* profiles = settings_.merged.member("permissions");
        if (!selector) {
            if (profiles != nullptr && !profiles->children.empty())
                refuse(profiles->children.front(),
                       fmt::format("Nothing selects a profile; put default_permissions = {} at the top.",
                                   quotedSetting(profiles->children.front().key)));
            const std::string name = settings_.projectIsListed ? ":workspace" : ":read-only";
            reading_.facts.push_back({"Permissions", name + ", by default"});
            addBuiltInProfile(name, {std::string(builtInSource)}, "Codex's default of " + name);
        } else {
            reading_.facts.push_back({"Permissions", selector->text});
            const std::string written = fmt::format("{} = {}", selector->key, quotedSetting(selector->text));
            selector->key == "sandbox_mode" ? addMode(*selector, written) : addProfile(*selector, written);
        }
        reportUnusedSettings();
        result_.isUnconfined = selector && selector->text.ends_with("danger-full-access");
        keepToAllowedModes();
        addRequiredDenials();
        return std::move(result_);
    }

private:
    void refuse(const Setting& setting, std::string_view message) {
        reading_.flag(Flaw::Kind::DoesNotStart, setting.place, message);
    }

    RuleId addEntry(RuleKind kind, const std::string& path, const Place& place, const std::string& written) {
        const std::string normal = normalPath(path);
        result_.entries.push_back({normal, reading_.add(kind, normal, place, written)});
        return result_.entries.back().rule;
    }

    // For a path that a setting spells out.
    RuleId addNamed(RuleKind kind, const std::string& path, const Place& place, const std::string& written) {
        const RuleId id = addEntry(kind, asCodexKeepsIt(path, kind, place, written), place, written);
        result_.entries.back().isNamed = true;
        return id;
    }

    std::string asCodexKeepsIt(std::string path, RuleKind kind, const Place& place,
                               const std::string& written) {
        const std::string meant = path;
        if (std::erase_if(path, [](char letter) {
                return droppedFromCodexPaths.find(letter) != std::string_view::npos;
            }) > 0)
            reading_.flag(kind == RuleKind::Deny ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect, place,
                          fmt::format("{} has no effect: Codex drops each tab and line break from a path{}.",
                                      written, kind == RuleKind::Deny ? "; write ? in its place" : ""),
                          meant);
        return path;
    }

    void addTemporary(RuleKind kind, bool slashTmp, bool tmpdir, const Place& place,
                      const std::string& written) {
        if (slashTmp)
            reading_.keepQuiet(addEntry(kind, "/tmp", place, written));
        if (const std::optional<std::string> path = reading_.machine.pathVariable("TMPDIR"); path && tmpdir)
            reading_.keepQuiet(addEntry(kind, *path, place, written));
    }

    void addBuiltInProfile(std::string_view name, const Place& place, const std::string& written) {
        addEntry(name == ":danger-full-access" ? RuleKind::Write : RuleKind::Read, "/", place, written);
        if (name != ":workspace")
            return;
        for (const std::string& root : workspaceRoots_)
            addEntry(RuleKind::Write, root, place, written);
        addTemporary(RuleKind::Write, true, true, place, written);
    }

    std::string directoryOf(const Setting& setting) const {
        return setting.place.file.starts_with('/') ? parentPath(setting.place.file) : reading_.directory;
    }

    void addMode(const Setting& mode, const std::string& written) {
        addBuiltInProfile(':' + mode.text, mode.place, written);
        if (mode.text != "workspace-write")
            return;
        const Setting& merged = settings_.merged;
        addEntry(RuleKind::Write, reading_.directory, mode.place, written);
        addTemporary(RuleKind::Write, !merged.isTrue("sandbox_workspace_write.exclude_slash_tmp"),
                     !merged.isTrue("sandbox_workspace_write.exclude_tmpdir_env_var"), mode.place, written);
        for (const Setting& root : merged.itemsAt("sandbox_workspace_write.writable_roots")) {
            const RuleId id =
                addNamed(RuleKind::Write, expandTilde(reading_.machine, root.text, directoryOf(root)),
                         root.place, "writable_roots " + quotedSetting(root.text));
            if (reading_.rules[id].state != RuleState::Missing)
                continue;
            if (const std::optional<std::string> meant = meantAsHome(root.text))
                reading_.ignore(id, "Codex expands no variable; write " + quotedSetting(*meant));
            else if (hasGlobCharacter(root.text))
                reading_.ignore(id, "a writable root is no pattern; name each directory");
            else if (!root.text.starts_with('/') && !root.text.starts_with('~'))
                reading_.ignore(
                    id, fmt::format("a relative root lies in {}, not in the project, and it is absent there",
                                    reading_.machine.abbreviate(directoryOf(root))));
        }
        if (merged.isTrue("sandbox_workspace_write.network_access"))
            result_.networkEnabledBy = merged.find("sandbox_workspace_write.network_access");
    }

    // The named profile and its parents, child first. Gives the setting that names a built-in one, if any
    // does.
    const Setting* collectProfiles(const Setting& selector) {
        const Setting* profiles = settings_.merged.member("permissions");
        for (const Setting* name = &selector; name != nullptr; name = chain_.back()->member("extends")) {
            if (name->text == ":read-only" || name->text == ":workspace" ||
                (name->text == ":danger-full-access" && name == &selector))
                return name;
            const Setting* profile = profiles != nullptr ? profiles->member(name->text) : nullptr;
            if (profile == nullptr || std::ranges::find(chain_, profile) != chain_.end()) {
                refuse(*name,
                       fmt::format(profile != nullptr ? fmt::runtime("The profile {} extends itself.")
                                   : name->text.starts_with(':')
                                       ? fmt::runtime("{} cannot be used here; use :read-only or :workspace.")
                                       : fmt::runtime("No profile is named {}."),
                                   quotedSetting(name->text)));
                break;
            }
            chain_.push_back(profile);
        }
        return nullptr;
    }

    // The members of a table in all of the profiles. A child replaces only an entry that is spelt the same.
    std::vector<const Setting*> inherited(std::string_view table) const {
        std::vector<const Setting*> members;
        std::set<std::string_view> seen;
        for (const Setting* profile : chain_)
            for (const Setting& member : profile->itemsAt(table))
                if (seen.insert(member.key).second || member.type == Setting::Type::Table)
                    members.push_back(&member);
        return members;
    }

    void addProfile(const Setting& selector, const std::string& written) {
        const Setting* builtIn = collectProfiles(selector);
        for (const Setting* root : inherited("workspace_roots"))
            if (root->text == "true")
                workspaceRoots_.push_back(expandTilde(reading_.machine, root->key, reading_.directory));
        const std::vector<const Setting*> members = inherited("filesystem");
        for (const Setting* member : members)
            if (member->key == "glob_scan_max_depth")
                std::from_chars(member->text.data(), member->text.data() + member->text.size(), globDepth_);
        for (const Setting* member : members)
            if (member->key != "glob_scan_max_depth")
                addMember(*member);
        if (builtIn != nullptr) {
            const auto own = std::ssize(result_.entries);
            addBuiltInProfile(builtIn->text, builtIn->place,
                              builtIn == &selector ? written : "extends = " + quotedSetting(builtIn->text));
            dropReplaced(own);
        }
        for (const Setting* member : inherited("network")) {
            if (member->key == "enabled" && member->text == "true")
                result_.networkEnabledBy = member;
            if (member->key == "domains" && result_.domains == nullptr)
                result_.domains = member;
        }
    }

    // A built-in parent is spelt in tokens, so the child's tokens replace its entries.
    void dropReplaced(std::ptrdiff_t firstOfParent) {
        const auto replaced = [this](const CodexEntry& entry) {
            if (!namedByToken_.contains(entry.path))
                return false;
            reading_.keepQuiet(entry.rule);
            reading_.ignore(entry.rule, "the profile replaces it");
            return true;
        };
        std::vector<CodexEntry>& entries = result_.entries;
        entries.erase(std::remove_if(entries.begin() + firstOfParent, entries.end(), replaced),
                      entries.end());
    }

    std::optional<std::vector<std::string>> rootsOf(const Setting& member) {
        const std::string& key = member.key;
        if (key == ":root" || key == ":slash_tmp")
            return std::vector<std::string>{key == ":root" ? "/" : "/tmp"};
        if (key == ":minimal")
            return std::vector<std::string>(codexMinimalRoots.begin(), codexMinimalRoots.end());
        if (key == ":workspace_roots" || key == ":project_roots")
            return workspaceRoots_;
        if (key == ":tmpdir") {
            const std::optional<std::string> path = reading_.machine.pathVariable("TMPDIR");
            return path ? std::vector{*path} : std::vector<std::string>();
        }
        if (key.starts_with('/') || key == "~" || key.starts_with("~/"))
            return std::vector{expandTilde(reading_.machine, key, "/")};
        if (key.starts_with(':'))
            reading_.flag(
                member.text == "deny" ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect, member.place,
                fmt::format("{} has no effect: Codex ignores a token that it does not know; write {}.",
                            quotedSetting(key),
                            key == ":home" ? R"("~")" : R"(a path, or ":workspace_roots")"));
        else
            refuse(member, fmt::format("{} must begin with /, ~/ or a token; write {}.", quotedSetting(key),
                                       meantAsHome(key) ? quotedSetting(meantAsHome(key).value_or(""))
                                                        : R"(it in the table ":workspace_roots")"));
        return std::nullopt;
    }

    void addMember(const Setting& member) {
        const std::optional<std::vector<std::string>> roots = rootsOf(member);
        if (!roots)
            return;
        const bool isToken = member.key.starts_with(':');
        if (member.type != Setting::Type::Table) {
            for (const std::string& root : *roots)
                isToken ? addAccess(member, member, root, ".")
                        : addAccess(member, member, "/", root.substr(1));
            return;
        }
        for (const Setting& below : member.children) {
            const std::vector<std::string_view> names = splitText(below.key, '/');
            if (!seenBelow_.emplace(member.key, below.key).second)
                continue;
            if (below.key != "." && (below.key.empty() || names.front().empty() || names.front() == "." ||
                                     std::ranges::find(names, "..") != names.end()))
                refuse(below, fmt::format(R"({} must be "." or lie below it, with no ./ or .. in it.)",
                                          quotedSetting(below.key)));
            else
                for (const std::string& root : *roots)
                    addAccess(member, below, root, below.key);
        }
    }

    void addAccess(const Setting& member, const Setting& entry, const std::string& root,
                   const std::string& below) {
        const bool denies = entry.text == "deny" || entry.text == "none";
        if (!denies && entry.text != "read" && entry.text != "write")
            return refuse(entry,
                          fmt::format(R"({} must be "read", "write" or "deny".)", quotedSetting(entry.key)));
        const RuleKind kind = denies                 ? RuleKind::Deny
                              : entry.text == "read" ? RuleKind::Read
                                                     : RuleKind::Write;
        const std::string written =
            fmt::format("{} = {}", quotedSetting(entry.key), quotedSetting(entry.text));
        const std::string stem = denies ? below : below == "**" ? "." : withoutSubtreeSuffix(below);
        if (denies && hasGlobCharacter(below))
            return addDenyGlob(root, below, entry, written);
        if (hasGlobCharacter(stem))
            return refuse(entry,
                          fmt::format("{} is a pattern, which can only be denied; name each directory.",
                                      quotedSetting(entry.key)));
        const RuleId id = addNamed(kind, joinPath(root, stem), entry.place, written);
        result_.entries.back().isNamed = !member.key.starts_with(':');
        if (member.key.starts_with(':') && below == ".") {
            namedByToken_.insert(root);
            if (member.key == ":minimal")
                reading_.keepQuiet(id);
        }
    }

    void addDenyGlob(const std::string& root, const std::string& pattern, const Setting& entry,
                     const std::string& written) {
        Glob glob = Glob::in(root, asCodexKeepsIt(pattern, RuleKind::Deny, entry.place, written),
                             GlobSyntax::Ripgrep);
        if (glob.base == "/")
            return refuse(entry, fmt::format("A pattern must begin in a named directory; write {}.",
                                             quotedSetting("~/" + pattern)));
        glob.depthLimit = globDepth_;
        result_.denyGlobRules.push_back(
            reading_.add(RuleKind::Deny, joinPath(root, pattern), entry.place, written));
        result_.denyGlobs.push_back(std::move(glob));
    }

    void reportUnusedSettings() {
        const std::optional<Setting>& selector = settings_.selector;
        if (!selector)
            return;
        const std::string chosen = fmt::format("{} = {} ({})", selector->key, quotedSetting(selector->text),
                                               selector->place.text(reading_.machine));
        const Setting* legacy = settings_.merged.member("sandbox_workspace_write");
        if (legacy != nullptr && selector->text != "workspace-write")
            reading_.flag(Flaw::Kind::NoEffect, legacy->place,
                          fmt::format("sandbox_workspace_write has no effect under {}.", chosen));
        const Setting* named = settings_.merged.member("default_permissions");
        if (named != nullptr && selector->key == "sandbox_mode")
            reading_.flag(Flaw::Kind::IdleDenial, named->place,
                          fmt::format("The profile {} has no effect: {} is in a stronger layer.",
                                      quotedSetting(named->text), chosen));
        else if (const Setting* profiles = settings_.merged.member("permissions");
                 profiles && named == nullptr)
            reading_.flag(
                Flaw::Kind::IdleDenial, profiles->place,
                fmt::format("No profile has any effect under {}; replace that with default_permissions.",
                            chosen));
    }

    // The mode that the requirements take the permissions for, however those were written.
    std::string_view impliedMode() const {
        std::set<std::string> writable;
        for (const CodexEntry& entry : result_.entries)
            if (reading_.rules[entry.rule].kind == RuleKind::Write)
                writable.insert(entry.path);
        const bool narrows = result_.deniesReads(reading_) ||
                             std::ranges::any_of(result_.entries, [&writable](const CodexEntry& entry) {
                                 return !writable.contains(entry.path);
                             });
        return writable.contains("/") && !narrows ? "danger-full-access"
               : writable.empty()                 ? "read-only"
                                                  : "workspace-write";
    }

    // Permissions that are not allowed give way to read-only ones, which keep only their denials.
    void keepToAllowedModes() {
        const std::string_view mode = impliedMode();
        const Setting* limit = settings_.requirements.member("allowed_sandbox_modes");
        if (limit == nullptr || std::ranges::count(limit->children, mode, &Setting::text) > 0)
            limit = mode == "danger-full-access" ? settings_.requirements.find(requiredDenials) : nullptr;
        if (limit == nullptr || limit->children.empty())
            return;
        const Place& place = settings_.selector ? settings_.selector->place : limit->place;
        const std::string why =
            fmt::format("{} does not allow {}", limit->place.text(reading_.machine), mode);
        if (mode == "danger-full-access" && settings_.approval == "never")
            reading_.flag(
                Flaw::Kind::DoesNotStart, place,
                fmt::format(R"({}, and Codex will not fall back under approval_policy = "never".)", why));
        else
            reading_.flag(
                Flaw::Kind::NoEffect, place,
                fmt::format("Codex falls back to reading everything that is not denied, and writing "
                            "nothing: {}.",
                            why));
        std::erase_if(result_.entries, [&](const CodexEntry& entry) {
            const bool admits = reading_.rules[entry.rule].admits();
            if (admits) {
                reading_.keepQuiet(entry.rule);
                reading_.ignore(entry.rule, why);
            }
            return admits;
        });
        addEntry(RuleKind::Read, "/", limit->place, "the fall back to read-only");
        result_.networkEnabledBy = result_.domains = nullptr;
        result_.isUnconfined = false;
        reading_.facts.back().value += ", which falls back to :read-only";
    }

    void addRequiredDenials() {
        std::vector<CodexEntry> grants = result_.entries;
        std::erase_if(grants, [this](const CodexEntry& entry) {
            return !entry.isNamed || !reading_.rules[entry.rule].admits();
        });
        const std::string helpers = joinPath(codexHome(reading_.machine), "tmp");
        for (const Setting& denial : settings_.requirements.itemsAt(requiredDenials)) {
            const std::string path = expandTilde(reading_.machine, denial.text, directoryOf(denial));
            const std::string written = "deny_read " + quotedSetting(denial.text);
            const bool isGlob = hasGlobCharacter(denial.text);
            if (isGlob)
                addDenyGlob("/", path.substr(1), denial, written);
            else
                addNamed(RuleKind::Deny, path, denial.place, written);
            const GlobSet pattern(isGlob ? std::vector{Glob::in("/", path, GlobSyntax::Ripgrep)}
                                         : std::vector<Glob>());
            // Codex compares the names as they are written, and follows no link.
            const auto covers = [&](const std::string& name) {
                return isGlob ? !pattern.matching(name).empty() : isWithin(name, path);
            };
            for (const CodexEntry& grant : grants)
                if (covers(grant.path))
                    reading_.flag(Flaw::Kind::DoesNotStart, reading_.placeOf(grant.rule),
                                  fmt::format("{} contradicts {} ({}).", reading_.rules[grant.rule].note,
                                              written, denial.place.text(reading_.machine)),
                                  grant.path);
            if (covers(joinPath(helpers, "arg0-linux/codex-arg0")))
                refuse(denial, fmt::format("{} covers {}, from which Codex runs its own helpers.", written,
                                           reading_.machine.abbreviate(helpers)));
        }
    }

    Reading& reading_;
    const CodexSettings& settings_;
    CodexPermissions result_;
    std::vector<const Setting*> chain_;
    std::vector<std::string> workspaceRoots_{reading_.directory};
    std::set<std::string> namedByToken_;
    std::set<std::pair<std::string, std::string>> seenBelow_;
    int globDepth_ = INT_MAX;
};

} // namespace

bool CodexPermissions::deniesReads(const Reading& reading) const {
    return !denyGlobs.empty() || std::ranges::any_of(entries, [&reading](const CodexEntry& entry) {
        return reading.rules[entry.rule].kind == RuleKind::Deny;
    });
}

CodexPermissions resolveCodexPermissions(Reading& reading, const CodexSettings& settings) {
    return CodexResolver(reading, settings).resolve();
}

} // namespace grantscope
