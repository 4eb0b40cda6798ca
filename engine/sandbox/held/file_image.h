#pragma once

#include "engine/base/files.h"

#include <sys/stat.h>
#include <tuple>

// Reading and replacing files in places that a run could change. No function here follows a link.
namespace grantscope {

/// The largest file that is kept for acceptance.
constexpr std::size_t heldSizeLimit = 64 * mebibyte;

/// A file or link as it was at some moment.
struct FileImage {
    mode_t mode = 0;     ///< with the file's type; 0 where nothing is
    bool whole = true;   ///< false if the content could not be read, or was too large
    std::string content; ///< of a link, its target
    std::string stamp;   ///< differs after any change

    auto fields() { return std::tie(mode, whole, content, stamp); }

    bool exists() const { return mode != 0; }
    bool isLink() const { return S_ISLNK(mode); }
    bool isRegular() const { return S_ISREG(mode); }
    bool sameAs(const FileImage& other) const {
        return mode == other.mode && (whole && other.whole ? content == other.content : stamp == other.stamp);
    }
};

/// A directory counts as nothing, since its files have images of their own.
FileImage imageOf(const std::string& path, std::size_t sizeLimit = heldSizeLimit);

/// Makes the path so all at once, with the directories on the way. False, with errno set, on failure.
bool putImage(const std::string& path, const FileImage& image);

/// Removes the directories above `path` and beneath `top` that are empty.
void removeEmptyParents(const std::string& path, const std::string& top);

/// Tells a directory from any other that has had its name. Empty if there is none.
std::string directoryIdentity(const std::string& directory);

/// Gives us back the use of our own directories that a run has closed, for as long as it lives.
class OpenedDirectories {
public:
    OpenedDirectories() = default;
    OpenedDirectories(const OpenedDirectories&) = delete;
    OpenedDirectories& operator=(const OpenedDirectories&) = delete;
    ~OpenedDirectories();

    /// Opens `directory` and those above it, up to `top`.
    void open(const std::string& top, const std::string& directory);

private:
    std::vector<std::pair<std::string, mode_t>> modes_;
};

} // namespace grantscope
