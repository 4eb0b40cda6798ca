#pragma once

#include "engine/base/descriptor.h"

#include <map>
#include <string>
#include <sys/types.h>

namespace grantscope {

/// Opens a path that has no link in it, the last component included. With O_PATH it opens such a link itself.
Descriptor openThroughNoLink(const std::string& path, int flags);

/// A run can close its own files and directories with chmod. This opens them to their owner for as long as it
/// lives. Each mode goes into a journal first, so that after a kill the next one puts it back.
class OpenedModes {
public:
    /// The caller holds the record's lock, since there is one journal.
    explicit OpenedModes(std::string journal);
    OpenedModes(const OpenedModes&) = delete;
    OpenedModes& operator=(const OpenedModes&) = delete;
    ~OpenedModes() { putBack(); }

    /// Adds the owner's `permissions` if the path is ours and lacks them.
    void open(const std::string& path, mode_t permissions);

    /// For a directory that is about to be made with mode 0700, or that exists. It ends with `permissions`.
    void endAs(const std::string& directory, mode_t permissions);

private:
    struct Opened {
        mode_t meanwhile = 0; ///< with the type; if the path has another mode by the end, it is left alone
        mode_t final = 0;
        ino_t inode = 0; ///< 0 for a directory
    };

    bool note(const std::string& path, const Opened& opened);
    void putBack();

    std::string journalPath_;
    Descriptor journal_;
    std::map<std::string, Opened, std::greater<>> opened_; ///< an entry comes before its directory
};

} // namespace grantscope
