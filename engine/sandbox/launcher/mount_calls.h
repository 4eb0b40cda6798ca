#pragma once

#include "engine/base/descriptor.h"

#include <map>
#include <string>

// The kernel's mount interface. Each throws, naming the call and the path.
namespace grantscope {

/// A mount that is attached nowhere yet. An option with an empty value is a flag.
Descriptor newFileSystem(const std::string& type, const std::map<std::string, std::string>& options,
                         bool readOnly = false);

/// A planned path is real. A link on the way means that something was swapped since, perhaps by another run,
/// and throws. What has merely gone gives no descriptor.
Descriptor openPlanned(const Descriptor& root, const std::string& path);

/// As openPlanned, but gives no descriptor, with errno set, whatever the cause.
Descriptor tryOpenPlanned(const Descriptor& root, const std::string& path);

/// As openPlanned for a directory, which is made along with those on the way.
Descriptor makePlanned(const Descriptor& root, const std::string& path);

/// A copy of what is mounted at and beneath the path; none if it has gone.
Descriptor cloneTree(const Descriptor& root, const std::string& path, bool readOnly);

/// Does nothing if the target has gone meanwhile.
void attachTree(const Descriptor& tree, const Descriptor& target, const std::string& path);

} // namespace grantscope
