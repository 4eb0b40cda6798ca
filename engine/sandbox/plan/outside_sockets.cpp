#include "engine/sandbox/plan/outside_sockets.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <re2/re2.h>
#include <set>
#include <sys/stat.h>

namespace grantscope {
namespace {

// The kernel keeps each name as its server spelt it, so a relative one is looked for in the workspace.
std::set<std::string> boundSocketNames(const Policy& policy) {
    static const RE2 row(R"(\S+: (?:\S+ +){6}([^@].*))", RE2::Latin1);
    const std::string table = readRegularFile("/proc/net/unix", 64 * mebibyte).value_or("");
    std::set<std::string> names;
    for (const std::string_view line : splitText(table, '\n'))
        if (std::string name; RE2::FullMatch({line.data(), line.size()}, row, &name))
            names.insert(name.starts_with('/') ? name : joinPath(policy.inputs().workspace, name));
    return names;
}

} // namespace

bool isSocketFile(const std::string& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode);
}

bool isUngrantedSocket(const Policy& policy, const std::string& realPath) {
    return isSocketFile(realPath) && std::ranges::count(grantedSockets(policy), realPath) == 0;
}

bool isBoundSocket(const Policy& policy, const std::string& realPath) {
    return std::ranges::any_of(boundSocketNames(policy), [&realPath](const std::string& name) {
        return grantscope::realPath(name) == realPath;
    });
}

std::vector<std::string> grantedSockets(const Policy& policy) {
    std::vector<std::string> sockets;
    for (const Rule& rule : policy.rules())
        if (rule.kind == RuleKind::Write && rule.reason == Reason::Grant && rule.inForce() &&
            isSocketFile(rule.real) && policy.judgeReal(rule.real, Access::Write).admitted())
            sockets.push_back(rule.real);
    return sockets;
}

std::vector<std::string> ungrantedSockets(const Policy& policy) {
    std::set<std::string> sockets;
    for (const std::string& name : boundSocketNames(policy)) {
        const std::string real = realPath(name);
        const Ruling ruling = policy.judgeReal(real, Access::Read);
        if (ruling.admitted() && ruling.reason != Reason::Private && isSocketFile(real))
            sockets.insert(real);
    }
    for (const std::string& granted : grantedSockets(policy))
        sockets.erase(granted);
    return {sockets.begin(), sockets.end()};
}

std::vector<Graft> socketCovers(const Policy& policy) {
    std::vector<Graft> covers;
    for (const std::string& socket : ungrantedSockets(policy))
        covers.push_back({.kind = Graft::Kind::Text, .target = socket});
    return covers;
}

} // namespace grantscope
