#include "engine/review/ceiling/ceiling.h"

#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view ceilingFolder = "ceilings/";
constexpr std::string_view ceilingSuffix = ".json";

Ceiling readyCeilingNamed(const std::string& name) {
    const Json data = Json::parse(resource(fmt::format("{}{}{}", ceilingFolder, name, ceilingSuffix)));
    return {name, {{parseLayer(dumpJson(data.at("restrict")), name)}}, data.value("denylist", false)};
}

} // namespace

const std::vector<ReadyCeiling>& readyCeilings() {
    static const std::vector<ReadyCeiling> all = [] {
        std::vector<ReadyCeiling> found;
        for (const Resource& file : allResources())
            if (std::string_view name = file.name; name.starts_with(ceilingFolder)) {
                name.remove_prefix(ceilingFolder.size());
                name.remove_suffix(ceilingSuffix.size());
                found.push_back(
                    {std::string(name), Json::parse(file.bytes).at("description").get<std::string>()});
            }
        std::ranges::sort(found, {}, &ReadyCeiling::name);
        return found;
    }();
    return all;
}

Ceiling loadCeiling(const Machine& machine, const std::string& nameOrFile) {
    std::vector<std::string> names;
    std::ranges::transform(readyCeilings(), std::back_inserter(names), &ReadyCeiling::name);
    if (std::ranges::count(names, nameOrFile) > 0)
        return readyCeilingNamed(nameOrFile);
    const std::string file = machine.locate(nameOrFile);
    if (nameOrFile.find_first_of("/.") == std::string::npos &&
        (nameOrFile.empty() || fileKind(file) == FileKind::Absent))
        throw Error(fmt::format(R"("{}" is neither a file nor one of the ready ceilings, {})", nameOrFile,
                                joinText(names, ", ")));
    std::vector<Restriction> restrictions =
        loadPolicyInputs(machine, {.restrictFiles = {file}, .policyFileAlone = true}).restrictions;
    std::erase_if(restrictions, [&file](const Restriction& each) { return each.layer.source != file; });
    return {file, std::move(restrictions)};
}

} // namespace grantscope
