#pragma once

#include "engine/actions/record/file_state.h"
#include "engine/actions/record/record_limits.h"
#include "engine/base/descriptor.h"

#include <map>

namespace grantscope {

/// The kept bytes of a workspace's files, appended to a few large private files called packs. Bytes never
/// move, so a kill at any moment spoils nothing that is referred to. Adding and reclaiming need the record's
/// lock.
class ContentStore {
public:
    explicit ContentStore(std::string directory, std::uint64_t packBytes = RecordLimits().packBytes);

    /// False if the pack is gone or too short, as after a power cut.
    bool holds(const FileState& file) const;

    /// Copies up to `state.size` bytes of the open file, and sets the state's place and size. Where that
    /// fails, it sets the state's `keeping`. `onBytes` is told of each piece.
    void add(int file, FileState& state, const std::function<void(std::size_t)>& onBytes);

    /// Whether the open file has exactly the kept bytes.
    bool hasSameBytes(const FileState& kept, int file);

    /// Gives the kept bytes in pieces. Throws, at the end, if they are missing or damaged.
    void read(const FileState& kept, const std::function<void(std::string_view)>& take);
    std::string read(const FileState& kept);

    bool startedPack() const { return startedPack_; }
    std::uint64_t bytesOnDisk() const;

    /// What may be added while leaving the disk room for other programs.
    std::uint64_t room() const;

    /// Frees all but the bytes of these files.
    void reclaimAllBut(std::vector<FileStatus> needed);

private:
    std::string pathOf(std::uint64_t pack) const;
    int packToRead(std::uint64_t pack);
    bool openPackToWrite();

    std::string directory_;
    std::uint64_t packBytes_;
    std::map<std::uint64_t, std::uint64_t> sizes_; ///< of each pack, oldest first
    std::pair<std::uint64_t, Descriptor> reading_;
    Descriptor writing_; ///< the newest pack
    bool startedPack_ = false;
    std::string buffer_;
};

} // namespace grantscope
