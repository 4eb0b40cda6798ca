#include "engine/sandbox/network/ssh_settings.h"

#include "engine/base/paths.h"

namespace grantscope {

std::vector<Graft> sshSettingsGrafts(const Policy& policy) {
    const std::string directory = "/etc/ssh/ssh_config.d";
    std::vector<Graft> grafts;
    for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries())) {
        const std::string file = realPath(joinPath(directory, entry.name));
        if (isOwnedByUs(file) || policy.reachAt(file) != Reach::Read)
            continue;
        if (std::optional<std::string> text = readRegularFile(file, mebibyte))
            grafts.push_back({.kind = Graft::Kind::Text, .target = file, .text = std::move(*text)});
    }
    return grafts;
}

} // namespace grantscope
