#include "engine/actions/accept_findings.h"

#include "engine/base/json_edit.h"
#include "engine/base/text.h"
#include "engine/review/finding_parts.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

AcceptanceStore::AcceptanceStore(const Policy& policy, const std::optional<std::string>& sharedFile)
    : machine_(policy.machine()), file_(policy, sharedFile.value_or(keptAcceptancesFile(machine_))),
      isShared_(file_.path() != keptAcceptancesFile(machine_)) {}

SavedEdit AcceptanceStore::accept(const Findings& findings, std::string_view reason,
                                  const std::string& until) const {
    const std::string clean = cleanReason(machine_, reason);
    if (clean.empty())
        throw Error("an acceptance needs a reason");
    if (clean.size() > acceptanceReasonLimit)
        throw Error(fmt::format("a reason may be at most {} bytes long", acceptanceReasonLimit));
    if (!isCalendarDay(until))
        throw Error(fmt::format("the last day must be written as {}, and \"{}\" is no such day", localDay(30),
                                until));
    if (until < localDay())
        throw Error(fmt::format("the last day, {}, has passed", until));

    std::vector<Acceptance> added;
    for (const Finding& finding : findings) {
        if (!canBeAccepted(finding))
            throw Error(fmt::format("the finding on {} cannot be accepted: {}",
                                    machine_.abbreviate(finding.path),
                                    finding.severity == Severity::Note ? "it is a note, which fails nothing"
                                                                       : "it must be mended or measured"));
        const Acceptance acceptance{.finding = finding.identity,
                                    .gravity = finding.gravity(),
                                    .covers = marksOf(machine_, finding),
                                    .workspace = isShared_ ? "" : finding.workspace,
                                    .reason = clean,
                                    .until = until,
                                    .by = cleanReason(machine_, machine_.variable("USER").value_or("")),
                                    .on = localDay()};
        if (std::ranges::count(added, acceptance) == 0)
            added.push_back(acceptance);
    }
    return replace(
        [&added](const Acceptance& earlier) {
            return std::ranges::any_of(added, [&earlier](const Acceptance& fresh) {
                return fresh.finding == earlier.finding && fresh.workspace == earlier.workspace;
            });
        },
        added);
}

std::vector<Acceptance> AcceptanceStore::countingIn(const std::string& directory) const {
    if (fileKind(file_.path()) == FileKind::Absent)
        return {};
    std::vector<Acceptance> kept = readAcceptances(machine_, file_.path());
    std::erase_if(kept, [&](const Acceptance& each) { return !countsIn(machine_, directory, each); });
    return kept;
}

SavedEdit AcceptanceStore::withdraw(const std::string& directory,
                                    const std::set<FindingIdentity>& findings) const {
    return replace(
        [&](const Acceptance& kept) {
            return countsIn(machine_, directory, kept) && findings.contains(kept.finding);
        },
        {});
}

SavedEdit AcceptanceStore::replace(const std::function<bool(const Acceptance&)>& unwanted,
                                   const std::vector<Acceptance>& added) const {
    const auto parse = [this](const std::string& text) {
        return parseAcceptances(machine_, text, file_.path());
    };
    const auto apply = [&](const FileText& present) -> FileText {
        if (!present && added.empty())
            return present;
        JsonEditor editor(present.value_or("{\n  \"version\": 1,\n  \"accepted\": []\n}\n"), file_.path());
        const std::vector<Acceptance> kept = parse(editor.text());
        editor.removeItems({"accepted"},
                           [&](std::size_t index, const JsonNode&) { return unwanted(kept.at(index)); });
        std::vector<std::string> items;
        items.reserve(added.size());
        for (const Acceptance& acceptance : added)
            items.push_back(dumpJson(toJson(acceptance), -1));
        if (!items.empty())
            editor.append({"accepted"}, items);
        return editor.text();
    };
    return editFile(machine_, file_, {.apply = apply, .parse = parse});
}

} // namespace grantscope
