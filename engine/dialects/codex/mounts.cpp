#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/codex/permissions.h"

#include <algorithm>
#include <fmt/format.h>

// Codex binds what is readable, and masks the denials that lie above write roots. It then binds each write
// root with the read-only and denied paths in it, and last masks the other denials. Nothing is bound again
// for reading, which is why `read` cannot follow `deny`.
namespace grantscope {
namespace {

// Directly in each write root, these stay read-only unless they are granted by name.
constexpr std::array codexProtectedNames{".git", ".codex", ".agents", ".aws"};

class CodexMounter {
public:
    CodexMounter(Reading& reading, const CodexPermissions& permissions)
        : reading_(reading), permissions_(permissions),
          shell_(std::make_unique<ShellChannel>(reading.machine)) {}

    std::unique_ptr<ShellChannel> mountAll() {
        chooseEntries();
        expandGlobs();
        if (const auto root = chosen_.find("/"); root != chosen_.end() &&
                                                 kindOf(root->second) == RuleKind::Write &&
                                                 denials_.empty() && readRoots_.empty()) {
            shell_->mountEverything(reading_, root->second);
            return std::move(shell_);
        }
        for (const CodexEntry& root : readRoots_)
            if (targetKind(root.path) != FileKind::Absent && (root.path == "/" || !readsEverything()))
                bind(isInWriteRoot(root.path) ? realPath(root.path) : root.path, false, root.rule);
        shell_->mountOwnDevAndProc(reading_);
        for (const CodexEntry& denial : denials_)
            if (!isInWriteRoot(denial.path) && holdsWriteRoot(denial.path))
                mask(denial);
        for (const CodexEntry& root : writeRoots_)
            bindWriteRoot(root);
        for (const CodexEntry& denial : denials_)
            if (!isInWriteRoot(denial.path) && !holdsWriteRoot(denial.path))
                mask(denial);
        finish();
        return std::move(shell_);
    }

private:
    RuleKind kindOf(RuleId rule) const { return reading_.rules[rule].kind; }

    bool readsEverything() const { return !readRoots_.empty() && readRoots_.front().path == "/"; }

    static void sortByDepth(std::vector<CodexEntry>& entries) {
        std::ranges::stable_sort(entries, {},
                                 [](const CodexEntry& entry) { return pathComponents(entry.path).size(); });
    }

    // On one path, deny beats write, which beats read.
    void chooseEntries() {
        const auto strength = [this](RuleId rule) {
            return kindOf(rule) == RuleKind::Deny ? 2 : kindOf(rule) == RuleKind::Write ? 1 : 0;
        };
        for (const CodexEntry& entry : permissions_.entries)
            if (RuleId& rule = chosen_.emplace(entry.path, entry.rule).first->second;
                strength(entry.rule) > strength(rule))
                rule = entry.rule;
        for (const auto& [path, rule] : chosen_) {
            if (kindOf(rule) == RuleKind::Read)
                readRoots_.push_back({path, rule});
            else if (kindOf(rule) == RuleKind::Deny && path != "/")
                denials_.push_back({path, rule});
            else if (kindOf(rule) == RuleKind::Write && targetKind(path) != FileKind::Absent)
                writeRoots_.push_back({path, rule});
        }
        for (const CodexEntry& root : writeRoots_)
            writablePaths_.insert({root.path, realPath(root.path)});
        sortByDepth(writeRoots_);
    }

    void expandGlobs() {
        const std::vector<std::vector<GlobMatch>> matches = GlobSet(permissions_.denyGlobs).expand(false);
        std::set<std::string> seen;
        for (const CodexEntry& denial : denials_)
            seen.insert(denial.path);
        for (std::size_t index = 0; index < matches.size(); ++index) {
            const RuleId rule = permissions_.denyGlobRules[index];
            const GlobMatch* missed = nullptr;
            for (const GlobMatch& match : matches[index]) {
                if (match.kind == FileKind::Regular)
                    reading_.rules[rule].state = RuleState::Active;
                if (match.kind == FileKind::Regular && seen.insert(realPath(match.path)).second)
                    denials_.push_back({realPath(match.path), rule});
                else if (missed == nullptr &&
                         (match.kind == FileKind::Link || match.kind == FileKind::Directory))
                    missed = match.kind == FileKind::Link || !reading_.rules[rule].path.ends_with("**")
                                 ? &match
                                 : nullptr;
            }
            if (missed != nullptr)
                reading_.flag(
                    Flaw::Kind::IdleDenial, reading_.placeOf(rule),
                    fmt::format(
                        "{} has no effect on {}: a pattern covers regular files only; add {} = \"deny\".",
                        reading_.rules[rule].note, reading_.machine.abbreviate(missed->path),
                        quotedSetting(reading_.machine.abbreviate(realPath(missed->path)))),
                    missed->path);
        }
        sortByDepth(denials_);
        shell_->whenMatched(permissions_.denyGlobs, permissions_.denyGlobRules, false);
    }

    bool isInWriteRoot(const std::string& path) const {
        return std::ranges::any_of(writablePaths_,
                                   [&path](const std::string& root) { return isWithin(path, root); });
    }

    bool holdsWriteRoot(const std::string& path) const {
        return std::ranges::any_of(writablePaths_,
                                   [&path](const std::string& root) { return isWithin(root, path); });
    }

    void bind(const std::string& path, bool writable, RuleId rule) {
        shell_->mount(reading_, path, ForeignMount::bind(path, writable, rule));
    }

    // A command could repoint such a link, so Codex refuses to rely on it.
    bool crossesWritableLink(const CodexEntry& entry) {
        for (std::string step = entry.path; step != "/"; step = parentPath(step))
            if (fileKind(step) == FileKind::Link && isInWriteRoot(step)) {
                reading_.flag(
                    Flaw::Kind::DoesNotStart, reading_.placeOf(entry.rule),
                    fmt::format(
                        "Codex stops at {}: {} is a link that a command could repoint; name {} instead.",
                        reading_.rules[entry.rule].note, reading_.machine.abbreviate(step),
                        reading_.machine.abbreviate(realPath(entry.path))),
                    entry.path);
                return true;
            }
        return false;
    }

    // The file that Codex puts there is deleted at once, and nothing can be mounted on a deleted file.
    void mountEmptyFile(const CodexEntry& entry, const std::string& point, const ForeignMount& file) {
        const std::string inside = shell_->mounts.follow(point).path;
        if (const Landing held = shell_->mounts.at(inside);
            held.point == inside && held.mount->isFile && fileKind(held.hostPath) == FileKind::Absent)
            reading_.flag(Flaw::Kind::DoesNotStart, reading_.placeOf(entry.rule),
                          fmt::format("Codex stops at {}: {} is already blocked by {}; keep one rule for it.",
                                      reading_.rules[entry.rule].note, reading_.machine.abbreviate(inside),
                                      reading_.describe(held.mount->rule.value())),
                          entry.path);
        shell_->mount(reading_, point, file);
    }

    // An absent path is kept from being made by a file in the place of its first absent part.
    void holdAbsent(const CodexEntry& entry, ForeignMount holder) {
        const std::string point = firstAbsentPart(entry.path);
        holder.isFile = true;
        holder.source = point;
        if (isInWriteRoot(point))
            mountEmptyFile(entry, point, holder);
    }

    void mask(const CodexEntry& denial) {
        const bool showsAsLink =
            std::ranges::any_of(shell_->mounts.follow(denial.path).links, &FollowedLink::last);
        if (crossesWritableLink(denial) || showsAsLink) {
            // It does not start; the target is masked so that verdicts show what was meant.
            shell_->mount(reading_, denial.path, ForeignMount::mask(denial.rule));
            shell_->mounts.mount(realPath(denial.path), ForeignMount::mask(denial.rule));
            return;
        }
        const FileKind kind = targetKind(denial.path);
        if (kind == FileKind::Absent)
            return holdAbsent(denial, denial.path == firstAbsentPart(denial.path)
                                          ? ForeignMount::mask(denial.rule)
                                          : ForeignMount::bind(denial.path, false, denial.rule));
        if (kind != FileKind::Directory)
            return mountEmptyFile(denial, denial.path, ForeignMount::mask(denial.rule));
        shell_->mount(reading_, denial.path, {ForeignMount::Kind::Mask, denial.rule});
        for (const std::string& root : writablePaths_)
            if (isWithin(root, denial.path))
                shell_->mounts.makeDirectory(targetKind(root) == FileKind::Directory ? root
                                                                                     : parentPath(root));
        shell_->mounts.remountReadOnly(denial.path);
    }

    std::vector<CodexEntry> protectedIn(const CodexEntry& root, const std::string& real) {
        std::vector<CodexEntry> entries;
        const auto protect = [&](const std::string& path, std::string_view name) {
            entries.push_back({path, reading_.addBuiltIn(
                                         RuleKind::DenyWrite, path,
                                         fmt::format("Codex's own protection of {} in a write root", name))});
        };
        for (const char* name : codexProtectedNames)
            if (!chosen_.contains(joinPath(root.path, name)))
                protect(joinPath(real, name), name);
        constexpr std::string_view pointer = "gitdir:";
        const std::string text = readRegularFile(joinPath(real, ".git"), PATH_MAX).value_or("");
        if (text.starts_with(pointer))
            if (const std::string target =
                    normalPath(joinPath(real, trimmed(std::string_view(text).substr(pointer.size()))));
                !chosen_.contains(target) && isInWriteRoot(target) && fileKind(target) != FileKind::Absent)
                protect(target, "what .git points to");
        return entries;
    }

    // The entries strictly inside a write root, at their places under its real name.
    static std::vector<CodexEntry> inside(const CodexEntry& root, const std::string& real,
                                          const std::vector<CodexEntry>& entries) {
        std::vector<CodexEntry> found;
        for (const CodexEntry& entry : entries)
            if (isWithin(entry.path, root.path))
                found.push_back({rebasePath(entry.path, root.path, real), entry.rule});
            else if (isWithin(entry.path, real))
                found.push_back(entry);
        return found;
    }

    void bindWriteRoot(const CodexEntry& root) {
        const std::string real = realPath(root.path);
        bind(real, true, root.rule);
        if (fileKind(real) != FileKind::Directory)
            return reading_.flag(Flaw::Kind::DoesNotStart, reading_.placeOf(root.rule),
                                 fmt::format("Codex stops at {}: only a directory can be writable; grant {}.",
                                             reading_.rules[root.rule].note,
                                             reading_.machine.abbreviate(parentPath(real))),
                                 root.path);
        std::vector<CodexEntry> readOnly = inside(root, real, readRoots_);
        std::erase_if(readOnly, [&real](const CodexEntry& entry) { return entry.path == real; });
        std::ranges::move(protectedIn(root, real), std::back_inserter(readOnly));
        sortByDepth(readOnly);
        for (const CodexEntry& entry : readOnly) {
            if (crossesWritableLink(entry))
                continue;
            if (targetKind(entry.path) != FileKind::Absent || kindOf(entry.rule) == RuleKind::DenyWrite)
                bind(entry.path, false, entry.rule);
            else
                holdAbsent(entry, ForeignMount::bind(entry.path, false, entry.rule));
        }
        // Only in a write root does Codex leave out a denial that another one covers.
        std::vector<std::string> masked;
        for (const CodexEntry& denial : inside(root, real, denials_))
            if (std::ranges::none_of(
                    masked, [&denial](const std::string& path) { return isWithin(denial.path, path); })) {
                mask(denial);
                if (fileKind(denial.path) == FileKind::Directory)
                    masked.push_back(denial.path);
            }
    }

    void finish() {
        std::vector<RuleId> rules;
        for (const CodexEntry& entry : permissions_.entries)
            if (entry.path != "/")
                rules.push_back(entry.rule);
        shell_->ignoreOverruled(reading_, rules);
        for (const auto& [path, rule] : chosen_) {
            const bool underMask = shell_->mounts.at(realPath(path)).mount->kind == ForeignMount::Kind::Mask;
            if (targetKind(path) == FileKind::Absent && !(underMask && kindOf(rule) == RuleKind::Read))
                shell_->whenPresent(realPath(path), rule);
        }
    }

    Reading& reading_;
    const CodexPermissions& permissions_;
    std::unique_ptr<ShellChannel> shell_;
    std::map<std::string, RuleId> chosen_;
    std::vector<CodexEntry> readRoots_, writeRoots_, denials_;
    std::set<std::string> writablePaths_; ///< the write roots, by name and by real name
};

} // namespace

std::unique_ptr<ShellChannel> mountAsCodex(Reading& reading, const CodexPermissions& permissions) {
    return CodexMounter(reading, permissions).mountAll();
}

} // namespace grantscope
