#include "engine/review/audit.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/sandboxes.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace grantscope {
namespace {

// The machine with no sandbox, in which to search for secrets once for all of them.
class UnconfinedView final : public PolicyView {
public:
    UnconfinedView(const Machine& machine, std::optional<std::string> workspace)
        : machine_(machine), workspace_(std::move(workspace)) {}

    const Machine& machine() const override { return machine_; }
    const std::optional<std::string>& workspace() const override { return workspace_; }
    const std::vector<Rule>& rules() const override { return rules_; }
    Ruling judge(std::string_view /*path*/, Access /*access*/) const override { return {Reason::Grant}; }
    Ruling judgeReal(std::string_view /*path*/, Access /*access*/) const override { return {Reason::Grant}; }
    Decision decide(std::string_view path, Access access) const override {
        return {std::string(path), realPath(path), access, Verdict::Admitted, Reason::Grant};
    }
    Reach reachAt(std::string_view /*path*/) const override { return Reach::Write; }
    std::vector<std::string> boundaries() const override { return {"/"}; }
    bool variesBeneath(std::string_view /*path*/) const override { return false; }

private:
    const Machine& machine_;
    std::optional<std::string> workspace_;
    std::vector<Rule> rules_;
};

// The files and links in a credential's directory, or else the credential itself.
std::vector<std::string> filesOfSecret(const std::string& path) {
    constexpr std::size_t mostEntries = 5000;
    if (targetKind(path) != FileKind::Directory)
        return {path};
    std::vector<std::string> files;
    std::vector<std::string> directories{path};
    for (std::size_t next = 0; next < directories.size() && files.size() + next < mostEntries; ++next) {
        const std::string directory = directories[next];
        for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
            (entry.kind == FileKind::Directory ? directories : files)
                .push_back(joinPath(directory, entry.name));
    }
    return files;
}

// Denying a directory does not protect what a link in it leads to, so each such place is a secret by itself.
void addRealNames(const Machine& machine, const AuditedSecret& secret, std::vector<AuditedSecret>& secrets) {
    const std::string real = realPath(secret.path);
    if (real != (isWithin(secret.path, machine.home())
                     ? rebasePath(secret.path, machine.home(), machine.realHome())
                     : secret.path))
        secrets.push_back({real, secret.holds, secret.certainty, secret.path});
    for (const std::string& file : filesOfSecret(secret.path)) {
        const FileKind kind = fileKind(file) == FileKind::Link ? targetKind(file) : FileKind::Absent;
        if ((kind == FileKind::Regular || kind == FileKind::Directory) && !isWithin(realPath(file), real) &&
            !machine.isHomeOrAbove(realPath(file)))
            secrets.push_back({realPath(file), secret.holds, secret.certainty, file});
    }
}

Openness opennessOf(Reason reason) {
    return reason == Reason::Asks                                                ? Openness::Asks
           : verdictOf(reason) == Verdict::Admitted && reason != Reason::Private ? Openness::Exposed
                                                                                 : Openness::Closed;
}

AuditedSandbox auditSandbox(const Machine& machine, const SandboxOptions& options,
                            const std::vector<AuditedSecret>& secrets) {
    AuditedSandbox sandbox{&dialectNamed(options.name), settingsFilesOf(machine, options)};
    try {
        sandbox.policy = loadSandbox(machine, options);
    } catch (const Error& error) {
        sandbox.error = error.what();
        return sandbox;
    }
    sandbox.cells.reserve(secrets.size());
    for (const AuditedSecret& secret : secrets)
        if (AuditCell& cell = sandbox.cells.emplace_back(judgeSecret(*sandbox.policy, secret));
            cell.openness != Openness::Closed)
            cell.advice = closingAdvice(*sandbox.policy, secret.path);
    return sandbox;
}

Json cellToJson(const AuditedSecret& secret, const AuditCell& cell) {
    const std::optional<Rule>& rule = cell.decision.rule;
    return {{"path", secret.path},
            {"holds", secret.holds},
            {"certainty", nameOf(secret.certainty)},
            {"resolved", cell.decision.resolved},
            {"message", cell.decision.message},
            {"source", rule ? Json(rule->source) : Json()},
            {"line", rule && rule->line > 0 ? Json(rule->line) : Json()},
            {"fix", cell.advice}};
}

} // namespace

std::string_view nameOf(Openness openness) {
    constexpr std::array names{"closed", "asks", "exposed"};
    return names.at(static_cast<std::size_t>(openness));
}

std::size_t AuditedSandbox::count(Openness openness) const {
    return static_cast<std::size_t>(std::ranges::count(cells, openness, &AuditCell::openness));
}

bool Audit::exposesAny() const {
    return std::ranges::any_of(
        sandboxes, [](const AuditedSandbox& sandbox) { return sandbox.count(Openness::Exposed) > 0; });
}

std::vector<std::string> Audit::openIn(const AuditedSandbox& sandbox) const {
    std::vector<std::string> paths;
    for (std::size_t row = 0; row < sandbox.cells.size(); ++row)
        if (sandbox.cells[row].openness != Openness::Closed)
            paths.push_back(secrets[row].path);
    return paths;
}

std::vector<AuditedSecret> secretsHere(const Machine& machine, const std::optional<std::string>& workspace,
                                       const WalkProgress& progress, std::vector<std::string>* gaps) {
    SecretSearch search = findSecrets(UnconfinedView(machine, workspace), SecretScope::Workspace, progress);
    std::vector<AuditedSecret> secrets;
    for (const ReachableSecret& found : search.secrets) {
        // Every machine has system files that may hold one, so those count only where one is seen.
        const bool operators = isWithin(found.path, machine.home()) || !isWithin(found.path, "/etc");
        if (!operators && found.certainty != Certainty::Holds)
            continue;
        const AuditedSecret secret{found.path, found.holds, found.certainty};
        secrets.push_back(secret);
        addRealNames(machine, secret, secrets);
    }
    std::ranges::stable_sort(secrets, comesBeforeInTree, &AuditedSecret::path);
    const auto samePath = [](const AuditedSecret& a, const AuditedSecret& b) { return a.path == b.path; };
    secrets.erase(std::unique(secrets.begin(), secrets.end(), samePath), secrets.end());
    if (gaps != nullptr)
        *gaps = std::move(search.gaps);
    return secrets;
}

AuditCell judgeSecret(const PolicyView& policy, const AuditedSecret& secret) {
    std::string widest = secret.path;
    Openness most = Openness::Closed;
    for (const std::string& file : filesOfSecret(secret.path)) {
        const Openness found = opennessOf(
            (realPath(file) == file ? policy.judgeReal(file, Access::Read) : policy.judge(file, Access::Read))
                .reason);
        if (found > most) {
            most = found;
            widest = file;
        }
        if (most == Openness::Exposed)
            break;
    }
    // Another sandbox may show the file under a name that is not its own.
    const auto* foreign = realPath(widest) == widest ? dynamic_cast<const ForeignPolicy*>(&policy) : nullptr;
    return {most, foreign != nullptr ? foreign->decideFile(widest, Access::Read)
                                     : policy.decide(widest, Access::Read)};
}

Audit auditSandboxes(const Machine& machine, const SandboxOptions& options, const WalkProgress& progress) {
    const std::vector<const Dialect*> found =
        options.name.empty() ? sandboxesSetUp(machine, options) : std::vector{&dialectNamed(options.name)};
    const std::string directory = realPath(machine.locate(options.workspace.value_or(".")));
    Audit audit;
    audit.secrets =
        secretsHere(machine, machine.isHomeOrAbove(directory) ? std::nullopt : std::optional(directory),
                    progress, &audit.gaps);
    audit.sandboxes.reserve(found.size());
    for (const Dialect* dialect : found) {
        SandboxOptions own = options;
        own.name = dialect->name;
        audit.sandboxes.push_back(auditSandbox(machine, own, audit.secrets));
    }
    return audit;
}

std::string summaryOf(const Audit& audit) {
    if (audit.sandboxes.empty())
        return "None of Claude Code, Codex and srt is set up here.";
    std::vector<std::string> exposing, unread;
    for (const AuditedSandbox& sandbox : audit.sandboxes) {
        if (!sandbox.policy)
            unread.emplace_back(sandbox.dialect->title);
        else if (const std::size_t exposed = sandbox.count(Openness::Exposed); exposed > 0)
            exposing.push_back(fmt::format("{} exposes {}", sandbox.dialect->title, exposed));
    }
    const std::string rest =
        unread.empty() ? ""
                       : fmt::format(" The settings of {} could not be read.", joinText(unread, " and "));
    if (audit.secrets.empty())
        return "No secret was found here." + rest;
    return fmt::format("Of the {} here, {}.{}", counted(audit.secrets.size(), "secret"),
                       !exposing.empty() ? joinText(exposing, ", ")
                       : unread.empty()  ? "none is exposed"
                                         : "none is known to be exposed",
                       rest);
}

Json toJson(const Audit& audit) {
    Json json{{"sandboxes", Json::array()}, {"secrets", Json::array()}, {"gaps", audit.gaps}};
    for (const AuditedSecret& secret : audit.secrets)
        json["secrets"].push_back(
            {{"path", secret.path},
             {"holds", secret.holds},
             {"certainty", nameOf(secret.certainty)},
             {"linked_from", secret.linkedFrom.empty() ? Json() : Json(secret.linkedFrom)}});
    for (const AuditedSandbox& sandbox : audit.sandboxes) {
        Json entry{{"name", sandbox.dialect->name},
                   {"basis", sandbox.dialect->basis()},
                   {"files", sandbox.files},
                   {"error", sandbox.policy ? Json() : Json(sandbox.error)},
                   {"starts", sandbox.policy ? Json(sandbox.policy->starts()) : Json()},
                   {"warnings", sandbox.policy ? sandbox.policy->warnings() : std::vector<std::string>()},
                   {"exposed", Json::array()},
                   {"asks", Json::array()}};
        for (std::size_t row = 0; row < sandbox.cells.size(); ++row)
            if (const AuditCell& cell = sandbox.cells[row]; cell.openness != Openness::Closed)
                entry[std::string(nameOf(cell.openness))].push_back(cellToJson(audit.secrets[row], cell));
        json["sandboxes"].push_back(std::move(entry));
    }
    return json;
}

} // namespace grantscope
