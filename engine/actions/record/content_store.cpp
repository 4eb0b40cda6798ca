#include "engine/actions/record/content_store.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <fcntl.h>
#include <span>
#include <sys/resource.h>
#include <sys/statvfs.h>

namespace grantscope {
namespace {

constexpr std::string_view packSuffix = ".pack";
constexpr std::size_t pieceBytes = std::size_t{256} * 1024;

class Checksum {
public:
    Checksum() { XXH64_reset(&state_, 0); }
    void add(std::string_view bytes) { XXH64_update(&state_, bytes.data(), bytes.size()); }
    std::uint64_t value() const { return XXH64_digest(&state_); }

private:
    XXH64_state_t state_{};
};

// Empty at the end of the file, and nothing on failure.
std::optional<std::string_view> readPiece(int file, std::uint64_t offset, std::uint64_t most,
                                          std::string& buffer) {
    const std::size_t wanted = std::min<std::uint64_t>(most, pieceBytes);
    buffer.resize(std::max(buffer.size(), wanted));
    const ssize_t size = TEMP_FAILURE_RETRY(::pread(file, buffer.data(), wanted, static_cast<off_t>(offset)));
    if (size < 0)
        return std::nullopt;
    return std::string_view(buffer.data(), static_cast<std::size_t>(size));
}

} // namespace

ContentStore::ContentStore(std::string directory, std::uint64_t packBytes)
    : directory_(std::move(directory)), packBytes_(packBytes) {
    for (const DirectoryEntry& entry : listDirectory(directory_)) {
        std::uint64_t pack = 0;
        std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), pack);
        if (struct stat status{};
            entry.name.ends_with(packSuffix) && ::stat(pathOf(pack).c_str(), &status) == 0)
            sizes_[pack] = static_cast<std::uint64_t>(status.st_size);
    }
}

std::string ContentStore::pathOf(std::uint64_t pack) const {
    return joinPath(directory_, std::to_string(pack).append(packSuffix));
}

bool ContentStore::holds(const FileState& file) const {
    const auto pack = sizes_.find(file.content.pack);
    return file.isRegular() && file.isKept() &&
           (file.size == 0 || (pack != sizes_.end() && file.content.offset + file.size <= pack->second));
}

bool ContentStore::openPackToWrite() {
    const bool needsNew = sizes_.empty() || sizes_.rbegin()->second >= packBytes_;
    if (writing_ && !needsNew)
        return true;
    // A pack is named by the time, so that a deleted one's name is never used again.
    const std::uint64_t newest = sizes_.empty() ? 0 : sizes_.rbegin()->first;
    const std::uint64_t pack =
        needsNew ? std::max(newest + 1, static_cast<std::uint64_t>(fileTimeNow() / 1000)) : newest;
    writing_ = Descriptor(
        ::open(pathOf(pack).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (writing_)
        sizes_.emplace(pack, 0);
    startedPack_ = startedPack_ || needsNew;
    return static_cast<bool>(writing_);
}

void ContentStore::add(int file, FileState& state, const std::function<void(std::size_t)>& onBytes) {
    state.content = {};
    if (state.size == 0)
        return;
    if (!openPackToWrite()) {
        state.keeping = Keeping::NoRoom;
        return;
    }
    auto& [pack, packSize] = *sizes_.rbegin();
    const std::uint64_t start = packSize;
    Checksum checksum;
    while (state.isKept() && packSize - start < state.size) {
        const std::uint64_t done = packSize - start;
        const std::optional<std::string_view> piece = readPiece(file, done, state.size - done, buffer_);
        if (!piece) {
            state.keeping = Keeping::Unreadable;
        } else if (piece->empty()) {
            state.size = done; // it has shrunk meanwhile
        } else if (!writeAll(writing_.get(), *piece)) {
            state.keeping = Keeping::NoRoom;
        } else {
            checksum.add(*piece);
            packSize += piece->size();
            onBytes(piece->size());
        }
    }
    if (state.isKept())
        state.content = {pack, start, checksum.value()};
    else if (::ftruncate(writing_.get(), static_cast<off_t>(start)) == 0)
        packSize = start;
    else
        throwSystemError("cannot write " + pathOf(pack));
}

int ContentStore::packToRead(std::uint64_t pack) {
    if (reading_.first != pack)
        reading_ = {pack, Descriptor(::open(pathOf(pack).c_str(), O_RDONLY | O_CLOEXEC))};
    return reading_.second.get();
}

bool ContentStore::hasSameBytes(const FileState& kept, int file) {
    std::string theirs;
    for (std::uint64_t done = 0; done < kept.size;) {
        const auto ours =
            readPiece(packToRead(kept.content.pack), kept.content.offset + done, kept.size - done, buffer_);
        if (!ours || ours->empty() || readPiece(file, done, ours->size(), theirs) != ours)
            return false;
        done += ours->size();
    }
    return readPiece(file, kept.size, 1, theirs) == "";
}

void ContentStore::read(const FileState& kept, const std::function<void(std::string_view)>& take) {
    Checksum checksum;
    for (std::uint64_t done = 0; done < kept.size;) {
        const auto piece =
            readPiece(packToRead(kept.content.pack), kept.content.offset + done, kept.size - done, buffer_);
        if (!piece || piece->empty())
            throw Error("its kept copy is missing");
        checksum.add(*piece);
        take(*piece);
        done += piece->size();
    }
    if (kept.size > 0 && checksum.value() != kept.content.checksum)
        throw Error("its kept copy is damaged");
}

std::string ContentStore::read(const FileState& kept) {
    std::string bytes;
    read(kept, [&bytes](std::string_view piece) { bytes += piece; });
    return bytes;
}

std::uint64_t ContentStore::bytesOnDisk() const {
    std::uint64_t bytes = 0;
    for (const auto& [pack, size] : sizes_)
        if (struct stat status{}; ::stat(pathOf(pack).c_str(), &status) == 0)
            bytes += static_cast<std::uint64_t>(status.st_blocks) * S_BLKSIZE;
    return bytes;
}

std::uint64_t ContentStore::room() const {
    struct statvfs disk {};
    if (::statvfs(directory_.c_str(), &disk) != 0)
        return 0;
    const std::uint64_t free = disk.f_bavail * disk.f_frsize;
    const std::uint64_t reserve =
        std::min<std::uint64_t>(RecordLimits::gibibyte, disk.f_blocks * disk.f_frsize / 20);
    // Writing past `ulimit -f` would kill us.
    rlimit largest{RLIM_INFINITY, RLIM_INFINITY};
    ::getrlimit(RLIMIT_FSIZE, &largest);
    const std::uint64_t used = sizes_.empty() ? 0 : std::min(sizes_.rbegin()->second, packBytes_);
    return std::min<std::uint64_t>(free - std::min(free, reserve),
                                   largest.rlim_cur - std::min<std::uint64_t>(largest.rlim_cur, used));
}

void ContentStore::reclaimAllBut(std::vector<FileStatus> needed) {
    std::ranges::sort(
        needed, {}, [](const FileStatus& file) { return std::pair(file.content.pack, file.content.offset); });
    writing_.close();
    for (const auto& [pack, size] : std::map(sizes_)) {
        const auto packOf = [](const FileStatus& file) { return file.content.pack; };
        const std::span files(std::ranges::lower_bound(needed, pack, {}, packOf),
                              std::ranges::upper_bound(needed, pack, {}, packOf));
        if (files.empty()) {
            ::unlink(pathOf(pack).c_str());
            sizes_.erase(pack);
            continue;
        }
        // Where the file system cannot make holes, a pack's space comes back only with its last file.
        const Descriptor opened(::open(pathOf(pack).c_str(), O_WRONLY | O_CLOEXEC));
        const auto freeBetween = [&opened](std::uint64_t from, std::uint64_t to) {
            constexpr std::uint64_t block = 4096;
            if (to >= from + block)
                ::fallocate(opened.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                            static_cast<off_t>(from), static_cast<off_t>(to - from));
        };
        std::uint64_t end = 0;
        for (const FileStatus& file : files) {
            freeBetween(end, file.content.offset);
            end = std::max(end, file.content.offset + file.size);
        }
        freeBetween(end, size);
    }
}

} // namespace grantscope
