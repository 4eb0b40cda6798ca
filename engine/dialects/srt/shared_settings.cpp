#include "engine/dialects/srt/shared_settings.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/editing/elsewhere.h"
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

void limitToWhatWasOpen(Json& filesystem, const Elsewhere& elsewhere, std::string_view ownDirectory) {
    std::map<Reach, std::vector<std::string>> kept;
    for (const auto& [list, wanted] : {std::pair("allowRead", Reach::Read), {"allowWrite", Reach::Write}})
        for (const std::string entry : filesystem[list]) {
            const std::string path = expandTilde(elsewhere.machine(), entry, "/");
            const bool isOwn = path == elsewhere.startDirectory();
            std::vector<std::string>& entries =
                kept[std::min(wanted, isOwn ? elsewhere.ownReach() : elsewhere.reachAt(path))];
            if (const std::string spelt = isOwn ? std::string(ownDirectory) : entry;
                !spelt.empty() && std::ranges::count(entries, spelt) == 0)
                entries.push_back(spelt);
        }
    filesystem["allowRead"] = kept[Reach::Read];
    filesystem["allowWrite"] = kept[Reach::Write];
}

std::string runtimeSpellingOf(const Machine& machine, const std::string& path) {
    std::string spelling = withWildcardsFor(machine.abbreviate(path), "*[]\\\t\r\n");
    // A rule loses the spaces at its end.
    if (spelling.ends_with(' '))
        spelling.back() = '?';
    return spelling;
}

void denyInFilesystem(JsonEditor& editor, const JsonKeys& parent, const ForeignPolicy& policy,
                      const std::vector<std::string>& paths, std::vector<std::string>& notes) {
    const auto keysOf = [&parent](const char* table, const char* key) {
        JsonKeys keys = parent;
        keys.insert(keys.end(), {table, key});
        return keys;
    };
    Json denials{{"filesystem", {{"denyRead", Json::array()}}}};
    for (const std::string& path : paths)
        denials["filesystem"]["denyRead"].push_back(runtimeSpellingOf(policy.machine(), path));
    for (auto key = parent.rbegin(); key != parent.rend(); ++key)
        denials = Json{{*key, denials}};
    editor.merge(denials);

    const auto namesOne = [&](const JsonNode& item) {
        const JsonNode& path = item.member("path") != nullptr ? *item.member("path") : item;
        return path.type == JsonNode::Type::String && namesOneOf(policy, path.text, paths);
    };
    for (const char* list : {"allowRead", "allowWrite", "allow"})
        editor.removeItems(keysOf("filesystem", list),
                           [&](std::size_t /*index*/, const JsonNode& item) { return namesOne(item); });
    if (editor.removeItems(keysOf("credentials", "files"), [&](std::size_t /*index*/, const JsonNode& item) {
            const JsonNode* mode = item.member("mode");
            return mode != nullptr && mode->text == "mask" && namesOne(item) &&
                   (item.member("extract") != nullptr || item.member("decode") != nullptr);
        }) > 0)
        notes.emplace_back("A mask that hides only part of a file would beat its denial, so it is taken out. "
                           "Its value is then no longer put into requests.");
    const JsonKeys disabled = keysOf("filesystem", "disabled");
    if (parseJsonSettings(editor.text(), policy.userFile()).isTrue(joinText(disabled, "."))) {
        editor.removeKey(disabled);
        notes.emplace_back("filesystem.disabled lifts every denial, so it is taken out. Commands can then "
                           "write only where a list allows it.");
    }
}

} // namespace grantscope
