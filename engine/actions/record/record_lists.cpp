#include "engine/actions/record/record_lists.h"

#include "engine/base/json.h"
#include "engine/base/resources.h"

#include <algorithm>
#include <fnmatch.h>

namespace grantscope {
namespace {

struct RecordLists {
    struct Rebuildable {
        std::string name; ///< a pattern
        std::string holds;
        std::string beside;
    };
    struct Steering {
        std::string pattern; ///< for the name, or for the whole path if it has a slash
        std::string why;
    };

    RecordLists() {
        const Json lists = Json::parse(resource("policy/record.json"));
        for (const Json& each : lists.at("rebuildable"))
            rebuildable.push_back({each.at("name"), each.value("holds", ""), each.value("beside", "")});
        for (const auto& [why, patterns] : lists.at("steering").items())
            for (const std::string pattern : patterns)
                steering.push_back({pattern.find('/') == std::string::npos ? pattern : "*/" + pattern, why});
    }

    std::vector<Rebuildable> rebuildable;
    std::vector<Steering> steering;
};

const RecordLists& recordLists() {
    static const RecordLists lists;
    return lists;
}

} // namespace

bool isRebuildable(const TreeEntry& directory) {
    return std::ranges::any_of(recordLists().rebuildable, [&directory](const RecordLists::Rebuildable& kind) {
        if (::fnmatch(kind.name.c_str(), directory.name.c_str(), 0) != 0)
            return false;
        if (!kind.beside.empty())
            return std::ranges::binary_search(directory.siblings, kind.beside, {}, &DirectoryEntry::name);
        if (kind.holds.empty())
            return true;
        const FileKind sign = fileKind(joinPath(directory.path(), kind.holds));
        return sign == FileKind::Regular || sign == FileKind::Directory;
    });
}

std::string_view whatFileSteers(std::string_view path) {
    const std::string whole(path);
    const std::string name = baseName(path);
    for (const RecordLists::Steering& each : recordLists().steering)
        if (::fnmatch(each.pattern.c_str(), (each.pattern.starts_with("*/") ? whole : name).c_str(), 0) == 0)
            return each.why;
    return {};
}

} // namespace grantscope
