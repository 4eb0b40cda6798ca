#include "engine/secrets/secret_search.h"

#include "engine/base/resolve.h"
#include "engine/secrets/known_places.h"

#include <algorithm>
#include <unordered_map>

namespace grantscope {
namespace {

constexpr int settingsLevels = 4;              ///< ~/.config/tool/profile/file.json is the deepest
constexpr std::size_t mostSettingsFiles = 200; ///< a directory with more entries holds data

/// What the way to a directory says about the files in it.
struct Surroundings {
    Interest interest = Interest::Some;
    int settingsLevels = 0;    ///< this many levels from here down hold tools' settings
    bool settingsOnly = false; ///< reached through a link, so searched no deeper than those
    bool inWorkspace = false;
    bool testData = false;
    bool packages = false; ///< only its own files are looked at
    bool named = false;    ///< its own name suggests secrets
    bool git = false;
    bool top = false; ///< home, the workspace or an XDG home, which no marker makes a store of packages
};

class FileSearch {
public:
    FileSearch(const Machine& machine, const InventoryScope& scope, UnwantedLinks links, SecretLedger& ledger)
        : machine_(machine), scope_(scope), followsLinks_(links == UnwantedLinks::Follow), ledger_(ledger) {
        for (const std::string& store : secretPlaces().packageStores)
            packageStores_.insert(inRealHome(machine.locateForTool(store)));
        for (const char* variable : {"CARGO_HOME", "RUSTUP_HOME", "GOROOT", "GOMODCACHE", "JAVA_HOME"})
            if (const std::optional<std::string> path = machine.pathVariable(variable))
                packageStores_.insert(inRealHome(*path));
        packageStores_.insert(scope.installations.begin(), scope.installations.end());
    }

    void search() {
        for (const KnownPlace& place : secretPlaces().files)
            for (const std::string& path : locateKnownPlace(machine_, place, ledger_))
                examineThroughLinks(inRealHome(path), {Suspicion::Settings, place.holds}, {});
        for (const std::string& root : scope_.installations)
            for (const std::string& name : secretPlaces().inInstallations)
                examineThroughLinks(joinPath(root, name), {Suspicion::Settings}, {});
        for (const std::string& path : scope_.alsoExamine)
            examineThroughLinks(path, {Suspicion::Named}, {});
        const Surroundings inWorkspace{.inWorkspace = true, .top = true};
        if (scope_.workspace)
            searchRoot(*scope_.workspace, inWorkspace);
        if (const std::optional<std::string> moved = machine_.pathVariable("XDG_CONFIG_HOME");
            moved && !machine_.isHomeOrAbove(realPath(*moved)))
            searchRoot(realPath(*moved), {.settingsLevels = settingsLevels - 1, .top = true});
        searchRoot(machine_.realHome(), {.settingsLevels = settingsLevels, .top = true});
        std::vector<std::string> roots = scope_.roots;
        std::ranges::sort(roots, comesBeforeInTree);
        for (const std::string& root : roots)
            if (isSearchable(root) && !wasReached(root))
                searchRoot(root, {.packages = packageStores_.contains(root)});
        while (!linked_.empty()) {
            const auto [directory, around] = std::move(linked_.back());
            linked_.pop_back();
            walkFrom(directory, around);
        }
    }

private:
    std::string inRealHome(const std::string& path) const {
        return isWithin(path, machine_.home()) ? rebasePath(path, machine_.home(), machine_.realHome())
                                               : path;
    }

    Interest interestIn(const std::string& path, Interest around = Interest::Some) const {
        return !scope_.interestIn         ? Interest::All
               : around == Interest::Some ? scope_.interestIn(path)
                                          : around;
    }

    bool isSearchable(const std::string& real) const {
        const SecretPlaces& places = secretPlaces();
        const auto holdsIt = [&real](const std::string& directory) { return isWithin(real, directory); };
        return !machine_.isHomeOrAbove(real) && !ledger_.isInStore(real) &&
               std::ranges::count(places.shared, real) == 0 &&
               (holdsIt(machine_.realHome()) || std::ranges::none_of(places.system, holdsIt));
    }

    // A walk reaches all beneath its root, but for what lies behind a directory that it could not list.
    bool wasReached(std::string path) const {
        for (bool itself = true; path != "/"; path = parentPath(path), itself = false) {
            if (unlisted_.contains(path))
                return itself;
            if (roots_.contains(path))
                return true;
        }
        return false;
    }

    void searchRoot(const std::string& root, Surroundings around) {
        if (!roots_.insert(root).second)
            return;
        around.interest = interestIn(root);
        if (const FileKind kind = fileKind(root); kind == FileKind::Directory) {
            around.named = !around.top && noteNamedDirectory(root, baseName(root), around);
            walkFrom(root, around);
        } else if (kind == FileKind::Regular) {
            examineThroughLinks(root, suspicionOfName(baseName(root)), around);
        }
    }

    void walkFrom(const std::string& root, const Surroundings& start) {
        Surroundings here;
        ledger_.walk.walk(
            root, start,
            [&](const TreeEntry& entry, const Surroundings& around) {
                if (&entry.name == &entry.siblings.front().name)
                    here = withListing(around, entry.siblings);
                if (entry.isDirectory())
                    return enter(entry, here);
                visitFile(entry, here);
                return std::optional<Surroundings>();
            },
            [this](const Gap& gap, const Surroundings& around) {
                unlisted_.insert(gap.path);
                if (around.interest != Interest::None)
                    ledger_.recordGap(gap);
                return DirectoryEntries();
            });
    }

    static Surroundings withListing(Surroundings around, const DirectoryEntries& entries) {
        const auto isListed = [&entries](const std::string& name) {
            return std::ranges::binary_search(entries, name, {}, &DirectoryEntry::name);
        };
        if (around.top)
            return around;
        around.packages = around.packages || std::ranges::any_of(secretPlaces().packageMarkers, isListed);
        if (entries.size() > mostSettingsFiles)
            around.settingsLevels = 0;
        return around;
    }

    Surroundings surroundingsOf(const TreeEntry& entry, const Surroundings& around) const {
        const bool atHome = around.top && entry.directory == machine_.realHome();
        const bool xdgHome =
            (atHome && (entry.name == ".config" || entry.name == ".cache" || entry.name == ".local")) ||
            (entry.depth == 2 && entry.directory.ends_with("/.local"));
        const bool holdsSettings = !atHome || (entry.name.starts_with('.') && entry.name != ".cache");
        return {.settingsLevels = holdsSettings ? std::max(around.settingsLevels - 1, 0) : 0,
                .settingsOnly = around.settingsOnly,
                .inWorkspace = around.inWorkspace,
                .git = around.git || entry.name == ".git",
                .top = xdgHome};
    }

    std::optional<Surroundings> enter(const TreeEntry& entry, const Surroundings& around) {
        // Of a repository only the configurations matter, since a remote's address can carry a token.
        const bool gitsOwn = around.git && !entry.directory.ends_with("/modules") &&
                             entry.name != "modules" && entry.name != "worktrees" &&
                             std::ranges::binary_search(entry.siblings, "objects", {}, &DirectoryEntry::name);
        if (around.packages || gitsOwn)
            return std::nullopt;
        Surroundings inner = surroundingsOf(entry, around);
        const bool mayHoldLinks = followsLinks_ && (inner.inWorkspace || inner.settingsLevels > 0);
        if ((around.interest == Interest::None && !mayHoldLinks) ||
            (inner.settingsOnly && inner.settingsLevels == 0))
            return std::nullopt;
        const std::string path = entry.path();
        inner.interest = interestIn(path, around.interest);
        if ((inner.interest == Interest::None && !mayHoldLinks) || holdsPackages(entry.name) ||
            (roots_.contains(path) && !inner.settingsOnly) || ledger_.stores.contains(path))
            return std::nullopt;
        inner.packages = !inner.inWorkspace && packageStores_.contains(path);
        inner.testData = around.testData || holdsTestData(entry.name);
        inner.named = !inner.git && noteNamedDirectory(path, entry.name, inner);
        return inner;
    }

    bool noteNamedDirectory(const std::string& path, std::string_view name, const Surroundings& inner) {
        const NameSuspicion suspected = suspicionOfName(name);
        // Denying a directory that leads to the workspace would take that away.
        if (suspected.suspicion != Suspicion::Named ||
            (scope_.workspace && isWithin(*scope_.workspace, path)))
            return false;
        if (inner.interest != Interest::None && operatorCouldRead(path))
            ledger_.record({.path = path, .holds = std::string(suspected.holds)});
        return true;
    }

    NameSuspicion suspicionOf(const TreeEntry& entry, const Surroundings& around) const {
        if (around.git)
            return {entry.name == "config" || entry.name == "config.worktree" ? Suspicion::Settings
                                                                              : Suspicion::None};
        const NameSuspicion byName = suspicionOfName(entry.name);
        if (byName.suspicion != Suspicion::None)
            return byName;
        const bool hasNoEnding = entry.name.find('.', 1) == std::string::npos;
        if (around.named && (hasNoEnding || hasSettingsEnding(entry.name) || entry.name.ends_with(".txt")))
            return {Suspicion::Named};
        if (around.settingsLevels ==
            settingsLevels) // home's own hidden files: shells' start-up files and the like
            return {entry.name.starts_with('.') ? Suspicion::Settings : Suspicion::None};
        const bool amongSettings =
            around.settingsLevels > 0 && !around.packages &&
            (hasSettingsEnding(entry.name) || (hasNoEnding && around.settingsLevels > 1));
        return {amongSettings ? Suspicion::Slight : Suspicion::None};
    }

    void visitFile(const TreeEntry& entry, const Surroundings& around) {
        if (entry.kind == FileKind::Link)
            return visitLink(entry, around);
        if (entry.kind == FileKind::Unknown && around.interest != Interest::None)
            return ledger_.recordGap({entry.path(), EACCES});
        if (entry.kind != FileKind::Regular || around.interest == Interest::None)
            return;
        if (around.interest == Interest::Some && interestIn(entry.path()) == Interest::None)
            return;
        if (const NameSuspicion suspected = suspicionOf(entry, around);
            suspected.suspicion != Suspicion::None)
            if (const std::string path = entry.path(); !ledger_.stores.contains(path))
                examine({.path = path}, suspected, around);
    }

    // Dotfile managers keep settings elsewhere, under any name.
    void visitLink(const TreeEntry& entry, const Surroundings& around) {
        if (!around.inWorkspace && around.settingsLevels == 0)
            return;
        const std::string link = entry.path();
        if (targetKind(link) != FileKind::Directory)
            return examineThroughLinks(link, suspicionOf(entry, around), around);
        Surroundings inner = surroundingsOf(entry, around);
        if (inner.settingsLevels == 0 || around.packages || inner.git || holdsPackages(entry.name))
            return;
        const std::string target = realPath(link);
        inner.settingsOnly = true;
        inner.packages = packageStores_.contains(link);
        inner.interest = interestIn(target);
        if (isSearchable(target) && (followsLinks_ || inner.interest != Interest::None) &&
            inner.settingsLevels >
                std::exchange(linkedLevels_[target], std::max(linkedLevels_[target], inner.settingsLevels)))
            linked_.emplace_back(target, inner);
    }

    void examineThroughLinks(const std::string& path, NameSuspicion suspected, const Surroundings& around) {
        const FileKind kind = suspected.suspicion == Suspicion::None ? FileKind::Absent : targetKind(path);
        if (kind != FileKind::Regular && kind != FileKind::Unknown)
            return;
        const std::string real = realPath(path);
        if (interestIn(real) != Interest::None && !ledger_.isInStore(real))
            examine({.path = real, .linkedFrom = real == path ? "" : path}, suspected, around);
    }

    void examine(Secret secret, NameSuspicion suspected, const Surroundings& around) {
        const FileExamination found = examineFile(secret.path, suspected.suspicion);
        if (found.failure != 0)
            return ledger_.recordGap({secret.path, found.failure});
        if (found.seen) {
            const bool madeUp = around.testData && !baseName(secret.path).starts_with(".env");
            secret.certainty = madeUp ? Certainty::MayHold : Certainty::Holds;
            secret.holds = std::string(found.seen->holds) + (madeUp ? " for tests" : "");
            secret.line = found.seen->line;
        } else {
            secret.holds =
                found.whole || !suspected.holds.empty() ? suspected.holds : "secrets past what was read";
        }
        if (!secret.holds.empty())
            ledger_.record(std::move(secret));
    }

    const Machine& machine_;
    const InventoryScope& scope_;
    bool followsLinks_;
    SecretLedger& ledger_;
    std::unordered_set<std::string> packageStores_;
    std::unordered_set<std::string> roots_; ///< each has had a walk of its own
    std::unordered_set<std::string> unlisted_;
    std::vector<std::pair<std::string, Surroundings>>
        linked_; ///< directories of settings, still to be walked
    std::unordered_map<std::string, int> linkedLevels_;
};

} // namespace

void searchFiles(const Machine& machine, const InventoryScope& scope, UnwantedLinks links,
                 SecretLedger& ledger) {
    FileSearch(machine, scope, links, ledger).search();
}

} // namespace grantscope
