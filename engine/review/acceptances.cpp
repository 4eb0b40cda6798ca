#include "engine/review/acceptances.h"

#include "engine/base/files.h"
#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"
#include "engine/review/finding_parts.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <chrono>
#include <fmt/chrono.h>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view unreadAcceptancesCheck = "unread-acceptances";

// Drops the numbers in `line 12` and `(~/settings.json:12)`, which any edit higher up in the file changes.
std::string withoutLineNumbers(std::string_view text) {
    std::string kept;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
        if (end == at) {
            kept += text[at++];
            continue;
        }
        if (kept.ends_with(':') && text.substr(end).starts_with(')'))
            kept.pop_back();
        else if (kept.ends_with(" line "))
            kept += 'N';
        else
            kept += text.substr(at, end - at);
        at = end;
    }
    return kept;
}

std::string detailOfFinding(const Machine& machine, const std::string& directory, const Finding& finding) {
    // A file has only one of each, and their messages hold dates, versions and counts.
    static const std::set<std::string_view> single{"stale-measurement", "other-version", "later-matches",
                                                   "moved-secrets", unreadAcceptancesCheck};
    if (finding.secret || finding.gap || finding.path != finding.source || single.contains(finding.check))
        return {};
    std::string text = withoutLineNumbers(finding.message);
    if (!machine.isHomeOrAbove(directory))
        for (const std::string& spelling : {machine.abbreviate(directory) + '/', directory + '/'})
            text = replaceEvery(text, spelling, "./");
    return printable(withoutSecrets(replaceEvery(text, machine.home() + '/', "~/")));
}

// `$HOME/x/` and the absolute path are both `~/x`. A host or a variable stays as it is.
std::string tidyAcceptedPath(const Machine& machine, const std::string& written) {
    if (written.starts_with("./"))
        return rebasePath(tidyPath("/w/" + written), "/w", ".");
    const bool isPath = written.starts_with('/') || written.starts_with("~/") ||
                        written.starts_with("$HOME/") || written.starts_with("${HOME}/");
    return isPath ? machine.abbreviate(machine.expand(written, "/")) : written;
}

Acceptance acceptanceAt(const Machine& machine, JsonSource& source, const JsonNode& item) {
    source.expectKeys(item, {"sandbox", "check", "path", "detail", "severity", "writable", "covers",
                             "workspace", "reason", "until", "by", "on"});
    const auto required = [&](const char* key) {
        std::string text(trimmed(source.stringAt(item, key)));
        const JsonNode* node = item.member(key);
        if (node == nullptr || (node->type == JsonNode::Type::String && text.empty()))
            source.report(node != nullptr ? *node : item, fmt::format(R"(an acceptance needs "{}")", key));
        return text;
    };
    Acceptance acceptance{.finding = {required("sandbox"), required("check"),
                                      tidyAcceptedPath(machine, required("path")),
                                      source.stringAt(item, "detail")},
                          .gravity = {.writable = source.flagAt(item, "writable")},
                          .workspace = tidyAcceptedPath(machine, source.stringAt(item, "workspace")),
                          .reason = required("reason"),
                          .until = required("until"),
                          .by = source.stringAt(item, "by"),
                          .on = source.stringAt(item, "on")};
    for (std::string& mark : source.stringsAt(item, "covers"))
        acceptance.covers.insert(std::move(mark));
    const auto reject = [&](const char* key, const std::string& expected) {
        source.report(*item.member(key), fmt::format(R"("{}" must be {})", key, expected));
    };
    if (const std::string severity = required("severity"); severity == nameOf(Severity::Error))
        acceptance.gravity.severity = Severity::Error;
    else if (!severity.empty() && severity != nameOf(Severity::Warning))
        reject("severity", R"("error" or "warning")");
    for (const auto& [key, day] : {std::pair("until", acceptance.until), std::pair("on", acceptance.on)})
        if (!day.empty() && !isCalendarDay(day))
            reject(key, "a day, written as 2027-03-31");
    for (const auto& [key, text] : {std::pair("reason", &acceptance.reason), std::pair("by", &acceptance.by)})
        if (text->size() > acceptanceReasonLimit)
            reject(key, fmt::format("at most {} bytes long", acceptanceReasonLimit));
        else
            *text = cleanReason(machine, *text);
    return acceptance;
}

Acceptance acceptanceAsOf(const std::string& today, const Machine& machine, const Finding& finding,
                          Acceptance acceptance) {
    for (const FindingPart& part : partsOf(machine, finding))
        if (acceptance.uncovered.empty() && !acceptance.covers.contains(part.mark))
            acceptance.uncovered = part.words;
    if (finding.gravity().isWorseThan(acceptance.gravity) || !acceptance.uncovered.empty())
        acceptance.state = Acceptance::State::Outgrown;
    else if (acceptance.until < today)
        acceptance.state = Acceptance::State::Ended;
    return acceptance;
}

void applyAcceptances(const Machine& machine, const std::vector<Acceptance>& acceptances,
                      Findings& findings) {
    std::multimap<FindingIdentity, const Acceptance*> byFinding;
    for (const Acceptance& acceptance : acceptances)
        byFinding.emplace(acceptance.finding, &acceptance);
    const std::string today = localDay();
    for (Finding& finding : findings) {
        if (!canBeAccepted(finding))
            continue;
        for (auto [each, end] = byFinding.equal_range(finding.identity); each != end; ++each)
            if (!finding.isAccepted())
                finding.acceptance = acceptanceAsOf(today, machine, finding, *each->second);
    }
}

} // namespace

FindingOwner ownerOf(const Inspected& subject) {
    return {subject.otherSettings() ? subject.name() : std::string(ownSandboxName), subject.startDirectory()};
}

std::string portablePath(const Machine& machine, const std::string& directory, const std::string& path) {
    if (!path.starts_with('/'))
        return printable(path);
    // These two differ from one login or user to the next.
    if (const auto agent = machine.pathVariable("SSH_AUTH_SOCK"); agent && path == realPath(*agent))
        return "$SSH_AUTH_SOCK";
    if (!machine.isHomeOrAbove(directory) && isWithin(path, directory))
        return printable(rebasePath(path, directory, "."));
    if (const auto runtime = machine.pathVariable("XDG_RUNTIME_DIR");
        runtime && !machine.isHomeOrAbove(*runtime) && isWithin(path, *runtime))
        return printable(rebasePath(path, *runtime, "$XDG_RUNTIME_DIR"));
    return printable(machine.abbreviate(path));
}

void identify(const Machine& machine, const FindingOwner& owner, Finding& finding) {
    const std::string& directory = owner.directory;
    // A finding about a whole sandbox may have no file to its name.
    const std::string path = finding.path.empty() ? "-" : portablePath(machine, directory, finding.path);
    finding.identity = {owner.sandbox, finding.check, path, detailOfFinding(machine, directory, finding)};
    finding.writable |= finding.removal && finding.removal->list == RootList::Write;
    const bool isOfProject = !machine.isHomeOrAbove(directory) &&
                             (isWithin(finding.path, directory) || isWithin(finding.source, directory) ||
                              finding.source.find(projectSlug(directory)) != std::string::npos);
    finding.workspace = isOfProject ? printable(machine.abbreviate(directory)) : "";
}

void settleFindings(const Machine& machine, const FindingOwner& owner,
                    const std::optional<std::string>& namedFile, Findings& findings) {
    const std::string file = namedFile.value_or(keptAcceptancesFile(machine));
    std::vector<Acceptance> acceptances;
    const auto noteUnread = [&](const Problem& problem) {
        findings.push_back({.check = std::string(unreadAcceptancesCheck),
                            .path = file,
                            .source = file,
                            .message = "No acceptance counts until this file is mended: " +
                                       withoutSecrets(machine, problem.message) + '.',
                            .line = problem.line});
    };
    try {
        if (namedFile || fileKind(file) != FileKind::Absent)
            acceptances = readAcceptances(machine, file);
    } catch (const Error& error) {
        if (namedFile)
            throw;
        const auto* malformed = dynamic_cast<const InputError*>(&error);
        noteUnread(malformed != nullptr ? malformed->problems().front() : Problem{.message = error.what()});
    }
    for (Finding& finding : findings)
        identify(machine, owner, finding);
    std::erase_if(acceptances,
                  [&](const Acceptance& each) { return !countsIn(machine, owner.directory, each); });
    applyAcceptances(machine, acceptances, findings);
    std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
        return std::tuple(finding.isAccepted(), finding.severity, finding.isUncertain());
    });
}

bool canBeAccepted(const Finding& finding) {
    return finding.severity != Severity::Note && finding.check != unreadAcceptancesCheck &&
           finding.check != "unmeasured" && !finding.identity.sandbox.empty();
}

bool countsIn(const Machine& machine, const std::string& directory, const Acceptance& acceptance) {
    return acceptance.workspace.empty() || acceptance.workspace == printable(machine.abbreviate(directory));
}

std::string keptAcceptancesFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "accepted.json");
}

std::vector<Acceptance> parseAcceptances(const Machine& machine, std::string_view text,
                                         std::string_view file) {
    JsonSource source(text, file);
    source.expectVersionOne();
    source.expectKeys(source.root(), {"version", "accepted"});
    std::vector<Acceptance> acceptances;
    for (const JsonNode& item : source.listAt(source.root(), "accepted"))
        if (source.expect(item, JsonNode::Type::Object, "an acceptance"))
            acceptances.push_back(acceptanceAt(machine, source, item));
    source.throwProblems();
    return acceptances;
}

std::vector<Acceptance> readAcceptances(const Machine& machine, const std::string& file) {
    return parseAcceptances(machine, readFile(file, policySizeLimit), file);
}

Json toJson(const Acceptance& acceptance) {
    Json json;
    const auto add = [&json](const char* key, std::string_view text) {
        if (!text.empty())
            json[key] = text;
    };
    add("sandbox", acceptance.finding.sandbox);
    add("check", acceptance.finding.check);
    add("path", acceptance.finding.path);
    add("detail", acceptance.finding.detail);
    add("workspace", acceptance.workspace);
    add("severity", nameOf(acceptance.gravity.severity));
    json["writable"] = acceptance.gravity.writable;
    add("reason", acceptance.reason);
    add("until", acceptance.until);
    add("by", acceptance.by);
    add("on", acceptance.on);
    if (!acceptance.covers.empty())
        json["covers"] = acceptance.covers;
    return json;
}

std::string localDay(int daysFromToday) {
    std::tm day = fmt::localtime(std::time(nullptr));
    day.tm_mday += daysFromToday;
    return fmt::format("{:%F}", fmt::gmtime(::timegm(&day)));
}

bool isCalendarDay(std::string_view text) {
    if (!std::ranges::equal(text, std::string_view("0000-00-00"), [](char given, char shape) {
            return shape == '-' ? given == '-' : given >= '0' && given <= '9';
        }))
        return false;
    const auto number = [text](std::size_t at, std::size_t length) {
        return std::stoi(std::string(text.substr(at, length)));
    };
    return (std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2)).ok();
}

std::string cleanReason(const Machine& machine, std::string_view typed) {
    std::string reason = withoutSecrets(machine, typed);
    std::ranges::replace_if(
        reason, [](char each) { return each == '\n' || each == '\r' || each == '\t'; }, ' ');
    return printable(trimmed(reason));
}

} // namespace grantscope
