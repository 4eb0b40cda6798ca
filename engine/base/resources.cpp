#include "engine/base/resources.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

namespace grantscope {

std::string_view resource(std::string_view name) {
    for (const Resource& entry : allResources())
        if (entry.name == name)
            return entry.bytes;
    throw Error("no built-in file is named " + std::string(name));
}

std::vector<Resource> resourcesIn(std::string_view folder) {
    std::vector<Resource> found;
    for (const Resource& entry : allResources())
        if (isWithin(entry.name, folder))
            found.push_back(entry);
    return found;
}

} // namespace grantscope
