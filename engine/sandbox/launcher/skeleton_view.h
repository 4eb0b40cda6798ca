#pragma once

#include "engine/sandbox/protocol/launcher_messages.h"

#include <map>
#include <optional>
#include <set>
#include <sys/stat.h>

namespace grantscope {

/// What the skeleton shows of the host: names, metadata and links. It has no way to read a file.
class SkeletonView {
public:
    explicit SkeletonView(const protocol::SkeletonLayout& layout);

    void add(const protocol::SkeletonLayout& layout);

    /// 0, or the errno. Hidden paths are described too.
    int describe(const std::string& path, struct stat& status) const;

    bool isHidden(const std::string& path) const { return hidden_.contains(path); }

    /// Nothing for a link under a denial.
    std::optional<std::string> readLink(const std::string& path) const;

    bool mayList(const std::string& path) const { return listings_.contains(path); }
    bool listsWhole(const std::string& path) const { return mayList(path) && listings_.at(path).whole; }

    struct Entries {
        std::vector<DirectoryEntry> shown;
        bool narrowed = false;
    };

    /// Only for a directory that mayList agrees to.
    Entries list(const std::string& path) const;

private:
    std::map<std::string, Listing> listings_;
    std::map<std::string, std::string> aliases_;
    std::set<std::string> aliasParents_;
    std::set<std::string> madeUp_; ///< these are left out of listings, which show what the host has
    std::set<std::string> denied_;
    std::set<std::string> hidden_;
    uid_t user_;
    gid_t group_;
};

} // namespace grantscope
