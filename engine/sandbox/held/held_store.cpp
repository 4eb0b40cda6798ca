#include "engine/sandbox/held/held_store.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/sandbox/held/stored_form.h"

#include <algorithm>
#include <fcntl.h>

namespace grantscope {
namespace {

constexpr std::string_view heldChangeHeading = "grantscope held change 1\n";

std::string_view suffixOf(HeldState state) {
    return state == HeldState::Waiting    ? ".waiting"
           : state == HeldState::Accepted ? ".accepted"
                                          : ".discarded";
}

// 64-bit FNV-1a. A run that aims two paths at one name only loses its own change.
std::string fileOfHeldChange(const std::string& path, HeldState state) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : path)
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    return std::to_string(hash).append(suffixOf(state));
}

} // namespace

bool makePrivateDirectory(const std::string& directory) {
    const auto make = [&directory] { return ::mkdir(directory.c_str(), S_IRWXU) == 0 || errno == EEXIST; };
    return make() || (errno == ENOENT && makePrivateDirectory(parentPath(directory)) && make());
}

bool storeHeldChange(const std::string& folder, HeldChange change) {
    if (!makePrivateDirectory(folder))
        return false;
    const Descriptor directory(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (directory && replaceEntry(directory.get(), fileOfHeldChange(change.path, change.state),
                                  storedForm(heldChangeHeading, change), S_IRUSR | S_IWUSR))
        return true;
    const int cause = errno;
    ::rmdir(folder.c_str());
    errno = cause;
    return false;
}

std::vector<HeldChange> readHeldChanges(const std::string& folder) {
    std::vector<HeldChange> changes;
    for (const DirectoryEntry& entry : listDirectory(folder))
        for (const HeldState state : {HeldState::Waiting, HeldState::Accepted, HeldState::Discarded}) {
            if (!entry.name.ends_with(suffixOf(state)))
                continue;
            const std::string file = joinPath(folder, entry.name);
            const std::string bytes = readFile(file, 3 * heldSizeLimit);
            std::string_view rest = bytes;
            std::optional<HeldChange> change = takeStored<HeldChange>(heldChangeHeading, rest);
            if (!change)
                throw Error(file + " is damaged; remove it");
            changes.emplace_back(std::move(*change)).state = state;
        }
    std::ranges::sort(changes, comesBeforeInTree, &HeldChange::path);
    return changes;
}

bool holdsWaitingChange(const std::string& folder) {
    return !listNamesEndingIn(folder, suffixOf(HeldState::Waiting)).empty();
}

void setHeldState(const std::string& folder, HeldChange& change, HeldState state) {
    const std::string file = joinPath(folder, fileOfHeldChange(change.path, change.state));
    if (::rename(file.c_str(), joinPath(folder, fileOfHeldChange(change.path, state)).c_str()) != 0)
        throwSystemError("cannot rename " + file);
    change.state = state;
}

} // namespace grantscope
