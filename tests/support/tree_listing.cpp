#include "tests/support/tree_listing.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope::test {
namespace {

void addToListing(const std::string& path, TreeListing& listing) {
    struct stat status {};
    ::lstat(path.c_str(), &status);
    std::string& line = listing[path] = fmt::format("{:o} ", status.st_mode);
    const mode_t needed = S_ISDIR(status.st_mode) ? S_IRUSR | S_IXUSR : S_IRUSR;
    const bool closed = (status.st_mode & needed) != needed;
    if (closed)
        ::chmod(path.c_str(), status.st_mode | needed);
    if (S_ISLNK(status.st_mode))
        line += linkTarget(path).value();
    else if (S_ISREG(status.st_mode))
        line += readFile(path, 64 * mebibyte);
    else if (S_ISDIR(status.st_mode))
        for (const DirectoryEntry& entry : listDirectory(path))
            if (entry.name != ".grantscope-cache")
                addToListing(joinPath(path, entry.name), listing);
    if (closed)
        ::chmod(path.c_str(), status.st_mode);
}

} // namespace

TreeListing listTree(const std::string& root) {
    TreeListing listing;
    addToListing(root, listing);
    return listing;
}

std::string differencesBetween(const TreeListing& expected, const TreeListing& actual) {
    std::string lines;
    for (const auto& [path, line] : expected)
        if (const auto found = actual.find(path); found == actual.end())
            lines += "missing " + printable(path) + '\n';
        else if (found->second != line)
            lines += fmt::format("{} is {}, not {}\n", printable(path),
                                 printable(found->second.substr(0, 30)), printable(line.substr(0, 30)));
    for (const auto& [path, line] : actual)
        if (!expected.contains(path))
            lines += "extra " + printable(path) + '\n';
    return lines;
}

} // namespace grantscope::test
