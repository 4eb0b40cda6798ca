#pragma once

#include "engine/sandbox/held/hold_back.h"
#include "engine/sandbox/launcher/fuse_server.h"
#include "engine/sandbox/launcher/gate_locks.h"
#include "engine/sandbox/launcher/gate_rules.h"
#include "engine/sandbox/launcher/reporter.h"

#include <unordered_map>

namespace grantscope {

/// The FUSE file system that GatePlan describes. It passes each call on to the real file, unless GateRules
/// refuses the path that this file has at that moment. Its top holds the plan's roots, named 0, 1, 2 and so
/// on.
class Gate {
public:
    Gate(Descriptor device, const protocol::Launch& order, const LauncherChannel& supervisor,
         DivertedChanges& diverted);
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;
    ~Gate();

    /// Answers one request, with no more privilege than the run has. False once the file system is gone.
    bool serveOne();
    GateLocks& locks() { return locks_; }

private:
    /// A real file, held by an O_PATH descriptor, so that no link is ever followed.
    struct Node {
        Descriptor file;
        std::string key;
        std::uint64_t lookups = 0;
        int opens = 0;
    };

    static fuse_lowlevel_ops operations();
    static void addEntryOperations(fuse_lowlevel_ops& table);
    static void addFileOperations(fuse_lowlevel_ops& table);
    static Gate& of(fuse_req_t request);

    int descriptorOf(fuse_ino_t node) const { return nodes_.at(node).file.get(); }
    std::string openablePath(fuse_ino_t node) const;
    std::string pathOf(fuse_ino_t node, const char* name = "") const;

    /// These refuse and report the request if they give false.
    bool admits(fuse_req_t request, bool allowed, Operation operation, const std::string& path);
    bool admitsUse(fuse_req_t request, Operation operation, fuse_ino_t node);
    bool admitsEntry(fuse_req_t request, Operation operation, fuse_ino_t parent, const char* name);

    bool divertsHooksPath(const std::string& from, const std::string& to);

    /// 0, or the errno.
    int findEntry(fuse_ino_t parent, const char* name, fuse_entry_param& entry);
    void answerEntry(fuse_req_t request, fuse_ino_t parent, const char* name);
    /// `result` is that of the call which made the entry.
    void answerMade(fuse_req_t request, int result, fuse_ino_t parent, const char* name);
    void forget(fuse_ino_t node, std::uint64_t lookups);
    void answerAttributes(fuse_req_t request, fuse_ino_t node);
    void setAttributes(fuse_req_t request, fuse_ino_t node, const struct stat& wanted, int which,
                       const fuse_file_info* file);
    int openHandle(fuse_ino_t node, Descriptor opened, fuse_file_info& file);
    void open(fuse_req_t request, fuse_ino_t node, fuse_file_info& file);
    void create(fuse_req_t request, fuse_ino_t parent, const char* name, mode_t mode, fuse_file_info& file);
    void readDirectory(fuse_req_t request, fuse_ino_t node, std::size_t size, off_t offset, int handle);

    std::vector<std::string> roots_;
    DivertedChanges& diverted_;
    GateRules rules_;
    GateLocks locks_;
    Reporter reporter_;
    mode_t earlierUmask_;
    std::unordered_map<fuse_ino_t, Node> nodes_;
    std::unordered_map<std::string, fuse_ino_t> numbers_; ///< by key
    fuse_ino_t lastNumber_ = FUSE_ROOT_ID;
    FuseServer server_;
};

} // namespace grantscope
