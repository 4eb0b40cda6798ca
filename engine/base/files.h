#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

constexpr std::size_t mebibyte = std::size_t{1} << 20U;

enum class FileKind { Absent, Regular, Directory, Link, Other };

struct DirectoryEntry {
    std::string name;
    FileKind kind = FileKind::Absent;
};

/// Does not follow a final link. What cannot be reached counts as absent.
FileKind fileKind(const std::string& path);

/// As fileKind, of what a final link leads to.
FileKind targetKind(const std::string& path);

/// The text of a symbolic link; nothing for any other path.
std::optional<std::string> linkTarget(const std::string& path);

/// Sorted by name; empty for what cannot be listed.
std::vector<DirectoryEntry> listDirectory(const std::string& path);

/// The bytes of a file or pipe. Throws if it is unreadable or larger than `limit`.
std::string readFile(const std::string& path, std::size_t limit);

/// For files that others control: nothing unless it is a readable regular file of at most `limit` bytes.
std::optional<std::string> readRegularFile(const std::string& path, std::size_t limit);

/// Reads to the end. Throws, naming `name`, on failure or past `limit`.
std::string readAll(int descriptor, std::size_t limit, std::string_view name);

/// False, with errno set, unless every byte was written.
bool writeAll(int descriptor, std::string_view bytes);

/// Replaces the file, or the target of a link, all at once and keeps its mode. A failure changes nothing.
void writeFileAtomically(const std::string& path, std::string_view bytes);

/// As writeFileAtomically, but a link of that name is replaced, not followed. False, with errno set, on
/// failure.
bool replaceEntry(int directory, const std::string& name, std::string_view bytes);

void createDirectories(const std::string& path);

/// A new directory under $TMPDIR, removed with its content.
class ScratchDirectory {
public:
    explicit ScratchDirectory(std::string_view prefix);
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;
    ~ScratchDirectory();

    /// Real: it passes through no link.
    const std::string& path() const { return path_; }

private:
    std::string path_;
};

} // namespace grantscope
