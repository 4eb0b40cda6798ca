#include "engine/review/policy_terms.h"

#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/toolchain/catalog.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string candidateAsWritten(const RootCandidate& candidate) {
    if (candidate.kind != RootCandidate::Kind::PathProgram)
        return (candidate.kind == RootCandidate::Kind::EnvDir ? "$" : "~/") + candidate.subject;
    return fmt::format("{} above {} on PATH", counted(candidate.ancestors, "level"), candidate.subject);
}

void addRootTerms(const Machine& machine, const std::string& file, std::set<PolicyTerm>& terms) {
    try {
        const Specification specification = parseSpecification(readSpecificationFile(file), file);
        if (!specification.problems.empty())
            throw InputError(file, specification.problems);
        for (const ProviderPtr& provider : specification.providers)
            for (const RootSpec& root : provider->roots) {
                std::vector<std::string> candidates;
                std::ranges::transform(root.candidates, std::back_inserter(candidates), candidateAsWritten);
                terms.insert({"toolchain root",
                              fmt::format("{} as {}", joinText(candidates, " or "), root.mountPoint())});
            }
    } catch (const Error&) {
        // Its roots are unknown, so it cannot count as the same as any other file.
        terms.insert({"unreadable specification", machine.abbreviate(file)});
    }
}

void addRoleTerms(const HarnRole& role, std::set<PolicyTerm>& terms) {
    if (!role.unconfinedProfile.empty())
        terms.insert({"unconfined profile", role.unconfinedProfile});
    if (role.loopback)
        terms.insert({"connection", "TCP on loopback"});
    if (!role.sshAgentSocket.empty())
        terms.insert({"SSH agent", role.sshAgentSocket});
    for (const std::string& root : role.socketRoots)
        terms.insert({"socket root", root});
}

} // namespace

std::set<PolicyTerm> termsOf(const Policy& policy, const std::vector<std::string>& named) {
    std::set<PolicyTerm> terms;
    for (const EntryKind& kind : entryKinds())
        if (kind.inForce != nullptr)
            for (std::string& text : kind.inForce(policy))
                terms.insert({std::string(kind.label), std::move(text)});
    for (const Layer& layer : policy.inputs().layers)
        addRoleTerms(layer.role, terms);
    for (const std::string& file : specificationsInUse(policy.inputs(), named))
        addRootTerms(policy.machine(), file, terms);
    return terms;
}

} // namespace grantscope
