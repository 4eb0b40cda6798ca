#include "engine/policy/files/kept_wall.h"

#include "engine/base/json.h"
#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/policy/files/layer.h"

namespace grantscope {

std::string keptWallFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "wall.json");
}

WallChoice keptWall(const Machine& machine) {
    const std::string file = keptWallFile(machine);
    if (fileKind(file) == FileKind::Absent)
        return WallChoice::Namespaces;
    const std::string text = readFile(file, policySizeLimit);
    JsonSource source(text, file);
    source.expectVersionOne();
    source.expectKeys(source.root(), {"version", "wall"});
    const std::optional<WallChoice> wall = wallNamed(source.stringAt(source.root(), "wall"));
    if (const JsonNode* node = source.root().member("wall"); !wall)
        source.report(node != nullptr ? *node : source.root(),
                      R"("wall" must be "namespaces" or "landlock")");
    source.throwProblems();
    return wall.value_or(WallChoice::Namespaces);
}

std::string formatKeptWall(WallChoice wall) {
    return dumpJson({{"version", 1}, {"wall", nameOf(wall)}}) + '\n';
}

} // namespace grantscope
