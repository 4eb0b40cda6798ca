#include "engine/base/resolve.h"

#include "engine/base/paths.h"

namespace grantscope {

Resolution resolvePath(std::string_view absolutePath, const LinkReader& readLink) {
    constexpr std::size_t kernelLinkLimit = 40;
    std::vector<std::string> pending;
    const auto push = [&pending](std::string_view path) {
        const std::vector<std::string_view> names = pathComponents(path);
        pending.insert(pending.end(), names.rbegin(), names.rend());
    };

    Resolution result{.path = "/"};
    push(absolutePath);
    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        if (name == "..") {
            result.path = parentPath(result.path);
            continue;
        }
        std::string next = joinPath(result.path, name);
        const std::optional<std::string> target = readLink(next);
        if (!target) {
            result.path = std::move(next);
        } else if (result.links.size() == kernelLinkLimit) {
            result.path = std::move(next);
            result.loops = true;
            break;
        } else {
            result.links.push_back({std::move(next), *target, pending.empty()});
            if (target->starts_with('/'))
                result.path = "/";
            push(*target);
        }
    }
    return result;
}

std::string realPath(std::string_view absolutePath) {
    return resolvePath(absolutePath).path;
}

std::string withoutParentSteps(const std::string& absolutePath) {
    constexpr std::string_view step = "/../";
    const std::size_t last = (absolutePath + '/').rfind(step);
    if (last == std::string::npos)
        return absolutePath;
    const std::size_t end = last + step.size() - 1;
    const Resolution head = resolvePath(absolutePath.substr(0, end));
    return head.links.empty() ? tidyPath(head.path + absolutePath.substr(end)) : absolutePath;
}

} // namespace grantscope
