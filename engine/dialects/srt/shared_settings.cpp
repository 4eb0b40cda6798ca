#include "engine/dialects/srt/shared_settings.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/srt/path_lists.h"

#include <algorithm>

namespace grantscope {

RuntimeExport::RuntimeExport(const Policy& policy, std::vector<std::string> hidden, Export& exported)
    : regions(nameableRegions(policy, isLiteralPath, exported)),
      patterns(carriedPatterns(policy, [](std::string_view) { return true; })) {
    const std::string& home = policy.machine().realHome();
    if (!isLiteralPath(home))
        throw Error("this format cannot name the home directory, so it could deny nothing in it");
    if (policy.reachAt(home) == Reach::None)
        hidden.push_back(home);
    denyRead = hidden;
    dropAbsentHoles(regions, &Region::isProtected, exported);
    for (const Region& region : regions) {
        const bool inHidden =
            std::ranges::any_of(hidden, [&](const std::string& root) { return isWithin(region.path, root); });
        // srt binds what is readable over the write roots in it, unless a root has a denial of its own
        // to be brought back from.
        const bool buried = inHidden && region.reach == Reach::Write && region.outer == Reach::Read &&
                            fileKind(region.path) == FileKind::Directory;
        if (region.denied || buried || (region.reach == Reach::None && !isWithin(home, region.path)))
            denyRead.push_back(region.path);
        else if (region.outer == Reach::None && inHidden)
            allowRead.push_back(region.path);
        if (region.outer == Reach::Write)
            denyWrite.push_back(region.path);
        if (region.reach == Reach::Write)
            allowWrite.push_back(region.path);
    }
    denyRead.insert(denyRead.end(), patterns.begin(), patterns.end());
    exported.widened({}, "on Linux a denial is a mask: a denied file that the host creates or replaces "
                         "during a run is readable");
    noteWhatPathsCannotSay(policy, exported, patterns);
    noteHiddenLinks(policy, exported);
}

Json RuntimeExport::filesystem(const std::function<std::string(const std::string&)>& spell) const {
    const auto spelt = [&spell](std::vector<std::string> paths) {
        std::ranges::transform(paths, paths.begin(), spell);
        return paths;
    };
    return {{"allowRead", spelt(allowRead)},
            {"denyRead", spelt(denyRead)},
            {"allowWrite", spelt(allowWrite)},
            {"denyWrite", spelt(denyWrite)}};
}

std::string mergeJsonExport(std::string settings, const std::string& file, const std::string& exported) {
    JsonEditor editor(std::move(settings), file);
    editor.merge(Json::parse(exported));
    return editor.text();
}

void denyInFilesystem(JsonEditor& editor, const JsonKeys& filesystem, const ForeignPolicy& policy,
                      const std::vector<std::string>& paths) {
    Json denials{{"denyRead", Json::array()}};
    for (const std::string& path : paths)
        denials["denyRead"].push_back(policy.machine().abbreviate(path));
    for (auto key = filesystem.rbegin(); key != filesystem.rend(); ++key)
        denials = Json{{*key, denials}};
    editor.merge(denials);
    for (const char* list : {"allowRead", "allowWrite"}) {
        JsonKeys keys = filesystem;
        keys.emplace_back(list);
        editor.removeItems(keys, [&](std::size_t /*index*/, const JsonNode& item) {
            return item.type == JsonNode::Type::String && namesOneOf(policy, item.text, paths);
        });
    }
}

} // namespace grantscope
