#include "engine/actions/backups.h"

#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <array>
#include <fmt/chrono.h>
#include <re2/re2.h>
#include <sha2.h>

namespace grantscope {
namespace {

// A mark of the whole path tells apart files of one name. The name's end keeps the extension, by which a
// backup opens as its file would.
std::string backupNameEnd(const std::string& file) {
    constexpr std::size_t longest = 100;
    const std::string real = realPath(file);
    const std::string name = baseName(file);
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    SHA256Data(reinterpret_cast<const std::uint8_t*>(real.data()), real.size(), hex.data());
    return fmt::format("-{:.8}-{}", hex.data(), name.substr(name.size() - std::min(name.size(), longest)));
}

std::string backupTime() {
    const auto now = std::chrono::system_clock::now();
    return fmt::format("{:%Y%m%dT%H%M%S}.{:06}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(now)),
                       now.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
}

std::vector<std::string> backupsEndingIn(const Machine& machine, const std::string& nameEnd) {
    static const RE2 ours(R"(^\d{8}T\d{6}\.\d{6}Z-)", RE2::Latin1);
    const std::string directory = backupDirectory(machine);
    std::vector<std::string> paths;
    for (const DirectoryEntry& entry : listDirectory(directory))
        if (entry.name.ends_with(nameEnd) && RE2::PartialMatch(entry.name, ours))
            paths.push_back(joinPath(directory, entry.name));
    return paths;
}

// The newest is spared by name, since after the clock was set back it need not come last.
void removeOldestBackups(std::vector<std::string> backups, std::size_t kept, const std::string& newest) {
    std::erase(backups, newest);
    for (std::size_t index = 0; index + kept <= backups.size(); ++index)
        ::unlink(backups[index].c_str());
}

} // namespace

std::string backupDirectory(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::State), "backups");
}

std::string saveBackup(const Machine& machine, const std::string& file, std::string_view text) {
    const std::string nameEnd = backupNameEnd(file);
    std::string path = joinPath(backupDirectory(machine), backupTime() + nameEnd);
    OperatorFile::inOwnHome(machine, path).savePrivately(text);
    removeOldestBackups(backupsEndingIn(machine, nameEnd), backupsKeptPerFile, path);
    removeOldestBackups(backupsEndingIn(machine, ""), backupsKeptInAll, path);
    return path;
}

std::vector<std::string> backupsOf(const Machine& machine, const std::string& file) {
    return backupsEndingIn(machine, backupNameEnd(file));
}

} // namespace grantscope
