#include "engine/sandbox/plan/accounts.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

namespace grantscope {
namespace {

constexpr std::size_t accountEntryLimit = mebibyte; // a group's entry names all its members

std::string ownUserLine() {
    std::string buffer(accountEntryLimit, '\0');
    passwd entry{};
    passwd* found = nullptr;
    ::getpwuid_r(::geteuid(), &entry, buffer.data(), buffer.size(), &found);
    return found == nullptr ? ""
                            : fmt::format("{}:x:{}:{}:{}:{}:{}\n", entry.pw_name, entry.pw_uid, entry.pw_gid,
                                          entry.pw_gecos, entry.pw_dir, entry.pw_shell);
}

std::string ownGroupLine() {
    std::string buffer(accountEntryLimit, '\0');
    group entry{};
    group* found = nullptr;
    ::getgrgid_r(::getegid(), &entry, buffer.data(), buffer.size(), &found);
    return found == nullptr ? "" : fmt::format("{}:x:{}:\n", entry.gr_name, entry.gr_gid);
}

bool listsNumber(std::string_view table, unsigned number) {
    return std::ranges::any_of(splitText(table, '\n'),
                               [wanted = std::to_string(number)](std::string_view line) {
                                   const std::vector<std::string_view> fields = splitText(line, ':');
                                   return fields.size() > 2 && fields[2] == wanted;
                               });
}

} // namespace

std::vector<Graft> accountGrafts(const Policy& policy) {
    std::vector<Graft> grafts;
    const auto complete = [&](const char* file, unsigned number, std::string (*ownLine)()) {
        const std::string real = realPath(file);
        const std::optional<std::string> table =
            policy.reachAt(real) == Reach::Read ? readRegularFile(real, 16 * mebibyte) : std::nullopt;
        if (const std::string line = table && !listsNumber(*table, number) ? ownLine() : ""; !line.empty())
            grafts.push_back({.kind = Graft::Kind::Text, .target = real, .text = line + *table});
    };
    complete("/etc/passwd", ::geteuid(), ownUserLine);
    complete("/etc/group", ::getegid(), ownGroupLine);
    return grafts;
}

} // namespace grantscope
