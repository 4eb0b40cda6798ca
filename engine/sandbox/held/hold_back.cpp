#include "engine/sandbox/held/hold_back.h"

#include "engine/base/resolve.h"
#include "engine/sandbox/held/git_files.h"
#include "engine/sandbox/held/watch_search.h"

#include <algorithm>
#include <fcntl.h>
#include <random>
#include <sys/xattr.h>

namespace grantscope {
namespace {

std::string lastError() {
    return std::generic_category().message(errno);
}

// The same for a file wherever its project or Git directory has been moved.
std::string placeInAnchor(const WatchedFile& file, const std::string& anchorIdentity) {
    return anchorIdentity + file.path.substr(std::min(file.anchor.size(), file.path.size()));
}

class HoldBack {
public:
    explicit HoldBack(const Baseline& baseline) : baseline_(baseline), scope_(baseline.scope) {
        for (const WatchedFile& file : baseline.files) {
            byPath_.emplace(file.path, &file);
            if (!file.anchorIdentity.empty())
                byPlace_.emplace(placeInAnchor(file, file.anchorIdentity), &file);
        }
    }

    protocol::HeldBack run(const DivertedChanges* diverted) {
        const bool seesLayers = diverted != nullptr;
        for (const auto& [path, change] : seesLayers ? *diverted : DivertedChanges())
            if (!change.before.sameAs(change.after) && !store(change))
                complain(path, "is unchanged, and the run's version is lost: " + lastError());
        for (const HeldLayer& layer : baseline_.layers) {
            const bool isThere = seesLayers && fileKind(layer.layer + "/work/work") != FileKind::Absent;
            if (isThere)
                emptyLayer(layer);
            // Replacing the real directory takes the layer off it, and leaves the run to write in place.
            if ((isThere || layer.mounted) && directoryIdentity(layer.path) == layer.identity)
                layered_.push_back(layer.path);
        }
        found_ = searchGround(scope_, SearchTime::AfterRun, opened_);
        for (const auto& [path, file] : found_.files)
            examine(file);
        for (const WatchedFile& file : baseline_.files)
            if (!found_.files.contains(file.path))
                examineMissing(file);
        for (const Gap& gap : found_.gaps)
            complain(gap.path, "could not be searched for files that run later: " + gap.why());
        for (const std::string& directory : baseline_.lent)
            ::rmdir(directory.c_str());
        return std::move(report_);
    }

private:
    static constexpr std::size_t mostNamed = 20;

    void complain(const std::string& path, std::string what) {
        if (report_.problems.size() < mostNamed)
            report_.problems.push_back({path, std::move(what)});
    }

    bool store(const HeldChange& change) {
        errno = change.after.isRegular() ? EFBIG : EINVAL;
        if (!change.after.whole || !storeHeldChange(baseline_.folder, change))
            return false;
        if (++report_.count; report_.paths.size() < mostNamed)
            report_.paths.push_back(change.path);
        return true;
    }

    void openWayTo(const std::string& path) {
        if (const Ground* ground = scope_.groundOf(path))
            opened_.open(ground->path, parentPath(path));
    }

    // Nothing executes it there. The run cannot guess the name, and so cannot have prepared for it.
    static std::string nameAside(const std::string& path) {
        return joinPath(parentPath(path),
                        baseName(path).substr(0, 200) + ".held-" + std::to_string(std::random_device()()));
    }

    bool isSpared(const HeldLayer& layer, std::string path) const {
        for (; path != layer.path; path = parentPath(path))
            if (scope_.lists.spares(parentPath(path), baseName(path)))
                return true;
        return false;
    }

    void takeFromLayer(const HeldLayer& layer, const std::string& path, FileImage after) {
        HeldChange change{path, layer.runner, imageOf(path), std::move(after)};
        if (change.before.sameAs(change.after) || scope_.isClosed(path))
            return;
        if (isSpared(layer, path) && change.after.whole) {
            if (!putImage(path, change.after))
                complain(path, "could not be saved: " + lastError());
            return;
        }
        // If the operator has edited the real file meanwhile, accepting must notice.
        const auto known = byPath_.find(path);
        if (known == byPath_.end() && !change.after.exists())
            return;
        change.before = known != byPath_.end() ? known->second->image : FileImage();
        if (change.before.sameAs(change.after) || store(change))
            return;
        const std::string cause = lastError();
        const std::string aside = nameAside(path);
        complain(path, "is unchanged, and the run's version cannot wait (" + cause + "): " +
                           (change.after.exists() && change.after.whole && putImage(aside, change.after)
                                ? "it is in " + baseName(aside)
                                : "it is lost"));
    }

    // An overlay marks what was removed with a device, and a directory that was made anew with an attribute.
    void emptyLayer(const HeldLayer& layer) {
        const std::string upper = layer.layer + "/files";
        const auto removeWhatIsHidden = [&](const std::string& directory) {
            TreeWalk().walk(directory, [&](const TreeEntry& real) {
                if (!real.isDirectory() &&
                    fileKind(rebasePath(real.path(), layer.path, upper)) == FileKind::Absent)
                    takeFromLayer(layer, real.path(), {});
                return true;
            });
        };
        TreeWalk().walk(upper, [&](const TreeEntry& entry) {
            const std::string path = rebasePath(entry.path(), upper, layer.path);
            const FileImage after = imageOf(entry.path());
            char opaque = 0;
            ::lgetxattr(entry.path().c_str(), "user.overlay.opaque", &opaque, 1);
            if (fileKind(path) == FileKind::Directory && (!entry.isDirectory() || opaque == 'y'))
                removeWhatIsHidden(path);
            takeFromLayer(layer, path, S_ISCHR(after.mode) ? FileImage() : after);
            return true;
        });
    }

    // Under a layer only a second name, outside it, lets a run reach the real file.
    bool isOperatorsAlone(const std::string& path) const {
        struct stat status {};
        const auto covers = [&](const std::string& layer) {
            return isWithin(path, layer) && !isSpared({.path = layer}, path);
        };
        return std::ranges::any_of(layered_, covers) &&
               (::lstat(path.c_str(), &status) != 0 || status.st_nlink == 1);
    }

    /// What may stay at the path until the change is accepted; nothing if the change itself may.
    std::optional<FileImage> meanwhile(const WatchedFile& file, const FileImage& before,
                                       const FileImage& after) const {
        if (file.role == WatchRole::GitPointer && !found_.strayPointers.contains(file.path) &&
            (baseName(file.path) == ".git" || baseName(parentPath(file.anchor)) == "worktrees") &&
            !before.isLink())
            return std::nullopt;
        const bool areTexts = after.isRegular() && after.whole && before.whole && !before.isLink();
        if (!areTexts || file.role == WatchRole::Program || file.role == WatchRole::GitPointer)
            return before;
        const auto isOwnCheckout = [&](const std::string& value) {
            return found_.uses.contains({realPath(joinPath(file.anchor, value)), file.anchor});
        };
        std::optional<std::string> text =
            file.role == WatchRole::RebaseSteps
                ? stepsMeanwhile(scope_.lists, before.content, after.content)
                : settingsMeanwhile(scope_.lists, before.exists() ? &before.content : nullptr, after.content,
                                    isOwnCheckout);
        if (!text)
            return std::nullopt;
        return text->empty() ? before
                             : FileImage{before.exists() ? before.mode : after.mode, true, std::move(*text)};
    }

    // A file is the same one after its project has been moved, unless its meaning depends on where it lies.
    FileImage earlierImageOf(const WatchedFile& file) const {
        const auto moved = byPlace_.find(placeInAnchor(file, directoryIdentity(file.anchor)));
        if (moved != byPlace_.end() && moved->second->path != file.path && !moved->second->image.isLink() &&
            file.role != WatchRole::GitPointer)
            return moved->second->image;
        const auto known = byPath_.find(file.path);
        return known != byPath_.end() ? known->second->image : FileImage();
    }

    void examine(const WatchedFile& file) {
        if (isOperatorsAlone(file.path))
            return;
        const FileImage after = imageOf(file.path);
        const FileImage before = earlierImageOf(file);
        if (!after.exists() || before.sameAs(after))
            return;
        if (std::optional<FileImage> standIn = meanwhile(file, before, after))
            takeBack({file.path, file.runner, std::move(*standIn), after}, file.anchor);
    }

    // Removing a hook or a setting changes what runs too. Not so if its whole project has gone.
    void examineMissing(const WatchedFile& file) {
        if (file.role != WatchRole::Program || !file.image.exists() || !file.image.whole ||
            isOperatorsAlone(file.path) || directoryIdentity(file.anchor) != file.anchorIdentity ||
            imageOf(file.path).exists() || scope_.isClosed(file.path))
            return;
        takeBack({file.path, file.runner, file.image, {}}, file.anchor);
    }

    void takeBack(HeldChange change, const std::string& anchor) {
        const std::string& path = change.path;
        openWayTo(path);
        if (!change.before.whole) {
            complain(path, "was changed, and its earlier content was too large or unreadable to keep");
            change.before = {};
        }
        if (!store(change) && change.after.exists()) {
            const std::string cause = lastError();
            const std::string aside = baseName(nameAside(path));
            const Descriptor directory = openRealDirectory(parentPath(path));
            const bool kept =
                ::renameat(directory.get(), baseName(path).c_str(), directory.get(), aside.c_str()) == 0;
            complain(path, "was changed, and the new version cannot wait (" + cause +
                               "): " + (kept ? "it is in " + aside : "it is lost"));
            // On a full disk, the operator's version has the better claim to the space.
            if (putImage(path, change.before))
                return;
            ::unlinkat(directory.get(), aside.c_str(), 0);
            complain(joinPath(parentPath(path), aside), "was removed, to make room for the earlier version");
        }
        if (!putImage(path, change.before) && !(putImage(path, {}) && putImage(path, change.before)))
            complain(path, "could not be put back (" + lastError() + "); inspect it before you work there");
        else if (!change.before.exists())
            removeEmptyParents(path, anchor);
    }

    const Baseline& baseline_;
    const WatchScope& scope_;
    std::map<std::string, const WatchedFile*> byPath_;
    std::map<std::string, const WatchedFile*> byPlace_;
    std::vector<std::string> layered_;
    OpenedDirectories opened_;
    WatchFindings found_;
    protocol::HeldBack report_;
};

} // namespace

protocol::HeldBack holdBack(const Baseline& baseline, const DivertedChanges* diverted) {
    return HoldBack(baseline).run(diverted);
}

} // namespace grantscope
