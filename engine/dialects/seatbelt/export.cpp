#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/regions.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view seatbeltBase = R"((version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))
)";

constexpr std::string_view seatbeltTemp =
    R"((if (param "TMPDIR") (allow file-read* file-write* (subpath (param "TMPDIR"))))
)";

std::string seatbeltRule(std::string_view action, std::string_view filter, std::string_view path) {
    std::string quoted;
    for (const char c : path)
        quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return fmt::format("({} ({} \"{}\"))\n", action, filter, quoted);
}

// Seatbelt matches real paths, and on macOS these three are links into /private.
std::string seatbeltPath(const std::string& path) {
    return isWithin(path, "/etc") || isWithin(path, "/var") || isWithin(path, "/tmp") ? "/private" + path
                                                                                      : path;
}

bool seatbeltCanName(std::string_view path) {
    return printable(path) == path;
}

} // namespace

Export exportSeatbelt(const Policy& policy) {
    PolicyInputs inputs = policy.inputs();
    inputs.platform = Platform::MacOs;
    const Policy mac(std::move(inputs));

    Export exported;
    std::string grants;
    std::string denials;
    std::set<std::string> pinned;
    std::set<std::string> written;
    // The last match wins: deeper paths follow their parents, and denials follow everything.
    for (const Region& region : nameableRegions(mac, seatbeltCanName, exported)) {
        const std::string path = seatbeltPath(region.path);
        if (!written.insert(path).second && region.reach == Reach::Read && region.widens())
            continue;
        if (region.reach == Reach::None)
            (region.denied ? denials : grants) +=
                seatbeltRule("deny file-read* file-write*", "subpath", path);
        else if (region.narrows())
            grants += seatbeltRule("deny file-write*", "subpath", path);
        else
            grants += seatbeltRule("allow file-read*", "subpath", path);
        if (region.reach == Reach::Write)
            grants += seatbeltRule("allow file-write*", "subpath", path);
        // Renaming a directory would carry what it holds out from under the rule.
        if (region.outer == Reach::Write)
            for (std::string above = parentPath(region.path);
                 above != "/" && mac.reachAt(above) == Reach::Write; above = parentPath(above))
                pinned.insert(above);
    }
    for (const Rule& rule : mac.rules()) {
        // A system root that is a link here, as /bin is, is a directory there.
        if (rule.masksHoles && rule.reason == Reason::Preset && rule.path != rule.real &&
            mac.judge(rule.path, Access::Read).admitted() && seatbeltCanName(rule.path))
            grants.insert(0, seatbeltRule("allow file-read*", "subpath", seatbeltPath(rule.path)));
        if (rule.kind == RuleKind::Write && rule.reason != Reason::Private &&
            mac.reachAt(rule.real) < policy.reachAt(rule.real) && mac.reachAt(rule.real) == Reach::Read)
            exported.lost(rule.path,
                          "read-only, because on macOS a later read-only rule cancels the write grant");
    }
    for (const std::string& path : pinned)
        denials += seatbeltRule("deny file-write-unlink", "literal", seatbeltPath(path));

    noteWhatPathsCannotSay(mac, exported);
    exported.lost(
        mac.machine().home(),
        "paths are this machine's; correct them if home or the workspace lies elsewhere on the Mac");
    const bool temp = hasPrivateTemp(mac);
    if (temp)
        exported.lost("/tmp", "there is no private one; name a fresh directory with -D TMPDIR=DIR");
    exported.text = std::string(seatbeltBase) + std::string(temp ? seatbeltTemp : "") + grants + denials;
    return exported;
}

} // namespace grantscope
