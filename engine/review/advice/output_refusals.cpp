#include "engine/review/advice/output_refusals.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/rules/devices.h"
#include "engine/review/advice/complaints.h"
#include "engine/sandbox/network/socket_owner.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Tools put the path after the cause, or before it, or on an earlier line.
std::vector<std::string> subjectsOf(const Complaint& complaint, const std::string& before,
                                    const std::string& after) {
    // As in `sh: 1: cannot create /a b: ` or `/a b (`. What precedes the last colon is the program.
    static const RE2 lastClause(R"((?:.*: )?(.*?)(?:: | \()(?:\[Errno \d+\] )?)", RE2::Latin1);
    std::vector<std::string> subjects = pathsNamedIn(after);
    if (std::string clause; RE2::FullMatch(before, lastClause, &clause)) {
        const std::size_t root = clause.starts_with('/') ? 0 : clause.find(" /");
        if (root != std::string::npos && clause.find_first_of("'\"`") == std::string::npos)
            subjects.emplace_back(trimmed(std::string_view(clause).substr(root)));
        const std::vector<std::string> named = pathsNamedIn(clause);
        subjects.insert(subjects.end(), named.rbegin(), named.rend());
        if (subjects.empty() && before.find(": ") + 2 < before.size())
            subjects.push_back(clause.substr(clause.rfind(' ') + 1));
    }
    if (subjects.empty()) {
        const std::vector<std::string> named = pathsNamedIn(complaint.context);
        subjects.assign(named.rbegin(), named.rend());
    }
    return subjects;
}

Operation operationNamedIn(const std::string& text) {
    static const RE2 makes(R"((?i)\bmkdir|create (?:the |a |\w+ )?director)", RE2::Latin1);
    static const RE2 removes(R"((?i)\b(?:remove|unlink|rmdir|delete)\b)", RE2::Latin1);
    return RE2::PartialMatch(text, makes)     ? Operation::Create
           : RE2::PartialMatch(text, removes) ? Operation::Remove
                                              : Operation::Write;
}

class OutputReader {
public:
    OutputReader(const PreparedRun& run, const AccessTally& seen)
        : run_(run), policy_(*run.policy), seen_(seen) {}

    void read(const Complaint& complaint) {
        readWrite(complaint);
        readConnection(complaint);
        for (const std::string& named : pathsNamedIn(complaint.line))
            readAbsence(complaint, realPath(locate(named)));
    }

    std::vector<AccessEvent> events;

private:
    std::string locate(const std::string& named) const {
        return normalPath(named.starts_with("~/") ? policy_.machine().home() + named.substr(1)
                                                  : joinPath(run_.plan.directory, named));
    }

    // Git names files from the top of the repository, wherever it is started.
    std::string locateRefused(const std::string& named) const {
        std::string here = locate(named);
        const std::optional<Repository> repository =
            findRepository(policy_.machine(), policy_.inputs().workspace);
        if (!repository || fileKind(here) != FileKind::Absent)
            return here;
        const std::string fromTop = normalPath(joinPath(repository->root, named));
        return fileKind(fromTop) != FileKind::Absent ? fromTop : here;
    }

    std::string programOf(const Complaint& complaint) const {
        const std::string first = complaint.line.substr(0, complaint.line.find(": "));
        const bool isProgram = first.starts_with('/') ? isExecutableFile(first)
                                                      : findProgram(policy_.machine(), first).has_value();
        return baseName(isProgram || run_.request.commands.empty() ? first
                                                                   : run_.request.commands.back().front());
    }

    bool isKnown(const AccessEvent& event) const {
        const auto isSame = [&event](const TallyRow& row) {
            return row.prominence != Prominence::Admitted && row.outcome == Outcome::Refused &&
                   (event.endpoint ? row.isEndpoint && Endpoint::parse(row.path).port == event.endpoint->port
                                   : row.path == event.path);
        };
        return std::ranges::any_of(
                   events, [&event](const AccessEvent& made) { return made.subject() == event.subject(); }) ||
               std::ranges::any_of(seen_.rows(), isSame);
    }

    void add(const Complaint& complaint, AccessEvent event) {
        constexpr std::size_t most = 20;
        if (events.size() == most || isKnown(event))
            return;
        event.time = std::chrono::system_clock::now();
        event.program = programOf(complaint);
        event.fromOutput = true;
        if (!event.endpoint) {
            judgeEvent(policy_, event);
            event.expected = policy_.expects(event.path);
        }
        events.push_back(std::move(event));
    }

    void readWrite(const Complaint& complaint) {
        static const RE2 cause(
            R"((?i)(.*?)(?:device or )?(read-only file ?system|resource busy(?: or locked)?)(.*))",
            RE2::Latin1);
        std::string before;
        std::string words;
        std::string after;
        if (!RE2::FullMatch(complaint.line, cause, &before, &words, &after))
            return;
        Operation operation =
            operationNamedIn(pathsNamedIn(complaint.line).empty() ? complaint.context : complaint.line);
        const bool isMountPoint = words.find("busy") != std::string::npos;
        if (isMountPoint && operation == Operation::Write)
            operation = Operation::Rename;
        for (const std::string& named : subjectsOf(complaint, before, after)) {
            const Decision decision = policy_.decide(locateRefused(named), accessOf(operation));
            std::string there = decision.resolved;
            while (fileKind(there) == FileKind::Absent)
                there = parentPath(there);
            // Anywhere else the skeleton would have seen it.
            const Ruling reading = policy_.judgeReal(there, Access::Read);
            if (decision.verdict != Verdict::Admitted && reading.reason != Reason::Private &&
                ((isMountPoint && there == decision.resolved) || reading.admitted() ||
                 reading.reason == Reason::Redacted))
                return add(complaint,
                           {.operation = operation, .access = decision.access, .path = decision.resolved});
        }
    }

    // What this machine has, and a run does not find or cannot use.
    void readAbsence(const Complaint& complaint, const std::string& path) {
        static const RE2 missing(R"((?i)no such file|ENOENT|not found|(?:not|n't) exist|cannot find)",
                                 RE2::Latin1);
        const auto addDevice = [&](const std::string& device) {
            if (isDeviceFile(device) && !policy_.judgeReal(device, Access::Write).admitted())
                add(complaint, {.operation = Operation::Write, .access = Access::Write, .path = device});
        };
        if (isUngrantedSocket(policy_, path) && (!isOwnWork(path) || isBoundSocket(policy_, path))) {
            add(complaint, {.operation = Operation::Connect, .access = Access::Write, .path = path});
        } else if (path.starts_with("/dev/")) {
            addDevice(path);
            for (const DirectoryEntry& entry : tryListDirectory(path).value_or(DirectoryEntries()))
                addDevice(joinPath(path, entry.name));
        } else if (path.starts_with("/tmp/") && policy_.isPrivate(path) &&
                   fileKind(path) != FileKind::Absent && RE2::PartialMatch(complaint.line, missing)) {
            add(complaint, {.operation = Operation::Read, .path = path});
        } else if (const std::optional<std::string> cache = cacheLeftOutAt(path);
                   cache && RE2::PartialMatch(complaint.line, missing)) {
            add(complaint, {.operation = Operation::Read, .path = *cache});
        }
    }

    // A tool that looks in the run's cache for what it once put in the operator's, as Playwright does for its
    // browsers, finds it there if its directory is granted.
    std::optional<std::string> cacheLeftOutAt(const std::string& path) const {
        const auto moved = run_.plan.environment.find("XDG_CACHE_HOME");
        if (moved == run_.plan.environment.end() || !isWithin(parentPath(path), moved->second))
            return std::nullopt;
        const std::string ours = policy_.machine().xdgHome(XdgHome::Cache);
        const std::string_view inner = std::string_view(path).substr(moved->second.size());
        const std::string cache = realPath(joinPath(ours, pathComponents(inner).front()));
        const bool isLeftOut = fileKind(rebasePath(path, moved->second, ours)) != FileKind::Absent &&
                               !policy_.judgeReal(cache, Access::Read).admitted();
        return isLeftOut ? std::optional(cache) : std::nullopt;
    }

    // A socket there may be one that the run itself has left behind.
    bool isOwnWork(const std::string& path) const {
        return !policy_.isPrivate(path) && policy_.reachAt(path) == Reach::Write;
    }

    void readConnection(const Complaint& complaint) {
        static const RE2 fails(
            R"((?i)connection refused|ECONNREFUSED|(?:failed to|not|n't|unable to) connect|)"
            R"(network is unreachable|ENETUNREACH)",
            RE2::Latin1);
        // As in `localhost port 80`, `127.0.0.1:80`, `host='localhost', port=80` or `/dev/tcp/localhost/80`.
        static const RE2 place(R"((localhost|::1|\d+\.\d+\.\d+\.\d+)[\]'")]*(?:[:/]|,? port[ =])(\d{1,5})\b)",
                               RE2::Latin1);
        Endpoint endpoint;
        if (!RE2::PartialMatch(complaint.line, fails) ||
            !RE2::PartialMatch(complaint.line, place, &endpoint.host, &endpoint.port) ||
            endpoint.port > 65535)
            return;
        // With no server on this machine either, the sandbox is not the cause.
        if (isLocalhost(endpoint.host) && !machineListensOn(endpoint.port))
            return;
        if (const HostRuling ruling = policy_.hosts().judge(endpoint);
            !ruling.admitted() && endpoint.host != "0.0.0.0")
            add(complaint, {.operation = Operation::Connect,
                            .access = Access::Write,
                            .endpoint = endpoint,
                            .reason = run_.request.offline ? Reason::Offline : ruling.reason});
    }

    const PreparedRun& run_;
    const Policy& policy_;
    const AccessTally& seen_;
};

} // namespace

std::vector<AccessEvent> refusalsInOutput(const PreparedRun& run, std::string_view output,
                                          const AccessTally& seen) {
    OutputReader reader(run, seen);
    if (run.request.watch != Watch::Off)
        for (const Complaint& complaint : complaintsIn(output))
            reader.read(complaint);
    std::ranges::reverse(reader.events);
    return std::move(reader.events);
}

} // namespace grantscope
