#include "engine/toolchain/taskfile.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/toolchain/yaml_document.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>

namespace grantscope {
namespace {

constexpr std::size_t includeDepthLimit = 32;
constexpr std::size_t includeCountLimit = 1024;
constexpr std::size_t taskTextLimit = 16 * mebibyte; ///< files read and names made, in all

// In the order in which Task tries them in a directory.
constexpr std::array taskfileNames{"Taskfile.yml",       "taskfile.yml",      "Taskfile.yaml",
                                   "taskfile.yaml",      "Taskfile.dist.yml", "taskfile.dist.yml",
                                   "Taskfile.dist.yaml", "taskfile.dist.yaml"};

std::string undecidable(std::string_view file, std::string_view what, std::string_view name,
                        std::string_view why) {
    return fmt::format("{}: {} \"{}\" {}, which cannot be decided statically, so nothing is offered from it",
                       file, what, name, why);
}

// Task's YAML library also takes YAML 1.1's words where it wants a boolean. Nothing means a template.
std::optional<bool> taskfileFlag(const YamlNode& map, std::string_view key) {
    static const std::set<std::string> yes{"y", "Y", "yes", "Yes", "YES", "on", "On", "ON"};
    static const std::set<std::string> no{"n", "N", "no", "No", "NO", "off", "Off", "OFF"};
    const YamlNode* node = map.find(key);
    if (node == nullptr || node->type == YamlNode::Type::Null || no.contains(node->text))
        return false;
    return yes.contains(node->text) ? true : node->boolean();
}

void readInclude(const YamlNode::Member& member, const std::string& file, Taskfile& result) {
    const YamlNode& node = *member.value;
    const YamlNode* target = node.type == YamlNode::Type::Map ? node.find("taskfile") : &node;
    TaskfileInclude include{.name = member.key->text, .path = target != nullptr ? target->text : ""};
    const std::optional<bool> internal = taskfileFlag(node, "internal");
    const std::optional<bool> optional = taskfileFlag(node, "optional");
    const std::optional<bool> flatten = taskfileFlag(node, "flatten");
    const auto holds = [&include](std::string_view part) {
        return include.path.find(part) != std::string::npos;
    };
    const auto skip = [&](std::string_view why) {
        if (!internal.value_or(false)) // it would offer nothing anyway
            result.notes.push_back(undecidable(file, "include", include.name, why));
    };
    if (holds("://") || include.path.starts_with("git@")) {
        skip("is remote");
    } else if (holds("{{") || holds("$") || include.path.starts_with('~') || !internal || !optional ||
               !flatten) {
        skip("is templated");
    } else {
        include.optional = *optional;
        include.flatten = *flatten;
        include.internal = *internal;
        if (const YamlNode* excludes = node.find("excludes"))
            for (const YamlNode* excluded : excludes->items)
                include.excludes.insert(excluded->text);
        result.includes.push_back(std::move(include));
    }
}

class TaskLister {
public:
    explicit TaskLister(const BoundedDirectory& workspace) : workspace_(workspace) {}

    TaskList list(const std::string& file) {
        std::set<std::string> tasks;
        for (const auto& [name, internal] : tasksOf(file))
            if (!internal)
                tasks.insert(name);
        return {std::move(tasks), {notes_.begin(), notes_.end()}};
    }

private:
    /// Whether each is internal. Those are never listed, but their names can clash.
    using Tasks = std::map<std::string, bool>;

    void charge(std::size_t bytes) {
        if ((spent_ += bytes) > taskTextLimit)
            throw Error(
                fmt::format("the Taskfiles expand past the limit of {} MiB", taskTextLimit / mebibyte));
    }

    Tasks tasksOf(const std::string& file) {
        const std::string real = workspace_.locate(file);
        if (std::ranges::find(chain_, real) != chain_.end())
            throw Error(fmt::format("{} is in an include cycle, which cannot be decided statically", file));
        if (chain_.size() == includeDepthLimit || ++visits_ > includeCountLimit)
            throw Error(fmt::format("{}: includes go past the limit of {} levels or {} files", file,
                                    includeDepthLimit, includeCountLimit));
        const std::string text = workspace_.read(file, YamlDocument::sizeLimit);
        charge(text.size());
        const Taskfile taskfile = parseTaskfile(text, file);
        notes_.insert(taskfile.notes.begin(), taskfile.notes.end());

        expectTaskToLoad(taskfile, file);
        chain_.push_back(real);
        Tasks tasks;
        for (const std::string& task : taskfile.tasks)
            tasks.emplace(task, false);
        for (const std::string& task : taskfile.internalTasks)
            tasks.emplace(task, true);
        for (const TaskfileInclude& include : taskfile.includes)
            if (const std::optional<std::string> included = findIncluded(file, include))
                for (const auto& [task, internal] : tasksOf(*included))
                    if (!include.leavesOut(task))
                        addIncluded(tasks, task, internal, include, file);
        chain_.pop_back();
        return tasks;
    }

    void expectTaskToLoad(const Taskfile& taskfile, const std::string& file) {
        if (chain_.empty())
            version_ = taskfile.version;
        if (taskfile.version != "3" && !taskfile.version.starts_with("3."))
            throw Error(file + ": Task needs the line version: '3'");
        if (taskfile.version != version_)
            throw Error(fmt::format("{}: Task needs its version to be that of the main Taskfile, {}", file,
                                    version_));
        if (taskfile.hasDotenv && !chain_.empty())
            throw Error(file + R"(: Task takes "dotenv" only in the main Taskfile)");
    }

    void addIncluded(Tasks& tasks, const std::string& task, bool internal, const TaskfileInclude& include,
                     const std::string& file) {
        const std::string name = include.flatten         ? task
                                 : task.starts_with(':') ? task.substr(1)
                                                         : include.name + ':' + task;
        charge(name.size());
        if (!tasks.emplace(name, internal || include.internal).second)
            throw Error(fmt::format(R"({}: include "{}" defines the task "{}" a second time)", file,
                                    include.name, name));
    }

    std::optional<std::string> findIncluded(const std::string& file, const TaskfileInclude& include) {
        const std::string& root = workspace_.path();
        std::string path = normalPath(joinPath(parentPath(joinPath(root, file)), include.path));
        const auto inside = [&] { return isWithin(path, root) && workspace_.tryLocate(path); };
        if (inside() && workspace_.kind(path) == FileKind::Directory) {
            const auto name = std::ranges::find_if(taskfileNames, [&path](const char* each) {
                return fileKind(joinPath(path, each)) != FileKind::Absent;
            });
            path = joinPath(path, name != taskfileNames.end() ? *name : taskfileNames.front());
        }
        if (!inside()) {
            if (!include.internal)
                notes_.insert(undecidable(file, "include", include.name, "escapes the workspace"));
            return std::nullopt;
        }
        if (workspace_.kind(path) != FileKind::Absent)
            return path.substr(root.size() + 1);
        if (!include.optional)
            throw Error(fmt::format(R"({}: include "{}" names "{}", where there is no Taskfile)", file,
                                    include.name, include.path));
        return std::nullopt;
    }

    const BoundedDirectory& workspace_;
    std::vector<std::string> chain_;
    std::string version_;
    std::set<std::string> notes_;
    std::size_t visits_ = 0;
    std::size_t spent_ = 0;
};

} // namespace

bool TaskfileInclude::leavesOut(const std::string& task) const {
    for (std::size_t colon = task.find(':'); colon != std::string::npos; colon = task.find(':', colon + 1))
        if (excludes.contains(task.substr(0, colon).append(":*")))
            return true;
    return excludes.contains(task);
}

Taskfile parseTaskfile(std::string_view text, const std::string& file) {
    const YamlDocument document(text, file, YamlDocument::Others::Ignore);
    const auto membersOf = [&](const YamlNode* node, std::string_view what) {
        if (node != nullptr && node->type != YamlNode::Type::Map && node->type != YamlNode::Type::Null)
            throw InputError(file,
                             {document.problemAt(node->place, fmt::format("{} must be a mapping", what))});
        return node != nullptr ? node->members : std::vector<YamlNode::Member>();
    };
    membersOf(&document.root(), "a Taskfile");
    Taskfile result;
    if (const YamlNode* version = document.root().findOptional("version")) {
        result.version = version->text.substr(version->text.starts_with('v') ? 1 : 0);
        while (result.version.ends_with(".0"))
            result.version.resize(result.version.size() - 2);
    }
    const YamlNode* dotenv = document.root().find("dotenv");
    result.hasDotenv = dotenv != nullptr && !dotenv->items.empty();
    for (const YamlNode::Member& task : membersOf(document.root().find("tasks"), "\"tasks\"")) {
        const std::optional<bool> internal = taskfileFlag(*task.value, "internal");
        if (!internal)
            result.notes.push_back(undecidable(file, "task", task.key->text, "has a templated \"internal\""));
        else
            (*internal ? result.internalTasks : result.tasks).push_back(task.key->text);
    }
    for (const YamlNode::Member& include : membersOf(document.root().find("includes"), "\"includes\""))
        readInclude(include, file, result);
    return result;
}

TaskList listTasks(const BoundedDirectory& workspace, const std::string& file) {
    return TaskLister(workspace).list(file);
}

} // namespace grantscope
