// Tries each argument, a letter and a path, and prints the errno and any names listed, each ended by NUL.

#include <cerrno>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <string>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

int tryOpen(const char* path, int flags) {
    const int file = ::open(path, flags, 0600);
    if (file < 0)
        return errno;
    ::close(file);
    return (flags & O_CREAT) != 0 && ::unlink(path) != 0 ? errno : 0;
}

int tryList(const char* path, std::string& names) {
    DIR* directory = ::opendir(path);
    if (directory == nullptr)
        return errno;
    errno = 0;
    while (const dirent* entry = ::readdir(directory))
        if (const std::string name = entry->d_name; name != "." && name != "..")
            names += name + '/';
    const int error = errno;
    ::closedir(directory);
    return error;
}

int tryRenameAndBack(const std::string& path) {
    const std::string moved = path + ".moved";
    return ::rename(path.c_str(), moved.c_str()) != 0 || ::rename(moved.c_str(), path.c_str()) != 0 ? errno
                                                                                                    : 0;
}

// A directory that is not empty has passed every check of the sandbox's by the time the kernel says so.
int tryRemove(const char* path) {
    if (::unlink(path) == 0)
        return 0;
    return errno == EISDIR && (::rmdir(path) == 0 || errno == ENOTEMPTY) ? 0 : errno;
}

int tryMillionCreations(const std::string& directory) {
    int error = 0;
    for (int i = 0; i < 1'000'000; ++i)
        error = tryOpen((directory + '/' + std::to_string(i)).c_str(), O_WRONLY | O_CREAT | O_EXCL);
    return error;
}

int attempt(char operation, const char* path, std::string& names) {
    switch (operation) {
    case 'r':
        return tryOpen(path, O_RDONLY);
    case 'w':
        return tryOpen(path, O_WRONLY);
    case 'c':
        return tryOpen(path, O_WRONLY | O_CREAT | O_EXCL);
    case 'l':
        return tryList(path, names);
    case 'n':
        return tryRenameAndBack(path);
    case 'x':
        return tryRemove(path);
    case 'm':
        return tryMillionCreations(path);
    case 'k':
        return ::syscall(SYS_keyctl, KEYCTL_SEARCH, KEY_SPEC_SESSION_KEYRING, "user", path, 0) < 0 ? errno
                                                                                                   : 0;
    case 's':
        return ::syscall(std::stol(path), 0, 0, 0, 0, 0, 0) < 0 ? errno : 0;
    default:
        return EINVAL;
    }
}

} // namespace

int main(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
        std::string names;
        const int error = attempt(argv[i][0], argv[i] + 1, names);
        std::printf("%d%c%s%c", error, 0, names.c_str(), 0);
    }
}
