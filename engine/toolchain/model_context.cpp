#include "engine/toolchain/model_context.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/words.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view instructionsName = "AGENTS.md";

void addInstructions(const Machine& machine, const std::string& file,
                     const std::function<std::string()>& read, ModelContext& context) {
    if (fileKind(file) == FileKind::Absent)
        return;
    try {
        context.instructions.push_back({file, std::string(withoutByteOrderMark(read()))});
    } catch (const Error& error) {
        context.notes.push_back(fmt::format("left out {}: {}", machine.abbreviate(file), error.what()));
    }
}

// The operator's own file needs no grant, and may be a link into their dotfiles.
std::string readOperatorInstructions(const Policy& policy, const std::string& file) {
    if (const Reason reason = policy.judge(file, Access::Read).reason; isDenial(reason))
        throw Error(fmt::format("it is refused by the policy ({})", wordsFor(reason)));
    if (targetKind(file) != FileKind::Regular)
        throw Error("it is not a regular file");
    return readFile(file, instructionsSizeLimit);
}

} // namespace

std::string ContextFact::fullKey() const {
    return key.starts_with(provider + '.') ? key : provider + '.' + key;
}

ModelContext collectModelContext(const Policy& policy, const std::vector<Discovered>& providers) {
    ModelContext context;
    for (const Discovered& discovered : providers)
        for (const Fact& fact : discovered.facts)
            if (fact.exposed && discovered.status == ProviderStatus::Available)
                context.facts.push_back({discovered.provider->name, fact.key, fact.value});

    const Machine& machine = policy.machine();
    const std::string global = joinPath(machine.ownHome(XdgHome::Config), instructionsName);
    addInstructions(
        machine, global, [&] { return readOperatorInstructions(policy, global); }, context);

    const std::optional<std::string>& workspace = policy.workspace();
    if (!workspace)
        return context;
    const std::optional<Repository> repository = findRepository(machine, *workspace);
    const BoundedDirectory top(policy, repository ? repository->root : *workspace,
                               repository ? "the repository" : "the workspace");
    std::vector<std::string> files;
    for (std::string directory = *workspace; isWithin(directory, top.path());
         directory = parentPath(directory))
        files.insert(files.begin(), joinPath(directory, instructionsName));
    for (const std::string& file : files)
        addInstructions(
            machine, file,
            [&] { return top.read(file.substr(top.path().size() + 1), instructionsSizeLimit); }, context);
    return context;
}

std::string formatModelContext(const Machine& machine, const ModelContext& context) {
    std::vector<std::string> parts;
    if (!context.facts.empty())
        parts.emplace_back("# Toolchain facts\n\n");
    for (const ContextFact& fact : context.facts)
        parts.back() += fmt::format("{}: {}\n", fact.fullKey(), fact.value);
    for (const Instructions& instructions : context.instructions) {
        std::string text(trimmed(instructions.text));
        std::erase(text, '\r');
        parts.push_back(fmt::format("# {}\n\n{}\n", machine.abbreviate(instructions.file), text));
    }
    return joinText(parts, "\n");
}

} // namespace grantscope
