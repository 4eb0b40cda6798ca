#include "engine/sandbox/launcher/middle_layer.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/sandbox/launcher/mount_calls.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

constexpr mode_t usualDirectoryMode = 0755;

// An overlay shows the mode of the highest layer that has a directory, so ours take the host's.
void makeLikeHosts(const Descriptor& layer, const std::string& relative, const std::string& ofHost) {
    struct stat status {};
    const bool isThere = ::lstat(ofHost.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
    if (::mkdirat(layer.get(), relative.c_str(),
                  isThere ? status.st_mode & ACCESSPERMS : usualDirectoryMode) != 0 &&
        errno != EEXIST)
        throwSystemError("cannot cover " + ofHost);
}

// The whiteout goes at the first name that is no directory on the host, so that no new directory shows.
void hide(const Descriptor& hidden, const std::string& top, const std::string& path) {
    std::string relative = ".";
    std::string ofHost = top;
    for (const std::string_view name : pathComponents(std::string_view(path).substr(top.size()))) {
        relative = joinPath(relative, name);
        ofHost = joinPath(ofHost, name);
        struct stat status {};
        if (::fstatat(hidden.get(), relative.c_str(), &status, 0) == 0) {
            if (!S_ISDIR(status.st_mode))
                return;
        } else if (ofHost != path && fileKind(ofHost) == FileKind::Directory) {
            makeLikeHosts(hidden, relative, ofHost);
        } else if (::mknodat(hidden.get(), relative.c_str(), S_IFCHR, 0) == 0) {
            return;
        } else {
            throwSystemError("cannot cover " + path);
        }
    }
    throw Error("cannot cover " + path + ", which holds another cover");
}

void show(const Descriptor& shown, const std::string& top, const Cover& cover) {
    std::string relative = ".";
    std::string ofHost = top;
    for (const std::string_view name : pathComponents(std::string_view(cover.path).substr(top.size()))) {
        relative = joinPath(relative, name);
        ofHost = joinPath(ofHost, name);
        if (ofHost != cover.path || cover.kind == Cover::Kind::Directory)
            makeLikeHosts(shown, relative, ofHost);
    }
    if (cover.kind == Cover::Kind::Directory)
        return;
    const Descriptor file(
        ::openat(shown.get(), relative.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file || !writeAll(file.get(), cover.text))
        throwSystemError("cannot cover " + cover.path);
}

} // namespace

std::vector<Descriptor> buildLowerLayers(const Descriptor& machine, const std::string& top,
                                         const std::vector<Cover>& covers, const Descriptor& directory) {
    const bool showsHost =
        fileKind(top) == FileKind::Directory &&
        std::ranges::none_of(covers, [&top](const Cover& cover) { return isWithin(top, cover.path); });
    Descriptor shown = makePlanned(directory, "/shown");
    Descriptor hidden = makePlanned(directory, "/hidden");
    bool coversAny = false;
    for (const Cover& cover : covers) {
        if (cover.path == top || !isWithin(cover.path, top))
            continue;
        coversAny = true;
        if (showsHost)
            hide(hidden, top, cover.path);
        if (cover.kind != Cover::Kind::Nothing)
            show(shown, top, cover);
    }
    std::vector<Descriptor> layers;
    if (coversAny || !showsHost)
        layers.push_back(std::move(shown));
    if (coversAny && showsHost)
        layers.push_back(std::move(hidden));
    if (showsHost)
        layers.push_back(openPlanned(machine, top));
    return layers;
}

} // namespace grantscope
