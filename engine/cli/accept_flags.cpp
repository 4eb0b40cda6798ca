#include "engine/cli/accept_flags.h"

#include "engine/actions/accept_findings.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope::cli {
namespace {

/// A finding as the operator names it: by its id, or by its path.
class FindingName {
public:
    FindingName(const Invocation& call, const std::string& directory, const std::string& typed)
        : spellings_{typed} {
        if (pathSpellingProblem(typed))
            return;
        const std::string path = call.locate(typed);
        for (const std::string& each : {normalPath(path), realPath(path)})
            spellings_.insert(portablePath(call.machine, directory, each));
    }

    bool names(const FindingIdentity& identity) const {
        return spellings_.contains(identity.path) || spellings_.contains(identity.id());
    }

private:
    std::set<std::string> spellings_;
};

std::string identityWords(const FindingIdentity& identity) {
    return fmt::format("{} [{}] {} in {}{}", identity.id(), identity.check, identity.path, identity.sandbox,
                       identity.detail.empty() ? "" : ": " + identity.detail);
}

// A path stands for one finding only, so that nothing is accepted unseen.
Findings findingsNamed(const Findings& findings, const FindingName& name, const std::string& typed) {
    Findings named;
    std::ranges::copy_if(findings, std::back_inserter(named),
                         [&name](const Finding& finding) { return name.names(finding.identity); });
    if (named.empty())
        throw Error(fmt::format("no finding here has the id or path {}", typed));
    if (std::ranges::any_of(named, canBeAccepted))
        std::erase_if(named, std::not_fn(canBeAccepted));
    std::set<std::string> choices;
    for (const Finding& finding : named)
        choices.insert(identityWords(finding.identity));
    if (choices.size() > 1)
        throw Error(fmt::format("{} has {} findings; name each one that you mean by its id:\n  {}", typed,
                                choices.size(), joinText({choices.begin(), choices.end()}, "\n  ")));
    return named;
}

} // namespace

void AcceptFlags::addFileTo(CLI::App& command) {
    command.add_option("--accepted", file_, "Use this file of acceptances, in place of your own")
        ->type_name("FILE")
        ->group("Accepting findings");
}

void AcceptFlags::addTo(CLI::App& command) {
    addFileTo(command);
    const auto add = [&command](const char* name, auto& value, const char* type, const char* description) {
        return command.add_option(name, value, description)->type_name(type)->group("Accepting findings");
    };
    CLI::Option* accept =
        add("--accept", accept_, "ID|PATH", "Go on showing this finding, but let it fail nothing");
    CLI::Option* reason = add("--reason", reason_, "TEXT", "Why it is accepted");
    CLI::Option* until = add("--until", until_, "YYYY-MM-DD", "The last day on which it is");
    accept->allow_extra_args(false)->needs(reason)->needs(until);
    reason->needs(accept);
    until->needs(accept);
    add("--withdraw", withdraw_, "ID|PATH", "Take an acceptance back")
        ->allow_extra_args(false)
        ->excludes(accept);
}

AcceptedFile AcceptFlags::file(const Invocation& call) const {
    if (!file_ || (!accept_.empty() && fileKind(call.locate(*file_)) == FileKind::Absent))
        return std::nullopt;
    return call.locate(*file_);
}

int AcceptFlags::change(const Invocation& call, const Review& review) const {
    return change(call, review.findings, {ownerOf(*review.subject).sandbox},
                  review.subject->startDirectory());
}

int AcceptFlags::change(const Invocation& call, const Audit& audit) const {
    Findings findings;
    std::vector<std::string> sandboxes;
    for (const AuditedSandbox* sandbox : audit.columns()) {
        std::ranges::copy(sandbox->review.findings, std::back_inserter(findings));
        sandboxes.push_back(sandbox->name);
    }
    return change(call, findings, sandboxes, audit.directory);
}

int AcceptFlags::change(const Invocation& call, const Findings& findings,
                        const std::vector<std::string>& sandboxes, const std::string& directory) const {
    const AcceptanceStore store(*SandboxFlags::ownPolicy(call),
                                file_ ? AcceptedFile(call.locate(*file_)) : std::nullopt);
    std::set<FindingIdentity> changed;
    SavedEdit saved;
    if (!accept_.empty()) {
        Findings chosen;
        for (const std::string& typed : accept_)
            std::ranges::move(findingsNamed(findings, {call, directory, typed}, typed),
                              std::back_inserter(chosen));
        saved = store.accept(chosen, reason_, until_);
        std::ranges::transform(chosen, std::inserter(changed, changed.end()), &Finding::identity);
    } else {
        // It looks in the file and not among the findings, since the finding may be gone.
        const auto isNamedBy = [&](const std::string& typed, const FindingIdentity& identity) {
            return typed == identity.id() || (std::ranges::count(sandboxes, identity.sandbox) > 0 &&
                                              FindingName(call, directory, typed).names(identity));
        };
        const std::vector<Acceptance> kept = store.countingIn(directory);
        for (const std::string& typed : withdraw_) {
            bool found = false;
            for (const Acceptance& acceptance : kept)
                if (isNamedBy(typed, acceptance.finding)) {
                    changed.insert(acceptance.finding);
                    found = true;
                }
            if (!found)
                throw Error(fmt::format("no acceptance here has the id or path {}", typed));
        }
        saved = store.withdraw(directory, changed);
    }
    Json ids = Json::array();
    for (const FindingIdentity& identity : changed) {
        ids.push_back(identity.id());
        if (!call.json)
            printLine((accept_.empty() ? "No longer accepted: " : "Accepted until " + until_ + ": ") +
                      identityWords(identity));
    }
    if (call.json)
        printJson({{accept_.empty() ? "withdrawn" : "accepted", ids},
                   {"file", saved.file},
                   {"backup", saved.backup ? Json(*saved.backup) : Json()}});
    else
        printLine(saved.message(call.machine));
    return exitYes;
}

} // namespace grantscope::cli
