#pragma once

#include "engine/base/descriptor.h"
#include "engine/policy/policy.h"

#include <sys/types.h>

namespace grantscope {

/// The only way to write a file for the operator: a policy, an export, a report, a log. It refuses a way that
/// has a link which a run could have planted, and then holds the directory, so that a link planted later
/// changes nothing.
class OperatorFile {
public:
    /// Throws for such a link, or if the directory cannot be opened. Grantscope's own homes are made as
    /// needed.
    OperatorFile(const Policy& policy, const std::string& absolutePath);
    /// For a file in one of Grantscope's own homes, where no run can write under any policy.
    static OperatorFile inOwnHome(const Machine& machine, const std::string& absolutePath);

    const std::string& path() const { return path_; }
    /// Where it lies once links are followed.
    const std::string& target() const { return target_; }

    /// Replaces the file all at once and keeps its owner and mode, plus `addedMode`. A failure throws and
    /// changes nothing.
    void save(std::string_view bytes, mode_t addedMode = 0) const;
    /// The same with mode 0600.
    void savePrivately(std::string_view bytes) const;
    void remove() const;
    /// Throws, with the cause, for a file that is read-only, has other hard links, or would change hands.
    /// `save` checks this for every file outside Grantscope's own homes.
    void requireReplaceable() const;
    /// Empties and opens it, for lines that someone may be reading as they come. It may be a pipe or a
    /// terminal.
    Descriptor openAsLog() const;
    /// Keeps our other writers out of the directory while the result lives. Throws if they never leave.
    Descriptor lock() const;

private:
    OperatorFile(const Machine& machine, std::string path, const Policy* policy);
    void replace(std::string_view bytes, std::optional<mode_t> mode) const;
    std::optional<mode_t> presentMode() const;

    std::string path_;
    std::string target_;
    bool inOwnHome_;
    std::shared_ptr<const Descriptor> directory_; ///< null for one of our descriptors, such as /dev/stderr
};

/// Makes one of Grantscope's own homes if it is missing, and gives its path.
std::string createOwnHome(const Machine& machine, XdgHome kind);

/// Makes the directory and those missing above it, through no link that a run could have planted. Gives those
/// that it made, outermost first.
std::vector<std::string> createOperatorDirectories(const Policy& policy, const std::string& absolutePath);

} // namespace grantscope
