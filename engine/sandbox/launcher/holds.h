#pragma once

#include "engine/sandbox/launcher/reporter.h"

#include <functional>
#include <map>

namespace grantscope {

/// The skeleton's requests that stay unanswered while the supervisor decides.
class Holds {
public:
    using Finish = std::function<void(bool admitted)>;

    Holds(const LauncherChannel& supervisor, bool enabled) : supervisor_(supervisor), enabled_(enabled) {}

    /// False if none may be held, or no more.
    bool hasRoom() const;
    bool empty() const { return held_.empty(); }

    void add(pid_t thread, protocol::Attempted attempt, Finish finish);
    void release(int id, bool admitted);
    void refuseAll();

    /// A process cannot die, or act on Ctrl+C, while its request is held. This lets such requests go.
    void releaseTheSignalled();

    // Creating, removing and renaming hold their directory's lock, which a mount there needs too. So such a
    // request is not held, but turned back with ESTALE. The kernel then walks the path again, and the first
    // lookup of that walk, which holds no lock, is held in its place.

    /// Whether to turn it back: not if this is the second try.
    bool turnsBack(pid_t thread, Operation operation, const std::string& path);
    /// The operation and path for which this lookup is to be held, if any.
    std::optional<std::pair<Operation, std::string>> awaitsLookup(pid_t thread, const std::string& lookedUp);

private:
    struct Held {
        pid_t thread;
        Finish finish;
    };
    struct TurnedBack {
        Operation operation;
        std::string path;
        bool wasHeld = false;
    };

    const LauncherChannel& supervisor_;
    bool enabled_;
    int lastId_ = 0;
    std::map<int, Held> held_;
    std::map<pid_t, TurnedBack> turnedBack_;
};

} // namespace grantscope
