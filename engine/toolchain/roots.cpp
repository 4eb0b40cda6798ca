#include "engine/toolchain/roots.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/policy/words.h"
#include "engine/toolchain/bounded_directory.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string candidateLabel(const RootCandidate& candidate) {
    if (candidate.kind == RootCandidate::Kind::PathProgram)
        return candidate.subject + " on PATH";
    return (candidate.kind == RootCandidate::Kind::EnvDir ? "$" : "~/") + candidate.subject;
}

std::string candidateDirectory(const Policy& policy, const RootCandidate& candidate) {
    const Machine& machine = policy.machine();
    if (candidate.kind == RootCandidate::Kind::HomeDir)
        return tidyPath(joinPath(machine.home(), candidate.subject));
    if (candidate.kind == RootCandidate::Kind::EnvDir) {
        if (std::optional<std::string> path = machine.pathVariable(candidate.subject))
            return std::move(*path);
        throw Error(machine.variable(candidate.subject) ? "not an absolute path" : "not set");
    }
    const std::optional<std::string> program =
        findProgram(machine, candidate.subject,
                    [&policy](const std::string& path) { return !policy.runCanChange(path); });
    if (!program)
        throw Error(findProgram(machine, candidate.subject) ? "found only where a run could change it"
                                                            : "not found");
    std::string directory = realPath(*program);
    for (std::size_t level = 0; level < candidate.ancestors; ++level)
        directory = parentPath(directory);
    return directory;
}

void expectRequirement(const BoundedDirectory& root, const RootRequirement& requirement,
                       const std::string& shown) {
    using Kind = RootRequirement::Kind;
    const FileKind found = root.kind(requirement.path);
    const auto lacks = [&](std::string_view what) {
        return Error(fmt::format("{} has no {} {}", shown, what, requirement.path));
    };
    if (requirement.kind == Kind::Directory && found != FileKind::Directory)
        throw lacks("directory");
    if (requirement.kind == Kind::File && found != FileKind::Regular)
        throw lacks("file");
    if (requirement.kind == Kind::Executable && !isExecutableFile(root.locate(requirement.path)))
        throw lacks("executable");
}

PolicyPtr admitRoot(const Policy& policy, const ToolchainRoot& root, const RootSpec& spec) {
    const std::string shown = policy.machine().abbreviate(root.path);
    if (targetKind(root.path) != FileKind::Directory)
        throw Error(shown + " is not a directory");
    if (policy.machine().isHomeOrAbove(realPath(root.path)))
        throw Error(shown + " is home or above, which is never a root");

    PolicyInputs inputs = policy.inputs();
    inputs.toolchainRoots = {root};
    auto widened = std::make_shared<const Policy>(std::move(inputs));
    for (const Rule& rule : widened->rules())
        if (rule.reason == Reason::Toolchain && !rule.inForce())
            throw Error(shown + " cannot be used: " + rule.whyIgnored);
    if (const Ruling ruling = widened->judge(root.path, Access::Read); !ruling.admitted())
        throw Error(fmt::format("{} is refused by the policy ({})", shown, wordsFor(ruling.reason)));
    const BoundedDirectory directory(*widened, root.path, shown);
    for (const RootRequirement& requirement : spec.requirements)
        expectRequirement(directory, requirement, shown);
    return widened;
}

} // namespace

ChosenRoot chooseRoot(const Policy& policy, const Provider& provider, const RootSpec& spec) {
    std::vector<std::string> losses;
    for (const RootCandidate& candidate : spec.candidates) {
        try {
            const ToolchainRoot root{provider.name, spec.mount, candidateDirectory(policy, candidate)};
            return {root, admitRoot(policy, root, spec)};
        } catch (const Error& error) {
            const std::string label = candidateLabel(candidate);
            const std::string why = error.what();
            losses.push_back(why.starts_with(label) ? why : fmt::format("{}: {}", label, why));
        }
    }
    throw Error(fmt::format("no candidate for root \"{}\" fits ({})", spec.name, joinText(losses, "; ")));
}

} // namespace grantscope
