#include "engine/base/paths.h"
#include "engine/dialects/srt/path_lists.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

// srt starts from a read-only host. It binds the write roots, hides the read denials from shallow to deep and
// brings back what is allowed in each, binds the write denials, and then hides again what those uncovered.
namespace grantscope {
namespace {

bool isWithinAny(std::string_view path, const std::vector<RuntimePath>& roots) {
    return std::ranges::any_of(roots, [path](const RuntimePath& root) { return isWithin(path, root.path); });
}

bool isBeneath(std::string_view path, std::string_view root) {
    return path != root && isWithin(path, root);
}

// Where the name itself lies, although it may be a link.
std::string locationOfName(const std::string& path) {
    return path == "/" ? path : joinPath(realPath(parentPath(path)), baseName(path));
}

class RuntimeMounter {
public:
    RuntimeMounter(Reading& reading, RuntimeLists lists, ShellChannel& shell)
        : reading_(reading), lists_(std::move(lists)), shell_(shell) {}

    void mountAll() {
        const RuleId everything = reading_.addBuiltIn(
            RuleKind::Read, "/", fmt::format("{}'s default of reading everything", reading_.dialect.title));
        shell_.mount(reading_, "/", ForeignMount::bind("/", false, everything));
        for (const RuntimePath& denial : lists_.denyRead)
            if (lists_.firm.contains(denial.rule))
                firmDenials_.push_back({realPath(denial.path), denial.rule});
        for (const RuntimePath& entry : lists_.allowRead)
            if (mayReopen(entry))
                allowedNames_.push_back({locationOfName(entry.path), entry.rule});
        planReadDenials();
        bindWriteRoots();
        for (const RuntimePath& denial : readDenials_)
            hide(denial);
        for (const RuntimePath& file : lists_.standIns)
            if (targetKind(file.path) != FileKind::Absent)
                mask(realPath(file.path), ForeignMount::mask(file.rule));
        for (const RuntimePath& file : lists_.partlyMasked)
            mask(realPath(file.path), ForeignMount::bind(file.path, false, file.rule));
        for (const RuntimePath& denial : planWriteDenials())
            bindReadOnly(denial);
        hideAgain();
        shell_.mountOwnDevAndProc(reading_);
        noteAbsentPaths();
    }

private:
    /// A denied directory, with the names that are brought back in it.
    struct Hidden {
        RuntimePath directory;
        std::vector<RuntimePath> writable, readable;
    };

    bool mayReopen(const RuntimePath& grant) const {
        return lists_.firm.contains(grant.rule) || !isWithinAny(locationOfName(grant.path), firmDenials_);
    }

    void planReadDenials() {
        const auto plan = [this](const std::string& path, RuleId rule) {
            if (targetKind(path) != FileKind::Absent && realPath(path) != "/")
                readDenials_.push_back({realPath(path), rule});
        };
        for (const RuntimePath& entry : lists_.denyRead) {
            plan(entry.path, entry.rule);
            for (const DirectoryEntry& top : entry.path == "/" ? listDirectory("/") : DirectoryEntries())
                if (top.name != "proc" && top.name != "dev" && top.name != "sys" &&
                    !isWithinAny(realPath('/' + top.name), allowedNames_))
                    plan('/' + top.name, entry.rule);
        }
        if (const std::string snippets = "/etc/ssh/ssh_config.d"; fileKind(snippets) != FileKind::Absent)
            plan(snippets,
                 reading_.addBuiltIn(RuleKind::Deny, snippets, "srt's own hiding of SSH's snippets"));
        std::erase_if(readDenials_, [this](const RuntimePath& denial) {
            const auto grant = std::ranges::find(allowedNames_, denial.path, &RuntimePath::path);
            if (grant == allowedNames_.end() || fileKind(denial.path) == FileKind::Directory)
                return false;
            // No mount is left to say why, and a pattern may still hide its other matches.
            if (reading_.rules[denial.rule].real == denial.path)
                reading_.ignore(denial.rule,
                                "the path is open again under " + reading_.describe(grant->rule));
            return true;
        });
        std::ranges::stable_sort(
            readDenials_, {}, [](const RuntimePath& denial) { return std::ranges::count(denial.path, '/'); });
    }

    std::vector<RuntimePath> ownWriteRoots() {
        if (lists_.writesByDefault)
            return {{"/", *lists_.writesByDefault}};
        std::vector<RuntimePath> wanted;
        for (const char* own : {"/tmp/claude", "~/.npm/_logs", "~/.claude/debug"}) {
            const std::string path = reading_.machine.locate(own);
            const bool closed = std::ranges::any_of(lists_.denyRead, [&](const RuntimePath& denial) {
                return isWithin(path, denial.path) &&
                       std::ranges::none_of(lists_.allowRead, [&](const RuntimePath& allow) {
                           return isWithin(allow.path, denial.path) && isWithin(path, allow.path);
                       });
            });
            if (own[0] != '~' || !closed)
                wanted.push_back(
                    {path, reading_.addBuiltIn(RuleKind::Write, path,
                                               fmt::format("{}'s own write roots", reading_.dialect.title))});
        }
        return wanted;
    }

    void bindWriteRoots() {
        std::vector<RuntimePath> wanted = ownWriteRoots();
        wanted.insert(wanted.end(), lists_.allowWrite.begin(), lists_.allowWrite.end());
        for (const RuntimePath& root : wanted) {
            if (root.path.starts_with("/dev/") || targetKind(root.path) == FileKind::Absent)
                continue;
            if (const std::string real = realPath(root.path); real != root.path) {
                reading_.ignore(root.rule, "a write root that passes through a link is skipped; write " +
                                               quotedSetting(reading_.machine.abbreviate(real)));
                continue;
            }
            shell_.mount(reading_, root.path, ForeignMount::bind(root.path, true, root.rule));
            writeRoots_.push_back(root);
        }
    }

    bool isHidden(const std::string& path, bool readsCount) const {
        bool hidden = false;
        for (const Hidden& unit : hidden_)
            if (isWithin(path, unit.directory.path))
                hidden =
                    !isWithinAny(path, unit.writable) && !(readsCount && isWithinAny(path, unit.readable));
        return hidden;
    }

    // A link comes back only if its target lies in the same directory and has no denial of its own.
    bool comesBackIn(const std::string& directory, const std::string& name) const {
        if (!isWithin(name, directory) || targetKind(name) == FileKind::Absent)
            return false;
        const std::string target = realPath(name);
        const auto meetsTarget = [&](const RuntimePath& denial) {
            const std::string denied = realPath(denial.path);
            return !isWithin(directory, denied) && fileKind(denied) != FileKind::Absent &&
                   (isWithin(denied, target) || isWithin(target, denied));
        };
        return target == name ||
               (isWithin(target, directory) && std::ranges::none_of(readDenials_, meetsTarget) &&
                std::ranges::none_of(lists_.standIns, meetsTarget) &&
                std::ranges::none_of(lists_.partlyMasked, meetsTarget));
    }

    void mask(const std::string& file, const ForeignMount& cover) {
        shell_.mount(reading_, file, cover);
        masks_.insert_or_assign(file, cover);
    }

    void hide(const RuntimePath& denial) {
        if (isHidden(denial.path, true))
            return;
        if (fileKind(denial.path) != FileKind::Directory)
            return mask(denial.path, ForeignMount::mask(denial.rule));
        Hidden unit{denial};
        for (const RuntimePath& root : writeRoots_)
            if (isWithin(root.path, denial.path) && mayReopen(root))
                unit.writable.push_back(root);
        for (const RuntimePath& name : allowedNames_)
            if (comesBackIn(denial.path, name.path) && !isWithinAny(name.path, unit.writable))
                unit.readable.push_back(name);
        mountHidden(hidden_.emplace_back(std::move(unit)), std::nullopt);
    }

    void mountHidden(const Hidden& unit, std::optional<RuleId> readOnlyBy) {
        shell_.mount(reading_, unit.directory.path, {ForeignMount::Kind::Empty, unit.directory.rule});
        const auto bindWritable = [&] {
            for (const RuntimePath& root : unit.writable)
                shell_.mount(reading_, root.path,
                             ForeignMount::bind(root.path, !readOnlyBy, readOnlyBy.value_or(root.rule)));
        };
        bindWritable();
        for (const RuntimePath& name : unit.readable)
            shell_.mount(reading_, name.path, ForeignMount::bind(name.path, false, name.rule));
        if (!lists_.readsCoverWriteRoots)
            bindWritable();
    }

    // Whether a write denial above the path makes a mount for it needless. srt trusts none that a read
    // denial might undo.
    bool isCovered(const std::string& path, const std::vector<RuntimePath>& directories) const {
        const auto isDenied = [this](const std::string& place) { return isWithinAny(place, readDenials_); };
        bool covered = false;
        for (const RuntimePath& directory : directories) {
            const std::string real = realPath(directory.path);
            if (!isBeneath(path, real))
                continue;
            const bool trusted = !isDenied(real) && !isDenied(directory.path) &&
                                 std::ranges::none_of(writeRoots_, [&](const RuntimePath& root) {
                                     return isBeneath(root.path, real) && isDenied(root.path);
                                 });
            if (!trusted && real != "/")
                return false;
            covered = covered || trusted || !isDenied(path);
        }
        return covered;
    }

    bool meetsWriteRoot(const std::string& path) const {
        return std::ranges::any_of(writeRoots_, [&path](const RuntimePath& root) {
            return isWithin(path, root.path) || isWithin(root.path, path);
        });
    }

    // Where to mount so that an absent path cannot be made: on its first absent part, or on a file in its
    // way.
    static std::optional<std::string> holderOf(const std::string& path,
                                               const std::vector<RuntimePath>& roots) {
        const std::string point = firstAbsentPart(path);
        const std::string parent = parentPath(point);
        if (fileKind(parent) != FileKind::Directory)
            return isWithinAny(parentPath(parent), roots) ? std::optional(parent) : std::nullopt;
        const bool canBeMade = parent != "/" && (::access(parent.c_str(), W_OK) == 0 || isOwnedByUs(parent));
        return canBeMade && isWithinAny(path, roots) ? std::optional(point) : std::nullopt;
    }

    std::vector<RuntimePath> planWriteDenials() {
        std::vector<RuntimePath> wanted = lists_.denyWrite;
        if (!lists_.writesByDefault)
            std::ranges::move(runtimeProtectedPaths(reading_, lists_), std::back_inserter(wanted));
        std::vector<RuntimePath> directories, uncoveredRoots = writeRoots_;
        std::set<std::string> namedByLink;
        for (const RuntimePath& denial : wanted) {
            const std::string real = realPath(denial.path);
            if (real != denial.path)
                namedByLink.insert(real);
            if (fileKind(real) == FileKind::Directory && meetsWriteRoot(real)) {
                directories.push_back(denial);
                std::erase_if(uncoveredRoots,
                              [&real](const RuntimePath& root) { return isBeneath(root.path, real); });
            }
        }
        std::vector<RuntimePath> planned;
        std::set<std::string> seen;
        for (const RuntimePath& denial : wanted) {
            const std::string real = realPath(denial.path);
            const bool exists = fileKind(real) != FileKind::Absent;
            if (!meetsWriteRoot(real) ||
                (!(exists && namedByLink.contains(real)) && isCovered(real, directories)))
                continue;
            if (const auto point = exists ? real : holderOf(real, uncoveredRoots);
                point && seen.insert(*point).second)
                planned.push_back({*point, denial.rule});
        }
        return planned;
    }

    void bindReadOnly(const RuntimePath& denial) {
        const auto bind = [&](const std::string& path) {
            shell_.mount(reading_, path, ForeignMount::bind(path, false, denial.rule));
            rebound_.push_back({path, denial.rule});
        };
        if (masks_.contains(denial.path))
            return;
        if (!isHidden(denial.path, false))
            return bind(denial.path);
        for (const Hidden& unit : hidden_)
            for (const RuntimePath& root : unit.writable)
                if (isWithin(root.path, denial.path) && !masks_.contains(root.path))
                    bind(root.path);
    }

    void hideAgain() {
        for (const Hidden& unit : hidden_) {
            const auto over = std::ranges::find_if(rebound_, [&unit](const RuntimePath& bound) {
                return isBeneath(unit.directory.path, bound.path);
            });
            if (over != rebound_.end())
                mountHidden(unit, over->rule);
        }
        for (const auto& [file, cover] : masks_)
            if (isWithinAny(file, rebound_))
                shell_.mount(reading_, file, cover);
    }

    // On one path a grant beats a denial, so the grants come last.
    void noteAbsentPaths() {
        for (const auto* list : {&lists_.denyRead, &lists_.standIns, &lists_.allowRead, &lists_.allowWrite})
            for (const RuntimePath& entry : *list)
                if (targetKind(entry.path) == FileKind::Absent &&
                    (reading_.rules[entry.rule].denies() || mayReopen(entry)))
                    shell_.whenPresent(realPath(entry.path), entry.rule);
    }

    Reading& reading_;
    const RuntimeLists lists_;
    ShellChannel& shell_;
    std::vector<RuntimePath> firmDenials_, allowedNames_, readDenials_, writeRoots_, rebound_;
    std::map<std::string, ForeignMount> masks_;
    std::vector<Hidden> hidden_;
};

} // namespace

void mountAsRuntime(Reading& reading, RuntimeLists lists, ShellChannel& shell) {
    RuntimeMounter(reading, std::move(lists), shell).mountAll();
}

} // namespace grantscope
