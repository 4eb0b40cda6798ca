#include "engine/cli/run_descriptors.h"

#include "engine/base/error.h"
#include "engine/base/files.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <set>
#include <unistd.h>

namespace grantscope::cli {

InheritedDescriptors InheritedDescriptors::sort(const std::vector<int>& asked,
                                                const std::vector<std::string>& argv) {
    const auto isInherited = [](int number) { return ::fcntl(number, F_GETFD) == 0; }; // ours close on exec
    std::set<int> wanted(asked.begin(), asked.end());
    for (const int number : asked)
        if (!isInherited(number))
            throw Error(fmt::format("--keep-fd {}: that descriptor is not open", number));
    for (const std::string& word : argv) {
        if (word.find("/fd/") == std::string::npos)
            continue;
        static const RE2 named(R"((?s)(?:.*[=@:]|-\w)?/(?:dev|proc/self)/fd/(\d+))", RE2::Latin1);
        if (int number = 0; RE2::FullMatch(word, named, &number))
            wanted.insert(number);
    }
    InheritedDescriptors sorted;
    for (const DirectoryEntry& entry : listDirectory("/proc/self/fd"))
        if (const int number = std::stoi(entry.name);
            number > STDERR_FILENO && isInherited(number) && (wanted.contains(number) || number <= 9))
            (wanted.contains(number) ? sorted.kept : sorted.closed).push_back(number);
    return sorted;
}

std::string InheritedDescriptors::hint() const {
    if (closed.empty())
        return {};
    return fmt::format("{} {} closed for the run; --keep-fd {} passes {} on",
                       closed.size() == 1 ? "descriptor" : "descriptors",
                       fmt::format("{} {}", fmt::join(closed, ", "), closed.size() == 1 ? "was" : "were"),
                       closed.front(), closed.size() == 1 ? "it" : "the first");
}

} // namespace grantscope::cli
