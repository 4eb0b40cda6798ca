#include "engine/census/path_use.h"

#include "engine/base/paths.h"
#include "engine/sandbox/events/operation.h"

#include <algorithm>
#include <set>

namespace grantscope {

PathUse useOf(std::string_view operation) {
    using enum Operation;
    for (const Operation reading : {Read, List, Execute})
        if (operation == nameOf(reading))
            return PathUse::Read;
    for (const Operation writing : {Write, Create, Remove, Rename, Connect})
        if (operation == nameOf(writing))
            return PathUse::Write;
    return PathUse::LookUp;
}

PathUse combinedUse(PathUse one, PathUse other) {
    const auto [less, more] = std::minmax(one, other);
    return less == PathUse::Read && more == PathUse::Write ? PathUse::ReadAndWrite : more;
}

PathUse useOf(const CensusRecord& record, std::string_view path) {
    if (const std::optional<CensusBehaviour>& behaviour = record.behaviour)
        return combinedUse(
            findCensusPath(behaviour->readBy, path) != nullptr ? PathUse::Read : PathUse::LookUp,
            findCensusPath(behaviour->writtenBy, path) != nullptr ? PathUse::Write : PathUse::LookUp);
    PathUse use = PathUse::Unknown;
    // A cache path stands for all beneath it, while operations name whole paths.
    const bool standsForMore = path.starts_with("$HOME/.cache/");
    for (auto entry = std::ranges::lower_bound(record.operations, path, {}, &CensusPath::path);
         entry != record.operations.end() &&
         (standsForMore ? entry->path.starts_with(path) : entry->path == path);
         ++entry)
        if (isWithin(entry->path, path))
            for (const std::string& operation : entry->words)
                use = combinedUse(use, useOf(operation));
    return use;
}

std::vector<std::string> usersOf(const CensusRecord& record, std::string_view path) {
    std::set<std::string> users;
    if (const std::optional<CensusBehaviour>& behaviour = record.behaviour)
        for (const std::vector<CensusPath>* list :
             {&behaviour->readBy, &behaviour->writtenBy, &behaviour->lookedUpBy})
            if (const CensusPath* entry = findCensusPath(*list, path))
                users.insert(entry->words.begin(), entry->words.end());
    return {users.begin(), users.end()};
}

std::string_view nameOf(PathUse use) {
    switch (use) {
    case PathUse::Unknown:
        return "";
    case PathUse::LookUp:
        return "lookup";
    case PathUse::Read:
        return "read";
    case PathUse::Write:
        return "write";
    case PathUse::ReadAndWrite:
        return "read-write";
    }
    return {};
}

std::string_view verbFor(PathUse use) {
    switch (use) {
    case PathUse::Unknown:
        return "tries";
    case PathUse::LookUp:
        return "looks for";
    case PathUse::Read:
        return "reads";
    case PathUse::Write:
        return "writes";
    case PathUse::ReadAndWrite:
        return "reads and writes";
    }
    return {};
}

} // namespace grantscope
