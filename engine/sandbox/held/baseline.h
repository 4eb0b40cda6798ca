#pragma once

#include "engine/policy/rules/held_names.h"
#include "engine/sandbox/held/file_image.h"

namespace grantscope {

/// How a watched file is judged. Any change to most is held, but Git changes some of its own as it works.
enum class WatchRole {
    Program,
    GitSettings, ///< held if a setting that could run a program has changed
    GitPointer,  ///< a `.git` file or `commondir`; held if it leads where we do not look
    RebaseSteps, ///< held if it has gained a step that runs a program
};

struct WatchedFile {
    std::string path;
    std::string runner;
    WatchRole role = WatchRole::Program;
    std::string anchor;         ///< the project or Git directory that it belongs to
    std::string anchorIdentity; ///< by which it is recognised after that directory has been moved
    FileImage image;

    auto fields() { return std::tie(path, runner, role, anchor, anchorIdentity, image); }
};

/// A place that the run can write.
struct Ground {
    std::string path;
    int depth = 0; ///< how many levels of directories beneath it are searched

    auto fields() { return std::tie(path, depth); }
};

/// A directory whose writes go to a private layer, so that what changes in the real one is the operator's.
struct HeldLayer {
    std::string path;
    std::string runner;
    std::string layer; ///< as in its Graft
    std::string identity;
    bool mounted = false;

    auto fields() { return std::tie(path, runner, layer, identity, mounted); }
};

/// Where to look for files that run later.
struct WatchScope {
    HeldLists lists;
    std::string home;
    std::vector<Ground> ground;
    std::vector<std::string> closed;         ///< what the run cannot change there; sorted
    std::vector<std::string> checkouts;      ///< directories around the workspace that may have a `.git`
    std::vector<std::string> gitDirectories; ///< known ones, whatever they look like by now
    std::vector<std::string> globalSettings; ///< Git's, which may name programs in any checkout
    std::vector<WatchedFile> named;          ///< watched whatever they are called; they have no images

    auto fields() {
        return std::tie(lists, home, ground, closed, checkouts, gitDirectories, globalSettings, named);
    }

    /// The outermost that holds the path; null if the run cannot write there.
    const Ground* groundOf(std::string_view path) const;
    bool isClosed(const std::string& path) const;
};

/// All that is needed to hold back a run's changes, by whichever process is left to do it.
struct Baseline {
    std::string folder; ///< for its held changes
    WatchScope scope;
    std::vector<WatchedFile> files;
    std::vector<HeldLayer> layers;
    std::vector<std::string> lent; ///< empty directories made for the run

    auto fields() { return std::tie(folder, scope, files, layers, lent); }
};

// A journal is a baseline, followed by what has been learnt since, or by a wider one. It is a file for as
// long as its run lasts.

std::string journalOf(Baseline& baseline);
/// The operator has accepted this version of a file while the run was under way.
std::string journalEntryOf(WatchedFile accepted);
std::string journalEntryOf(HeldLayer mounted);

/// Nothing if it is damaged.
std::optional<Baseline> readJournal(int journal);

} // namespace grantscope
