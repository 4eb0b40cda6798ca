#include "engine/review/review.h"

#include "engine/base/error.h"
#include "engine/review/acceptances.h"
#include "engine/review/measured_review.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

void placeAtRule(Finding& finding, const Inspected& subject, const Decision& decision) {
    const ForeignPolicyPtr other = subject.otherSettings();
    if (!decision.rule || (other && decision.rule->source == builtInSource)) {
        finding.source = other ? other->userFile() : std::string(builtInSource);
        return;
    }
    finding.source = decision.rule->source;
    finding.line = decision.rule->line;
    finding.rule = decision.rule->path;
}

bool canWriteSecret(const Inspected& subject, const Secret& secret) {
    return std::ranges::any_of(filesToProbe(secret), [policy = subject.view()](const std::string& file) {
        return policy->reachAt(realPath(file)) == Reach::Write;
    });
}

Finding findingOfSecret(const Inspected& subject, const Secret& secret, const SecretCell& cell) {
    const bool holds = secret.certainty == Certainty::Holds;
    const std::string otherName =
        secret.linkedFrom.empty()
            ? ""
            : ", as the real name of " + subject.view()->machine().abbreviate(secret.linkedFrom);
    Finding finding{.severity = holds ? Severity::Error : Severity::Note,
                    .check = std::string(subject.exposureCheck()),
                    .path = secret.path,
                    .message = fmt::format("It {} {}{}. {} {}", holds ? "holds" : "may hold", secret.what(),
                                           otherName, cell.decision.message, cell.advice),
                    .secret = secret,
                    .writable = canWriteSecret(subject, secret),
                    .exposedFiles = exposedFilesOf(*subject.view(), secret)};
    placeAtRule(finding, subject, cell.decision);
    return finding;
}

// It is placed at the rule that would have opened it.
Finding findingOfHiddenSecret(const Secret& secret, const Decision& decision) {
    Finding finding{.severity = Severity::Note,
                    .check = "hidden-secret",
                    .path = secret.path,
                    .message = decision.message,
                    .secret = secret,
                    .hidden = true};
    if (!decision.overridden.empty()) {
        finding.source = decision.overridden.back().source;
        finding.rule = decision.overridden.back().path;
    } else {
        finding.source = repositorySource; // no rule opens it, but Git's configuration includes it
    }
    return finding;
}

Finding findingOfGap(const Inspected& subject, const SecretGap& gap) {
    Finding finding{
        .severity = Severity::Warning,
        .check = "unexamined",
        .path = gap.path,
        .message = fmt::format(
            "It could not be examined: {}. {}", gap.why(),
            gap.inStore ? "A link in it could lead to a credential that is readable. Make it readable to you."
                        : "A secret in it would be within reach. Make it readable to you, or deny it."),
        .gap = gap,
        .writable = subject.view()->reachAt(gap.path) == Reach::Write};
    placeAtRule(finding, subject, subject.decideFile(gap.path, Access::Read));
    return finding;
}

SecretCell cellOf(const Inspected& subject, const Secret& secret) {
    const PolicyViewPtr policy = subject.view();
    const SecretReach reach = reachOf(*policy, secret);
    const bool isReal = !secret.isStore || realPath(reach.file) == reach.file;
    return {reach.openness,
            isReal ? subject.decideFile(reach.file, Access::Read) : policy->decide(reach.file, Access::Read),
            reach.openness <= Openness::Hidden ? "" : subject.closingAdvice(secret.path)};
}

Review confirmedSecrets(InspectedPtr subject, const Inventory& inventory, Confirmation confirmation) {
    Review found{std::move(subject)};
    for (const Secret& secret : inventory.secrets) {
        SecretCell& cell = found.cells.emplace_back(cellOf(*found.subject, secret));
        confirmation.amend(secret, cell);
        if (cell.openness == Openness::Exposed)
            found.findings.push_back(findingOfSecret(*found.subject, secret, cell));
        else if (cell.openness == Openness::Hidden && !secret.isStore)
            found.findings.push_back(findingOfHiddenSecret(secret, cell.decision));
        else if (cell.openness <= Openness::Hidden && secret.isStore && secret.linkedFrom.empty())
            found.closedStores.push_back(secret.path);
    }
    for (const SecretGap& gap : inventory.gaps)
        if (gapMatters(*found.subject->view(), gap))
            found.findings.push_back(findingOfGap(*found.subject, gap));
    confirmation.addTo(found);
    return found;
}

Review wholeReview(InspectedPtr subject, const Inventory& inventory, Confirmation confirmation,
                   const AcceptedFile& acceptedFile) {
    if (inventory.stopped)
        throw Error("the search for secrets was stopped");
    Review found = confirmedSecrets(std::move(subject), inventory, std::move(confirmation));
    const Inspected& inspected = *found.subject;
    std::ranges::move(inspected.mistakes(), std::back_inserter(found.findings));
    settleFindings(inspected.view()->machine(), ownerOf(inspected), acceptedFile, found.findings);
    return found;
}

} // namespace

Review reviewSecrets(InspectedPtr subject, const Inventory& inventory) {
    return confirmedSecrets(std::move(subject), inventory, Confirmation(nullptr));
}

Review reviewAgainst(InspectedPtr subject, const Inventory& inventory, const AcceptedFile& acceptedFile) {
    Confirmation confirmation(subject->otherSettings());
    return wholeReview(std::move(subject), inventory, std::move(confirmation), acceptedFile);
}

Review review(InspectedPtr subject, const WalkProgress& progress, const ReviewOptions& options) {
    const PolicyViewPtr policy = subject->view();
    InventoryScope scope = scopeOf(*policy);
    if (subject->otherSettings() && options.own)
        std::ranges::move(scopeOf(*options.own).roots, std::back_inserter(scope.roots));
    Confirmation confirmation(subject->otherSettings());
    // A measurement may have read a secret where the settings are predicted to admit nothing.
    if (confirmation.exists())
        scope.interestIn = {};
    const Inventory inventory = takeInventory(policy->machine(), scope, progress);
    return wholeReview(std::move(subject), inventory, std::move(confirmation), options.acceptedFile);
}

} // namespace grantscope
