#include "engine/base/document.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/why.h"
#include "engine/policy/words.h"
#include "engine/review/policy_report.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

StyledText pathText(const Machine& machine, const std::string& path) {
    return {machine.abbreviate(path), TextStyle::Path};
}

DocumentSection secretsSection(const Machine& machine, const Findings& findings, Certainty certainty) {
    const bool certain = certainty == Certainty::Holds;
    DocumentSection section{.heading =
                                certain ? "Secrets that a run can read" : "Readable files that may hold one",
                            .columns = {"File", "Finding", "What", "Opened by"}};
    for (const Finding& finding : findings)
        if (finding.secret && !finding.hidden && finding.secret->certainty == certainty)
            section.rows.push_back({pathText(machine, finding.path),
                                    finding.isAccepted()
                                        ? StyledText{"holds a secret, accepted"}
                                        : StyledText{std::string(wordsFor(certainty)),
                                                     certain ? TextStyle::Bad : TextStyle::Plain},
                                    {finding.secret->what()},
                                    {machine.abbreviate(finding.source)}});
    section.paragraphs.emplace_back(
        section.rows.empty() ? gapSentences(machine, findings).empty()
                                   ? "None was found."
                                   : "None was seen, but not every place could be examined."
        : certain ? "No value is shown. To close a file, deny it: with grantscope grant add --deny FILE in "
                    "Grantscope's own policy, and with grantscope audit --fix in another sandbox's."
                  : "Files of these names often hold a secret, but none was seen, or only one that looks "
                    "like test data.");
    return section;
}

DocumentSection hiddenSection(const Machine& machine, const Findings& findings) {
    DocumentSection section{.heading = "Secrets that are kept from runs",
                            .columns = {"File", "What", "Admitted by"}};
    for (const Finding& finding : findings)
        if (finding.hidden)
            section.rows.push_back({pathText(machine, finding.path),
                                    {finding.secret.value().what()},
                                    {machine.abbreviate(finding.source)}});
    section.paragraphs.emplace_back(
        section.rows.empty() ? "None."
                             : "A Grantscope run gets a copy of each without its secrets, or nothing. Harn, "
                               "whose presets these are, hands over the real file.");
    return section;
}

DocumentSection acceptedSection(const Machine& machine, const Findings& findings) {
    DocumentSection section{.heading = "Acceptances",
                            .paragraphs = {"An accepted finding is no less open. It fails no check up to its "
                                           "last day, unless it becomes worse."},
                            .columns = {"Path", "Finding", "Acceptance"}};
    for (const Finding& finding : findings)
        if (finding.acceptance)
            section.rows.push_back(
                {pathText(machine, finding.path),
                 {finding.identity.detail.empty() ? checkWords(finding.check) : finding.message},
                 {finding.acceptance->sentence(),
                  finding.isAccepted() ? TextStyle::Plain : TextStyle::Warning}});
    return section;
}

DocumentSection findingsSection(const Machine& machine, const std::vector<Finding>& findings) {
    DocumentSection section{.heading = "Other findings", .columns = {"Path", "Severity", "Finding"}};
    if (findings.empty())
        section.paragraphs.emplace_back("None.");
    for (const Finding& finding : findings) {
        // A note that holds for many paths gets one row.
        const auto same = std::ranges::find_if(section.rows, [&finding](const std::vector<StyledText>& row) {
            return finding.severity == Severity::Note && row[1].text == nameOf(Severity::Note) &&
                   row[2].text == finding.message;
        });
        if (same != section.rows.end()) {
            same->front().text.append(", ").append(machine.abbreviate(finding.path));
            continue;
        }
        section.rows.push_back({pathText(machine, finding.path),
                                {std::string(finding.isAccepted() ? "accepted" : nameOf(finding.severity)),
                                 finding.isAccepted()                    ? TextStyle::Plain
                                 : finding.severity == Severity::Error   ? TextStyle::Bad
                                 : finding.severity == Severity::Warning ? TextStyle::Warning
                                                                         : TextStyle::Plain},
                                {finding.message}});
    }
    return section;
}

DocumentSection pathsSection(const Machine& machine, const std::vector<OpenPath>& paths, bool existing) {
    DocumentSection section{.heading = existing ? "What is open, and why" : "Would be open, if it existed",
                            .columns = {"Path", "Access", "Opened by", "Why"}};
    for (const OpenPath& open : paths)
        if (open.exists == existing)
            section.rows.push_back(
                {pathText(machine, open.path),
                 {open.layered ? "read, and write to a private layer" : std::string(wordsFor(open.reach)),
                  open.reach == Reach::Write ? TextStyle::Warning : TextStyle::Plain},
                 {machine.abbreviate(open.source)},
                 {open.why}});
    section.paragraphs.emplace_back(
        section.rows.empty() ? "Nothing."
        : existing           ? "Each path includes all beneath it, but for what stays closed below."
                             : "These are not on this machine today.");
    return section;
}

DocumentSection closedSection(const Machine& machine, const PolicyReport& report) {
    DocumentSection section{
        .heading = "What stays closed",
        .paragraphs = {"The credentials on this machine, and what is refused inside an open path."},
        .columns = {"Path", "Verdict", "Why"}};
    std::vector<Decision> closed = report.closed;
    for (const std::string& path : report.review.closedStores)
        if (std::ranges::count(closed, realPath(path), &Decision::resolved) == 0)
            closed.push_back(report.review.subject->view()->decide(path, Access::Read));
    std::ranges::sort(closed, {}, [&machine](const Decision& refusal) {
        return std::tuple(refusal.access, !machine.abbreviate(refusal.path).starts_with('~'), refusal.path);
    });
    for (const Decision& refusal : closed)
        section.rows.push_back(
            {pathText(machine, refusal.path),
             {refusal.access == Access::Read ? "Refused" : "Writing refused", TextStyle::Good},
             {std::string(wordsFor(refusal.reason))}});
    if (closed.empty())
        section.paragraphs = {
            "No listed credential is refused on this machine, and nothing inside an open path."};
    return section;
}

// Green is kept for a secret that stays out of reach, and red for one within it.
StyledText toolVerdictText(const ToolAccess& access, const Findings& findings) {
    const Decision& decision = access.decision;
    const bool exposed = decision.verdict != Verdict::Refused &&
                         std::ranges::any_of(findings, [&decision](const Finding& finding) {
                             return finding.secret && !finding.hidden && !finding.isUncertain() &&
                                    isWithin(decision.resolved, finding.path);
                         });
    const bool guarded = isDenial(decision.reason) && decision.reason != Reason::Denied;
    return {decision.verdict == Verdict::Admitted  ? "Admitted"
            : decision.verdict == Verdict::Refused ? "Refused"
                                                   : "Partly admitted",
            exposed   ? TextStyle::Bad
            : guarded ? TextStyle::Good
                      : TextStyle::Plain};
}

DocumentSection toolsSection(const PolicyReport& report) {
    const PolicyViewPtr policy = report.review.subject->view();
    DocumentSection section{.heading = "What each tool may read, and why",
                            .columns = {"Tool", "Path", "Verdict", "Why"}};
    for (const ToolAccess& access : report.tools) {
        const Decision& decision = access.decision;
        section.rows.push_back(
            {{access.tool},
             pathText(policy->machine(), access.path),
             toolVerdictText(access, report.review.findings),
             {whyWords(*policy, decision.reason, decision.rule ? &*decision.rule : nullptr)}});
    }
    section.paragraphs.push_back(
        section.rows.empty()
            ? "It decides no path that a measured tool tries."
            : fmt::format(
                  "The paths are those that each tool tried in {}. Where one rule admits several, its "
                  "own path stands for them. What is admitted is open to every command, and not just "
                  "to that tool.",
                  report.censusDate.empty() ? "Grantscope's built-in census"
                                            : "this machine's census of " + report.censusDate.substr(0, 10)));
    return section;
}

StyledText summaryText(const PolicyReport& report) {
    const auto existing = std::ranges::count(report.paths, true, &OpenPath::exists);
    const auto writable = std::ranges::count_if(
        report.paths, [](const OpenPath& open) { return open.exists && open.reach == Reach::Write; });
    const Findings& findings = report.review.findings;
    const std::size_t toMend = countToMend(otherFindings(report));
    const std::size_t accepted = countAccepted(findings);
    const bool grave = outcomeOf(findings, Severity::Error) == ReviewOutcome::Failing;
    const bool clean = outcomeOf(findings, Severity::Warning) == ReviewOutcome::Clear;
    return {fmt::format("It opens {} on this machine, {} for writing. {}{}{}",
                        counted(static_cast<std::size_t>(existing), "path"),
                        writable == 0 ? "none" : std::to_string(writable), summaryOfSecrets(findings),
                        toMend == 0 ? "" : fmt::format(" {} to review.", counted(toMend, "other finding")),
                        acceptedSentence(accepted)),
            grave   ? TextStyle::Bad
            : clean ? (accepted > 0 ? TextStyle::Plain : TextStyle::Good)
                    : TextStyle::Warning};
}

Document documentOf(const PolicyReport& report) {
    const Inspected& subject = *report.review.subject;
    const Machine& machine = subject.view()->machine();
    const Description description = subject.describe();
    Document document{.title = "Sandbox review of " + description.title,
                      .summary = summaryText(report),
                      .facts = {{"Machine", fmt::format("{} ({})", report.host, report.system)},
                                {"Home (~)", machine.home()},
                                {"Date", report.date}}};
    std::ranges::copy(description.facts, std::back_inserter(document.facts));
    std::ranges::copy(termsWithHosts(subject), std::back_inserter(document.facts));
    document.facts.emplace_back("Policy digest", report.digest);
    document.facts.emplace_back("Digest of its files", digestOfFiles(subject));

    DocumentSection method{
        .heading = "How this was made",
        .paragraphs = {"By Grantscope " GRANTSCOPE_VERSION
                       ". It read each open file whose name or place is known to carry "
                       "secrets, and the settings near the top of home. It "
                       "did not search system directories, downloaded packages or Git "
                       "history, and a secret in any other "
                       "file is not found. The policy digest changes whenever a rule does, also one that "
                       "follows from PATH. "
                       "That of its files is the same on every machine that has the same files."}};
    document.sections = {secretsSection(machine, report.review.findings, Certainty::Holds),
                         findingsSection(machine, otherFindings(report)),
                         pathsSection(machine, report.paths, true),
                         toolsSection(report),
                         closedSection(machine, report),
                         hiddenSection(machine, report.review.findings),
                         secretsSection(machine, report.review.findings, Certainty::MayHold),
                         pathsSection(machine, report.paths, false),
                         std::move(method)};
    if (DocumentSection accepted = acceptedSection(machine, report.review.findings); !accepted.rows.empty())
        document.sections.insert(document.sections.begin() + 2, std::move(accepted));
    return document;
}

} // namespace

ReportFormat reportFormatOf(const std::string& file) {
    if (file.ends_with(".html") || file.ends_with(".htm"))
        return ReportFormat::Html;
    if (file.ends_with(".md") || file.ends_with(".markdown"))
        return ReportFormat::Markdown;
    throw Error(file + ": a report's name must end in .html or .md");
}

std::string formatPolicyReport(const PolicyReport& report, ReportFormat format) {
    const Document document = documentOf(report);
    return format == ReportFormat::Html ? renderHtml(document) : renderMarkdown(document);
}

} // namespace grantscope
