#pragma once

#include "engine/dialects/reading/reading.h"

// On Linux each of these sandboxes ends as a list of Bubblewrap's mounts, in which the order matters. A
// dialect says which mounts its program makes, and this table says what a command then finds at a path.
namespace grantscope {

struct ForeignMount {
    enum class Kind {
        Bind,    ///< shows `source`
        Overlay, ///< shows `source` over `lowerSources`, and discards what is written
        Empty,   ///< a tmpfs
        Mask,    ///< an entry that cannot be opened
        Own,     ///< the sandbox's own /dev or /proc
    };

    Kind kind = Kind::Empty;
    std::optional<RuleId> rule;
    bool writable = true;
    std::string source; ///< real
    bool isFile = false;
    std::vector<std::string> lowerSources;

    static ForeignMount bind(const std::string& hostPath, bool writable, std::optional<RuleId> rule);
    static ForeignMount mask(std::optional<RuleId> rule);
    bool showsHost() const { return kind == Kind::Bind || kind == Kind::Overlay; }
};

/// What lies at a path inside the sandbox.
struct Landing {
    const ForeignMount* mount = nullptr;
    std::string point;    ///< where that is mounted
    std::string hostPath; ///< empty unless the mount shows the host
};

class MountTable {
public:
    /// Why Bubblewrap would stop at a step; nothing if it would go on.
    using Failure = std::optional<std::string>;

    explicit MountTable(const Machine& machine);

    /// Covers all that was mounted at or beneath the place. One that fails for want of a mount point is made
    /// all the same, so that verdicts show what was meant.
    Failure mount(const std::string& destination, ForeignMount mount);
    Failure makeDirectory(const std::string& destination);
    Failure makeLink(const std::string& destination, const std::string& target);
    Failure remountReadOnly(const std::string& destination);

    /// Follows the links that a command would see.
    Resolution follow(std::string_view path) const;
    /// For a path that passes through no link inside the sandbox.
    Landing at(std::string_view path) const;
    /// Every name under which the host's file shows.
    std::vector<std::string> namesOf(std::string_view realPath) const;
    bool showsHostBeneath(const std::string& path) const;
    /// The host's paths at which a mount begins or ends, in no order.
    std::vector<std::string> edges() const;

private:
    struct Made {
        FileKind kind = FileKind::Directory;
        std::string target;
    };

    FileKind kindAt(const std::string& path) const;
    std::optional<std::string> linkAt(const std::string& path) const;
    Failure danglingLinkOnTheWayTo(const std::string& destination) const;
    Failure make(const std::string& path, const Made& made);
    std::string withParentFollowed(const std::string& destination) const;

    Machine machine_;
    std::map<std::string, ForeignMount, std::less<>> mounts_;
    std::map<std::string, Made> madeInside_; ///< in a tmpfs, by the name inside
    std::map<std::string, Made> madeOnHost_;
    std::set<std::pair<std::string, std::string>> moved_; ///< a source, and the other name that it got
};

} // namespace grantscope
