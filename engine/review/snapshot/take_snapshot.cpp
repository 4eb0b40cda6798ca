#include "engine/review/snapshot/take_snapshot.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/last_census.h"
#include "engine/review/finding_parts.h"
#include "engine/review/policy_digest.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>
#include <sys/utsname.h>

namespace grantscope {
namespace {

// Writes `~` for home wherever a path in the text begins with it.
std::string withHomeAsTilde(std::string_view text, std::string_view home) {
    const auto continuesName = [text](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                    text[at] == '_' || text[at] == '-' || text[at] == '~');
    };
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = text.find(home); at != std::string_view::npos;
         at = text.find(home, at + home.size())) {
        const std::size_t end = at + home.size();
        if (continuesName(at - 1) || continuesName(end) ||
            (text.substr(end).starts_with('.') && continuesName(end + 1)))
            continue;
        result.append(text.substr(done, at - done)).append("~");
        done = end;
    }
    return result.append(text.substr(done));
}

class SnapshotTaker {
public:
    explicit SnapshotTaker(const Audit& audit)
        : audit_(audit), own_(audit.own.value()), machine_(own_.subject->view()->machine()) {}

    MachineSnapshot take(const std::optional<SignOff>& signOff) const {
        utsname system{};
        ::uname(&system);
        MachineSnapshot snapshot{.machine = shared(system.nodename, snapshotNameLimit),
                                 .user = shared(userName(), snapshotNameLimit),
                                 .time = std::time(nullptr),
                                 .workspace = shared(audit_.directory),
                                 .census = census()};
        if (signOff)
            snapshot.signOff = SignOff{typed(signOff->name, "name", snapshotNameLimit),
                                       typed(signOff->note, "note", snapshotTextLimit)};
        if (signOff && snapshot.signOff->name.empty())
            throw Error("a sign-off needs a name");
        snapshot.sandboxes.push_back(withReview({.name = std::string(ownSandboxName),
                                                 .title = "Grantscope",
                                                 .evidence = "predicted " GRANTSCOPE_VERSION},
                                                own_));
        for (const AuditedSandbox* sandbox : audit_.columns())
            // A settings file that was opened beside the sandbox's own says nothing about this machine.
            if (const std::string name = shared(sandbox->name, snapshotNameLimit);
                snapshot.sandboxNamed(name) == nullptr)
                snapshot.sandboxes.push_back(
                    withReview({.name = name,
                                .title = shared(sandbox->title, snapshotNameLimit),
                                .evidence = shared(sandbox->evidence(), snapshotNameLimit),
                                .error = shared(sandbox->error)},
                               sandbox->review));
        return snapshot;
    }

private:
    std::string shared(std::string_view text, std::size_t limit = snapshotTextLimit) const {
        return snapshotSpelling(machine_, text, limit);
    }

    std::string typed(std::string_view text, std::string_view what, std::size_t limit) const {
        if (text.size() > limit)
            throw Error(fmt::format("the sign-off's {} is longer than the limit of {} bytes", what, limit));
        return shared(trimmed(text), limit);
    }

    std::string userName() const {
        return machine_.variable("USER").value_or(
            machine_.variable("LOGNAME").value_or(baseName(machine_.home())));
    }

    SnapshotFinding findingOf(const Finding& finding) const {
        SnapshotFinding kept{.id = finding.id(),
                             .severity = finding.severity,
                             .check = finding.check,
                             .path = shared(finding.path),
                             .message = shared(trimmed(finding.message)),
                             .writable = finding.writable};
        if (finding.severity != Severity::Note)
            kept.covers = marksOf(machine_, finding);
        if (const std::optional<Acceptance>& acceptance = finding.acceptance;
            acceptance && finding.isAccepted())
            kept.acceptance = SnapshotAcceptance{shared(acceptance->reason), acceptance->until,
                                                 shared(acceptance->by, snapshotNameLimit)};
        return kept;
    }

    SnapshotSandbox withReview(SnapshotSandbox sandbox, const Review& review) const {
        if (review.subject)
            sandbox.digest = digestOf(*review.subject);
        for (std::size_t row = 0; row < review.cells.size(); ++row) {
            const Secret& secret = audit_.inventory.secrets[row];
            const Openness openness = review.cells[row].openness;
            // A home can have thousands of closed files that only may hold a secret.
            if (secret.certainty == Certainty::Holds || openness != Openness::Closed)
                sandbox.verdicts.push_back({shared(secret.path), secret.holds, secret.certainty, openness});
        }
        for (const Finding& finding : review.findings)
            sandbox.findings.push_back(findingOf(finding));
        return sandbox;
    }

    std::optional<SnapshotCensus> census() const {
        try {
            const std::optional<LastCensus> last = lastCensus(*own_.subject->view());
            if (!last)
                return std::nullopt;
            SnapshotCensus summary{.date = shared(last->date, snapshotNameLimit), .tools = last->tools};
            for (const CensusFinding& finding : last->findings)
                summary.findings.push_back(shared(finding.text));
            return summary;
        } catch (const Error& error) {
            return SnapshotCensus{.error = shared(error.what())};
        }
    }

    const Audit& audit_;
    const Review& own_;
    const Machine& machine_;
};

} // namespace

std::string snapshotSpelling(const Machine& machine, std::string_view text, std::size_t limit) {
    std::string result = printableLines(
        withHomeAsTilde(withHomeAsTilde(withoutSecrets(machine, text), machine.realHome()), machine.home()));
    if (result.size() > limit)
        result = printableLines(result.substr(0, limit - 16)) + "…"; // a cut character becomes \xNN
    return result;
}

MachineSnapshot takeMachineSnapshot(const Audit& audit, const std::optional<SignOff>& signOff) {
    return SnapshotTaker(audit).take(signOff);
}

} // namespace grantscope
