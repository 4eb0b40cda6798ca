#include "engine/toolchain/discovery.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/toolchain/roots.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

class ProviderDiscovery {
public:
    ProviderDiscovery(const Policy& policy, ProviderPtr provider)
        : policy_(policy), provider_(*provider), result_{.provider = std::move(provider)} {}

    Discovered run(DiscoveryScope scope) {
        const std::optional<std::string>& directory = policy_.workspace();
        std::optional<BoundedDirectory> workspace;
        if (directory)
            attempt([&] { checkMarkers(workspace.emplace(policy_, *directory, "the workspace")); });
        else
            demote(ProviderStatus::Inactive, "there is no workspace");
        if (result_.status != ProviderStatus::Available && scope != DiscoveryScope::Everything)
            return std::move(result_);

        if (!provider_.roots.empty() && provider_.source.starts_with('/') &&
            policy_.runCanChange(provider_.source))
            result_.notes.push_back(
                fmt::format("a run can rewrite {}, and so choose the next run's roots; move it "
                            "where runs cannot write",
                            policy_.machine().abbreviate(provider_.source)));
        for (const RootSpec& root : provider_.roots)
            attempt([&] { addRoot(root, scope); });
        for (const FactSpec& fact : provider_.facts)
            if (fact.kind == FactSpec::Kind::Literal)
                result_.facts.push_back({fact.key, fact.value, fact.exposed});
        for (const auto& [name, value] : provider_.environment)
            result_.environment[name] =
                expandPlaceholders(value, directory.value_or("/workspace"), provider_.roots);
        findPrograms();
        if (workspace)
            addValues(*workspace);
        return std::move(result_);
    }

private:
    /// The first cause stands.
    void demote(ProviderStatus status, std::string cause) {
        if (result_.status != ProviderStatus::Available)
            return;
        result_.status = status;
        result_.cause = std::move(cause);
    }

    void attempt(const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& error) {
            demote(ProviderStatus::Unavailable, error.what());
        }
    }

    void checkMarkers(const BoundedDirectory& workspace) {
        const auto select = [&](const std::vector<std::string>& markers, bool present) {
            std::vector<std::string> selected;
            for (const std::string& marker : markers)
                if ((workspace.kind(marker) != FileKind::Absent) == present)
                    selected.push_back(marker);
            return selected;
        };
        const ProjectMarkers& markers = provider_.markers;
        const std::vector<std::string> anyFound = select(markers.any, true);
        result_.markers = select(markers.all, true);
        result_.markers.insert(result_.markers.end(), anyFound.begin(), anyFound.end());
        if (const std::vector<std::string> missing = select(markers.all, false); !missing.empty())
            demote(ProviderStatus::Inactive, "the workspace has no " + joinText(missing, " or "));
        else if (!markers.any.empty() && anyFound.empty())
            demote(ProviderStatus::Inactive, "the workspace has no " + joinText(markers.any, " or "));
        else if (!markers.refuseIfAll.empty() && select(markers.refuseIfAll, false).empty())
            demote(ProviderStatus::Conflict, joinText(markers.refuseIfAll, " and ") +
                                                 " conflict: remove the one that the project does not use");
        else if (const std::vector<std::string> barred = select(markers.none, true); !barred.empty())
            demote(ProviderStatus::Inactive, "the workspace has " + joinText(barred, " and "));
    }

    void addRoot(const RootSpec& spec, DiscoveryScope scope) {
        const ChosenRoot chosen = chooseRoot(policy_, provider_, spec);
        result_.roots.push_back(chosen.root);
        const BoundedDirectory directory(*chosen.policy, chosen.root.path, "its root");
        for (const FactSpec& fact : provider_.facts) {
            if (fact.root != spec.name || scope == DiscoveryScope::Tools)
                continue;
            try {
                result_.facts.push_back({fact.key, readFactFile(fact, directory), fact.exposed});
            } catch (const Error& error) {
                result_.notes.push_back(fmt::format("no fact {}: {}", fact.key, error.what()));
            }
        }
    }

    /// Where a path of the run lies on the host.
    std::string onHost(const std::string& path) const {
        for (const ToolchainRoot& root : result_.roots)
            if (const std::string mountPoint = "/toolchain/" + root.mount; isWithin(path, mountPoint))
                return rebasePath(path, mountPoint, root.path);
        return path;
    }

    std::optional<std::string> findInRun(std::string_view searchPath, const std::string& program) const {
        for (const std::string_view entry : splitText(searchPath, ':'))
            if (std::string path = tidyPath(joinPath(entry, program));
                entry.starts_with('/') && isExecutableFile(onHost(path)))
                return path;
        return std::nullopt;
    }

    void findPrograms() {
        std::map<std::string, std::string> inRoots;
        std::vector<std::string> directories;
        for (const RootSpec& root : provider_.roots)
            for (const RootRequirement& requirement : root.requirements) {
                if (requirement.kind != RootRequirement::Kind::Executable)
                    continue;
                const std::string path = tidyPath(joinPath(root.mountPoint(), requirement.path));
                inRoots.emplace(baseName(path), path);
                if (std::ranges::count(directories, parentPath(path)) == 0)
                    directories.push_back(parentPath(path));
            }
        // A root's programs start each other by name, as Cargo starts rustc, so they lead the PATH.
        std::string searchPath = policy_.machine().searchPath();
        if (const auto own = result_.environment.find("PATH"); own != result_.environment.end())
            searchPath = own->second;
        else if (!directories.empty())
            result_.environment["PATH"] = searchPath = joinText(directories, ":") + ':' + searchPath;

        for (const std::string& program : provider_.programs) {
            const std::optional<std::string> byName = findInRun(searchPath, program);
            const std::optional<std::string> wanted = inRoots.contains(program) ? inRoots.at(program)
                                                      : byName                  ? byName
                                                               : findProgram(policy_.machine(), program);
            result_.programs[program] = wanted && wanted != byName ? *wanted : program;
            if (!wanted)
                demote(ProviderStatus::Unavailable, fmt::format("the program {} is not on PATH", program));
        }
    }

    void addValues(const BoundedDirectory& workspace) {
        for (const ValueSpec& source : provider_.values)
            result_.values.emplace(source.name, readValueSet(source, workspace));
        if (result_.status != ProviderStatus::Available)
            return;
        for (const auto& [name, set] : result_.values)
            result_.notes.insert(result_.notes.end(), set.notes.begin(), set.notes.end());
        std::vector<std::string> withheld;
        for (const Tool& tool : provider_.tools)
            if (const std::optional<std::string> refusal = result_.refusal(tool))
                withheld.push_back(fmt::format("{} is not offered: {}", tool.name, *refusal));
        if (withheld.size() == provider_.tools.size())
            demote(ProviderStatus::Unavailable, joinText(withheld, "; "));
        else
            result_.notes.insert(result_.notes.end(), withheld.begin(), withheld.end());
    }

    const Policy& policy_;
    const Provider& provider_;
    Discovered result_;
};

} // namespace

std::string_view nameOf(ProviderStatus status) {
    switch (status) {
    case ProviderStatus::Available:
        return "available";
    case ProviderStatus::Inactive:
        return "inactive";
    case ProviderStatus::Unavailable:
        return "unavailable";
    case ProviderStatus::Conflict:
        return "conflict";
    }
    return {};
}

std::string_view wordsFor(ProviderStatus status) {
    switch (status) {
    case ProviderStatus::Available:
        return "available";
    case ProviderStatus::Inactive:
        return "not used";
    case ProviderStatus::Unavailable:
        return "cannot run";
    case ProviderStatus::Conflict:
        return "conflict";
    }
    return {};
}

std::string Discovered::message() const {
    std::vector<std::string> parts = notes;
    if (!cause.empty())
        parts.insert(parts.begin(), cause);
    return joinText(parts, "; ");
}

const std::vector<std::string>& Discovered::valuesOf(const Parameter& parameter) const {
    static const std::vector<std::string> none;
    const auto set = values.find(parameter.values);
    return set != values.end() ? set->second.values : none;
}

std::optional<std::string> Discovered::refusal(const Tool& tool) const {
    if (status != ProviderStatus::Available)
        return fmt::format("provider {} is {}: {}", provider->name,
                           status == ProviderStatus::Conflict   ? "refused"
                           : status == ProviderStatus::Inactive ? wordsFor(status)
                                                                : nameOf(status),
                           message());
    for (const Parameter& parameter : tool.parameters)
        if (parameter.kind == Parameter::Kind::Enum && valuesOf(parameter).empty())
            return fmt::format("\"{}\" has no values", parameter.name);
    for (const CommandSpec& command : tool.commands)
        for (const Segment& segment : command.argv)
            if (segment.kind == Segment::Kind::Value && values.at(segment.subject).file.empty())
                return fmt::format("value source \"{}\" has no file", segment.subject);
    return std::nullopt;
}

std::vector<const Tool*> Discovered::offeredTools() const {
    std::vector<const Tool*> offered;
    for (const Tool& tool : provider->tools)
        if (!refusal(tool))
            offered.push_back(&tool);
    return offered;
}

Discovered discoverProvider(const Policy& policy, ProviderPtr provider, DiscoveryScope scope) {
    return ProviderDiscovery(policy, std::move(provider)).run(scope);
}

std::vector<Discovered> discoverProviders(const Policy& policy, const Catalog& catalog,
                                          DiscoveryScope scope) {
    std::vector<Discovered> all;
    for (const ProviderPtr& provider : catalog.providers())
        all.push_back(discoverProvider(policy, provider, scope));
    return all;
}

} // namespace grantscope
