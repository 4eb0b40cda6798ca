#include "tests/everyday/everyday_task.h"

#include "engine/base/paths.h"
#include "engine/toolchain/yaml_document.h"
#include "tests/support/test.h"

#include <map>
#include <set>

namespace grantscope::test {
namespace {

EverydayTask readEverydayTask(const YamlNode& node, const std::string& file) {
    EverydayTask task;
    const std::map<std::string, std::string*> texts{{"name", &task.name},     {"setup", &task.setup},
                                                    {"script", &task.script}, {"explains", &task.explains},
                                                    {"exits", &task.exits},   {"differs", &task.differs}};
    const std::map<std::string, std::vector<std::string>*> lists{
        {"needs", &task.needs}, {"ignore", &task.ignore}, {"leaves", &task.leaves}};
    for (const auto& [key, value] : node.members) {
        if (texts.contains(key->text))
            *texts.at(key->text) = value->text;
        else if (lists.contains(key->text))
            std::ranges::transform(value->items, std::back_inserter(*lists.at(key->text)), &YamlNode::text);
        else
            throw InputError(file, {{key->place.line + 1, 1, "unknown key " + key->text}});
    }
    if (task.name.empty() || task.script.empty())
        throw InputError(file, {{node.place.line + 1, 1, "a task needs a name and a script"}});
    if (task.explains.empty() && (task.exits != "0" || !task.leaves.empty()))
        throw InputError(file, {{node.place.line + 1, 1, "exits and leaves need explains"}});
    task.name.insert(0, file.substr(0, file.find('.')) + '/');
    return task;
}

} // namespace

std::vector<EverydayTask> readEverydayTasks() {
    const std::string folder = sourceFile("tests/everyday/tasks");
    std::vector<EverydayTask> tasks;
    for (const DirectoryEntry& entry : listDirectory(folder)) {
        const std::string text = readFile(joinPath(folder, entry.name), mebibyte);
        const YamlDocument document(text, entry.name);
        for (const YamlNode* node : document.root().items)
            tasks.push_back(readEverydayTask(*node, entry.name));
    }
    return tasks;
}

bool isOptionalEverydayTool(std::string_view need) {
    static const std::set<std::string_view> optional{
        "corepack", "fish", "gradle", "javac", "mvn", "uv", "/var/lib/extrausers"};
    return optional.contains(need);
}

} // namespace grantscope::test
