#include "engine/policy/rules/project_denials.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/rules/project_location.h"

#include <algorithm>

namespace grantscope {
namespace {

class ProjectDenials {
public:
    explicit ProjectDenials(const PolicyInputs& inputs)
        : machine_(inputs.machine), workspace_(inputs.workspace),
          repository_(findRepository(machine_, workspace_)), given_{workspace_} {
        if (repository_)
            given_.insert(given_.end(), {repository_->root, repository_->commonDirectory});
        for (const Layer& layer : inputs.layers)
            for (const LayerEntry& entry : layer.entries)
                if (entry.list != RootList::Deny)
                    given_.push_back(realPath(machine_.expand(entry.path, workspace_)));
    }

    Layer read(const std::string& file, const std::string& slug) const {
        Layer layer;
        try {
            layer = readLayer(file);
        } catch (const Error&) {
            // One broken file need not stop the work on every other project.
            if (const std::optional<std::string> project = locate(slug); project && isInReach(*project))
                throw;
        }
        std::erase_if(layer.entries, [](const LayerEntry& entry) { return entry.list != RootList::Deny; });
        return {.source = file,
                .entries = layer.entries.empty() ? layer.entries : thatHold(layer.entries, slug)};
    }

private:
    std::optional<std::string> locate(const std::string& slug) const {
        std::vector<std::string> near = given_;
        near.insert(near.end(), {machine_.realHome(), "/"});
        return locateProject(slug, near);
    }

    bool isInReach(const std::string& project) const {
        return std::ranges::any_of(given_, [&project](const std::string& root) {
            return isWithin(root, project) || isWithin(project, root);
        });
    }

    // A linked worktree is another copy of the project whose Git directory it uses.
    bool isWorktreeOf(const std::string& project) const {
        return repository_ && repository_->root != project &&
               parentPath(repository_->commonDirectory) == project;
    }

    std::vector<LayerEntry> thatHold(const std::vector<LayerEntry>& denials, const std::string& slug) const {
        std::optional<std::string> project;
        for (const LayerEntry& denial : denials)
            if (!project && !fromWorkspace(denial.path))
                project = projectAbove(slug, machine_.expand(denial.path, "/"));
        if (!project)
            project = locate(slug);
        const auto isRelative = [](const LayerEntry& denial) {
            return fromWorkspace(denial.path).has_value();
        };
        if (!project && std::ranges::any_of(denials, isRelative))
            project = searchForProject(slug, given_);
        if (!project)
            return {};
        const bool inside = isWithin(workspace_, *project) || isWorktreeOf(*project);
        std::vector<LayerEntry> held;
        for (const LayerEntry& denial : denials) {
            const std::string path =
                machine_.expand(fromWorkspace(denial.path).value_or(denial.path), *project);
            const std::string inRealProject = joinPath(realPath(parentPath(path)), baseName(path));
            const bool own = isWithin(path, *project) || isWithin(inRealProject, *project);
            if (inside || own)
                held.push_back({RootList::Deny, path, denial.note});
            if (isWorktreeOf(*project) && isWithin(path, *project))
                held.push_back({RootList::Deny, rebasePath(path, *project, repository_->root), denial.note});
        }
        return held;
    }

    const Machine& machine_;
    std::string workspace_;
    std::optional<Repository> repository_;
    std::vector<std::string> given_; ///< the roots through which the run may get another project's files
};

} // namespace

std::vector<Layer> denialsOfOtherProjects(const PolicyInputs& inputs) {
    constexpr std::string_view suffix = ".json";
    const std::string own = projectPolicyFile(inputs.machine, inputs.workspace);
    std::optional<ProjectDenials> projects;
    std::vector<Layer> layers;
    for (const DirectoryEntry& entry : listDirectory(parentPath(own))) {
        if (!entry.name.ends_with(suffix) || entry.name == baseName(own))
            continue;
        if (!projects)
            projects.emplace(inputs);
        Layer layer = projects->read(joinPath(parentPath(own), entry.name),
                                     entry.name.substr(0, entry.name.size() - suffix.size()));
        if (!layer.entries.empty())
            layers.push_back(std::move(layer));
    }
    return layers;
}

} // namespace grantscope
