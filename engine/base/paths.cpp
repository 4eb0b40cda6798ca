#include "engine/base/paths.h"

#include <algorithm>

namespace grantscope {

std::vector<std::string_view> pathComponents(std::string_view path) {
    std::vector<std::string_view> components;
    for (std::size_t start = 0; start < path.size();) {
        const std::size_t end = std::min(path.find('/', start), path.size());
        const std::string_view name = path.substr(start, end - start);
        if (!name.empty() && name != ".")
            components.push_back(name);
        start = end + 1;
    }
    return components;
}

std::string tidyPath(std::string_view absolutePath) {
    std::string path;
    for (const std::string_view name : pathComponents(absolutePath))
        path.append("/").append(name);
    return path.empty() ? "/" : path;
}

std::string normalPath(std::string_view absolutePath) {
    std::string path;
    for (const std::string_view name : pathComponents(absolutePath)) {
        if (name != "..")
            path.append("/").append(name);
        else if (!path.empty())
            path.erase(path.rfind('/'));
    }
    return path.empty() ? "/" : path;
}

std::string joinPath(std::string_view directory, std::string_view name) {
    if (name.starts_with('/'))
        return std::string(name);
    std::string path(directory);
    if (!name.empty() && !path.ends_with('/'))
        path += '/';
    return path.append(name);
}

std::string parentPath(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string_view::npos)
        return ".";
    return std::string(path.substr(0, std::max<std::size_t>(slash, 1)));
}

std::string baseName(std::string_view path) {
    return std::string(path.substr(path.rfind('/') + 1));
}

bool isWithin(std::string_view path, std::string_view root) {
    return path.starts_with(root) && (path.size() == root.size() || root == "/" || path[root.size()] == '/');
}

bool comesBeforeInTree(std::string_view path, std::string_view other) {
    const auto weight = [](char c) { return c == '/' ? -1 : static_cast<unsigned char>(c); };
    return std::ranges::lexicographical_compare(path, other, {}, weight, weight);
}

std::string rebasePath(std::string_view path, std::string_view from, std::string_view to) {
    std::string_view rest = path.substr(from.size());
    if (rest.starts_with('/'))
        rest.remove_prefix(1);
    return joinPath(to, rest);
}

} // namespace grantscope
