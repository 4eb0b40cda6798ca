#include "model/review/sandbox_files.h"

#include "engine/base/paths.h"
#include "engine/dialects/sandboxes.h"

namespace grantscope {

SandboxOptions optionsForSettingsFile(const Machine& machine, const Dialect& dialect,
                                      const std::string& file) {
    const std::string folder = baseName(parentPath(file));
    const std::string project = parentPath(parentPath(file));
    const bool usualName = (folder == ".claude" &&
                            (file.ends_with("/settings.json") || file.ends_with("/settings.local.json"))) ||
                           (folder == ".codex" && file.ends_with("/config.toml"));
    if (usualName && !machine.isHomeOrAbove(realPath(project)))
        return {.name = std::string(dialect.name), .workspace = realPath(project)};
    return {.name = std::string(dialect.name), .file = file};
}

std::vector<Problem> problemsOfSettings(const Machine& machine, const std::string& workspace,
                                        const Dialect& dialect, const std::string& file,
                                        const std::string& text) {
    SandboxOptions options = optionsForSettingsFile(machine, dialect, file);
    const std::string asRead =
        options.workspace ? rebasePath(file, parentPath(parentPath(file)), *options.workspace) : file;
    options.workspace = options.workspace.value_or(workspace);
    options.drafts[asRead] = text;
    std::vector<Problem> problems;
    try {
        const ForeignPolicyPtr policy = loadSandbox(machine, options);
        for (const Flaw& flaw : policy->flaws())
            if (flaw.place.file == asRead && flaw.kind != Flaw::Kind::Remark)
                problems.push_back(
                    {std::max(flaw.place.line, 1), std::max(flaw.place.column, 1), flaw.message});
    } catch (const InputError& error) {
        const bool inThisFile = std::string_view(error.what()).starts_with(asRead + ':');
        return inThisFile ? error.problems() : std::vector<Problem>{{1, 1, error.what()}};
    } catch (const Error& error) {
        return {{1, 1, error.what()}};
    }
    sortProblems(problems);
    return problems;
}

} // namespace grantscope
