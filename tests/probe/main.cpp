// Tries each argument, a letter and a path, and prints the errno and any names listed, each ended by NUL.
//   r  read    w  write    c  create and remove    l  list    m  create a million distinct names in it

#include <cerrno>
#include <cstdio>
#include <dirent.h>
#include <fcntl.h>
#include <string>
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

int tryMillion(const std::string& directory) {
    int error = 0;
    for (int i = 0; i < 1'000'000; ++i)
        error = tryOpen((directory + '/' + std::to_string(i)).c_str(), O_WRONLY | O_CREAT | O_EXCL);
    return error;
}

} // namespace

int main(int argc, char** argv) {
    for (int i = 1; i < argc; ++i) {
        const char operation = argv[i][0];
        const char* path = argv[i] + 1;
        std::string names;
        const int error = operation == 'l'   ? tryList(path, names)
                          : operation == 'm' ? tryMillion(path)
                          : operation == 'r'
                              ? tryOpen(path, O_RDONLY)
                              : tryOpen(path, operation == 'w' ? O_WRONLY : O_WRONLY | O_CREAT | O_EXCL);
        std::printf("%d%c%s%c", error, 0, names.c_str(), 0);
    }
}
