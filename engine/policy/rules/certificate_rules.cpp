#include "engine/policy/rules/certificate_rules.h"

#include "engine/base/paths.h"
#include "engine/policy/files/preset.h"
#include "engine/policy/variables/certificates.h"

#include <algorithm>

namespace grantscope {
namespace {

bool isFileOfCertificates(const std::string& path) {
    return holdsOnlyCertificates(readRegularFile(path, 16 * mebibyte).value_or(""));
}

// The files to admit: the one that is named, or a directory such as `openssl rehash` makes and what its links
// lead to.
std::vector<std::string> certificatesAt(const std::string& path) {
    constexpr std::size_t directoryLimit = 2000;
    if (isFileOfCertificates(path))
        return {path};
    const DirectoryEntries entries = tryListDirectory(path).value_or(DirectoryEntries());
    if (entries.empty() || entries.size() > directoryLimit)
        return {};
    std::vector<std::string> files;
    std::vector<std::string> linked;
    for (const DirectoryEntry& entry : entries)
        if (const std::string file = joinPath(path, entry.name); isFileOfCertificates(file))
            (entry.kind == FileKind::Link ? linked : files).push_back(file);
    if (files.size() + linked.size() == entries.size())
        files = {path};
    files.insert(files.end(), linked.begin(), linked.end());
    return files;
}

} // namespace

void admitCertificates(const Preset& preset, const Machine& machine, const WritableGround& ground,
                       RuleList& list) {
    if (!preset.computes("certificates"))
        return;
    const auto isAdmitted = [&list](const std::string& path) {
        return std::ranges::any_of(list.rules, [real = realPath(path)](const Rule& rule) {
            return rule.admits() && rule.inForce() && rule.reason == Reason::Preset && rule.covers(real);
        });
    };
    for (const NamedCertificates& named : namedCertificates(machine)) {
        if (isAdmitted(named.path) || (!named.settingsFile.empty() && !ground.isTrusted(named.settingsFile)))
            continue;
        for (const std::string& path : certificatesAt(named.path))
            if (!isAdmitted(path))
                list.add({RuleKind::Read, Reason::Preset, path, preset.name,
                          "Certificates named by " + named.namedBy});
    }
}

} // namespace grantscope
