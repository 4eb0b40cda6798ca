#include "engine/base/resources.h"

#include "engine/base/error.h"

namespace grantscope {

std::string_view resource(std::string_view name) {
    for (const Resource& entry : allResources())
        if (entry.name == name)
            return entry.bytes;
    throw Error("no built-in file is named " + std::string(name));
}

} // namespace grantscope
