#include "engine/policy/files/kept_specifications.h"

#include "engine/base/paths.h"

#include <set>

namespace grantscope {

std::vector<std::string> keptSpecifications(const Machine& machine, const Layer& layer) {
    std::vector<std::string> files = layer.toolchainSpecs;
    for (std::string& file : files)
        file = machine.expand(file, parentPath(layer.source));
    return files;
}

std::vector<std::string> specificationsInUse(const PolicyInputs& inputs,
                                             const std::vector<std::string>& named) {
    std::vector<std::string> files;
    std::set<std::string> seen;
    const auto add = [&](const std::string& file) {
        if (seen.insert(realPath(file)).second)
            files.push_back(file);
    };
    for (const Layer& layer : inputs.layers)
        for (const std::string& file : keptSpecifications(inputs.machine, layer))
            add(file);
    for (const std::string& file : named)
        add(inputs.machine.locate(file));
    return files;
}

} // namespace grantscope
