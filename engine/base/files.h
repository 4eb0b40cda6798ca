#pragma once

#include "engine/base/descriptor.h"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sys/types.h>
#include <vector>

namespace grantscope {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

enum class FileKind {
    Absent,
    Unknown, ///< it cannot be examined, as in a directory without search permission; it may well exist
    Regular,
    Directory,
    Link,
    Other,
};

struct DirectoryEntry {
    std::string name;
    FileKind kind = FileKind::Absent;
};

using DirectoryEntries = std::vector<DirectoryEntry>;

/// Does not follow a final link. For Unknown, errno holds the cause.
FileKind fileKind(const std::string& path);

/// As fileKind, of what a final link leads to.
FileKind targetKind(const std::string& path);

/// Whether the operator, and so any run, may change its mode.
bool isOwnedByUs(const std::string& path);

/// Opens a directory by a real path. It fails, with errno set, if a link has been put on the way since.
Descriptor openRealDirectory(const std::string& path);

/// The text of a symbolic link; nothing for any other path.
std::optional<std::string> linkTarget(const std::string& path);

/// Sorted by name; empty if no directory is there. Throws if there may be one that cannot be listed.
DirectoryEntries listDirectory(const std::string& path);

/// As listDirectory, but gives nothing in place of throwing, with errno set.
std::optional<DirectoryEntries> tryListDirectory(const std::string& path);

/// The names that end in `suffix`, without it. Throws as listDirectory does.
std::vector<std::string> listNamesEndingIn(const std::string& directory, std::string_view suffix);

/// The same for a menu or a suggestion, where a missing name claims nothing: it never throws.
std::vector<std::string> namesToOffer(const std::string& directory, std::string_view suffix);

/// The bytes of a file or pipe. Throws if it is unreadable or larger than `limit`.
std::string readFile(const std::string& path, std::size_t limit);

/// For files that others control: nothing unless it is a readable regular file of at most `limit` bytes.
std::optional<std::string> readRegularFile(const std::string& path, std::size_t limit);

/// Reads to the end. Throws, naming `name`, on failure or past `limit`.
std::string readAll(int descriptor, std::size_t limit, std::string_view name);

/// False, with errno set, unless every byte was written.
bool writeAll(int descriptor, std::string_view bytes);

/// Replaces the entry all at once; a link of that name is not followed. False, with errno set, on failure.
/// A file that the operator names is written with OperatorFile, which checks the way to it first.
bool replaceEntry(int directory, const std::string& name, std::string_view bytes,
                  std::optional<mode_t> mode = {});

void createDirectories(const std::string& path);

/// Removes a directory with all that can be removed of its content. It follows no link.
void removeTree(const std::string& directory);

/// A new directory that is removed with its content.
class ScratchDirectory {
public:
    /// Under $TMPDIR.
    explicit ScratchDirectory(std::string_view prefix);
    ScratchDirectory(const std::string& parent, std::string_view prefix);
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    /// Real: it passes through no link.
    const std::string& path() const { return path_; }
    /// Makes a file in it, and the directories on the way, before any run has been there. Gives its path.
    std::string write(std::string_view name, std::string_view bytes) const;

private:
    std::string path_;
};

} // namespace grantscope
