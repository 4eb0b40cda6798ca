#include "engine/base/document.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/policy/words.h"
#include "engine/review/policy_report.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

StyledText pathText(const Machine& machine, const std::string& path) {
    return {machine.abbreviate(path), TextStyle::Path};
}

DocumentSection secretsSection(const Machine& machine, const SecretSearch& search) {
    DocumentSection section{.heading = "Secrets that a run can read",
                            .columns = {"File", "Finding", "What", "Opened by"}};
    section.paragraphs.emplace_back(
        search.secrets.empty()
            ? "None was found."
            : "A file holds a secret if one was seen in it, and may hold one if none was seen but files of "
              "its "
              "kind often do. No value is shown. To close a file, deny it: with grantscope grant add --deny "
              "FILE in "
              "Grantscope's own policy, and with grantscope audit --fix in another sandbox's.");
    for (const ReachableSecret& secret : search.secrets)
        section.rows.push_back({pathText(machine, secret.path),
                                {std::string(wordsFor(secret.certainty)),
                                 secret.certainty == Certainty::Holds ? TextStyle::Bad : TextStyle::Warning},
                                {secret.what()},
                                {machine.abbreviate(secret.source)}});
    return section;
}

DocumentSection findingsSection(const Machine& machine, const std::vector<Finding>& findings) {
    DocumentSection section{.heading = "Other findings", .columns = {"Path", "Severity", "Finding"}};
    if (findings.empty())
        section.paragraphs.emplace_back("None.");
    for (const Finding& finding : findings) {
        // A note that holds for many paths gets one row.
        const auto same = std::ranges::find_if(section.rows, [&finding](const std::vector<StyledText>& row) {
            return finding.severity == Severity::Note && row[1].style == TextStyle::Plain &&
                   row[2].text == finding.message;
        });
        if (same != section.rows.end()) {
            same->front().text.append(", ").append(machine.abbreviate(finding.path));
            continue;
        }
        section.rows.push_back({pathText(machine, finding.path),
                                {std::string(nameOf(finding.severity)),
                                 finding.severity == Severity::Error     ? TextStyle::Bad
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
            section.rows.push_back({pathText(machine, open.path),
                                    {std::string(wordsFor(open.reach)),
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
        .columns = {"Path", "Refused", "Why"}};
    std::vector<Decision> closed = report.closed;
    for (const std::string& path : report.search.refusedCredentials)
        if (std::ranges::count(closed, realPath(path), &Decision::resolved) == 0)
            closed.push_back(report.subject.policy->decide(path, Access::Read));
    std::ranges::sort(closed, {}, [&machine](const Decision& refusal) {
        return std::tuple(refusal.access, !machine.abbreviate(refusal.path).starts_with('~'), refusal.path);
    });
    for (const Decision& refusal : closed)
        section.rows.push_back({pathText(machine, refusal.path),
                                {refusal.access == Access::Read ? "all access" : "writing", TextStyle::Good},
                                {std::string(wordsFor(refusal.reason))}});
    if (closed.empty())
        section.paragraphs = {
            "No listed credential is refused on this machine, and nothing inside an open path."};
    return section;
}

StyledText summaryText(const PolicyReport& report) {
    const auto existing = std::ranges::count(report.paths, true, &OpenPath::exists);
    const auto writable = std::ranges::count_if(
        report.paths, [](const OpenPath& open) { return open.exists && open.reach == Reach::Write; });
    const std::size_t toMend = countToMend(report.subject.findings);
    const bool grave = report.search.count(Certainty::Holds) > 0 ||
                       std::ranges::count(report.subject.findings, Severity::Error, &Finding::severity) > 0;
    const bool clean = report.search.secrets.empty() && report.search.gaps.empty() && toMend == 0;
    return {fmt::format("It opens {} on this machine, {} for writing. {}{}",
                        counted(static_cast<std::size_t>(existing), "path"),
                        writable == 0 ? "none" : std::to_string(writable), summaryOf(report.search),
                        toMend == 0 ? "" : fmt::format(" {} to review.", counted(toMend, "other finding"))),
            grave   ? TextStyle::Bad
            : clean ? TextStyle::Good
                    : TextStyle::Warning};
}

Document documentOf(const PolicyReport& report) {
    const Machine& machine = report.subject.policy->machine();
    Document document{.title = "Sandbox review of " + report.subject.title,
                      .summary = summaryText(report),
                      .facts = {{"Machine", fmt::format("{} ({})", report.host, report.system)},
                                {"Home (~)", machine.home()},
                                {"Date", report.date}}};
    std::ranges::copy(report.subject.facts, std::back_inserter(document.facts));
    std::ranges::copy(report.subject.terms, std::back_inserter(document.facts));
    document.facts.emplace_back("Policy digest", report.digest);

    DocumentSection method{
        .heading = "How this was made",
        .paragraphs = {
            "By Grantscope " GRANTSCOPE_VERSION
            ". It read the start of each open file whose name or place is known to carry secrets. It "
            "did not search system directories, downloaded packages or Git history, and a secret in a "
            "file with an ordinary name is not found. The digest changes whenever a rule does."}};
    std::ranges::copy(report.search.gaps, std::back_inserter(method.paragraphs));
    document.sections = {
        secretsSection(machine, report.search),     findingsSection(machine, report.subject.findings),
        pathsSection(machine, report.paths, true),  closedSection(machine, report),
        pathsSection(machine, report.paths, false), std::move(method)};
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
