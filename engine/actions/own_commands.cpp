#include "engine/actions/own_commands.h"

#include "engine/actions/file_edit.h"
#include "engine/base/json.h"
#include "engine/base/json_edit.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

bool catalogHas(const CensusCatalog& catalog, const std::string& name) {
    return std::ranges::count(catalog.tools, name, &CensusTool::name) > 0;
}

std::string formatOwnCommand(const CensusTool& tool) {
    Json json{{"name", tool.name}, {"argv", tool.argv}, {"workspace", tool.workspace}};
    if (!tool.directory.empty())
        json["directory"] = tool.directory;
    if (!tool.fixture.environment.empty())
        json["environment"] = tool.fixture.environment;
    if (!tool.roots.empty())
        json["roots"] = tool.roots;
    return dumpJson(json, -1);
}

void editOwnCommands(const Machine& machine, const std::function<void(JsonEditor&)>& edit) {
    const std::string file = censusToolsFile(machine);
    const auto parse = [&file](const std::string& text) { CensusCatalog().add(text, file); };
    const auto apply = [&](const FileText& present) {
        JsonEditor editor(present.value_or("{\n  \"tools\": []\n}\n"), file);
        parse(editor.text()); // a damaged file is the operator's to mend
        edit(editor);
        return editor.text();
    };
    editFile(machine, OperatorFile::inOwnHome(machine, file), {apply, parse, catalogSizeLimit});
}

} // namespace

std::string suggestCensusName(const CensusCatalog& catalog, std::string_view workspace,
                              std::string_view commandLine) {
    static const RE2 word("([A-Za-z0-9][A-Za-z0-9_.]*)", RE2::Latin1);
    constexpr std::size_t mostWords = 3;
    constexpr std::size_t longest = 40;
    const std::string source = fmt::format("{} {}", baseName(workspace), commandLine);
    std::vector<std::string> words;
    re2::StringPiece rest(source);
    for (std::string found; words.size() < mostWords && RE2::FindAndConsume(&rest, word, &found);)
        words.push_back(found);
    const std::string stem = words.empty() ? "command" : joinText(words, "-").substr(0, longest);
    std::string name = stem;
    for (int number = 2; catalogHas(catalog, name); ++number)
        name = fmt::format("{}-{}", stem, number);
    return name;
}

void addCensusCommand(const Machine& machine, const CensusTool& tool) {
    static const RE2 allowed("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");
    if (!RE2::FullMatch(tool.name, allowed))
        throw Error(fmt::format(
            R"(a command's name has 1 to 64 letters, digits, "_", "-" or ".", unlike "{}")", tool.name));
    editOwnCommands(machine, [&](JsonEditor& editor) {
        if (catalogHas(loadCensusCatalog(machine), tool.name))
            throw Error(fmt::format("the census already has \"{}\"; choose another name", tool.name));
        editor.append({"tools"}, {formatOwnCommand(tool)});
    });
}

void removeCensusCommand(const Machine& machine, const std::string& name) {
    editOwnCommands(machine, [&](JsonEditor& editor) {
        const auto isIt = [&name](std::size_t /*index*/, const JsonNode& tool) {
            return tool.member("name")->text == name;
        };
        if (editor.removeItems({"tools"}, isIt) == 0)
            throw Error(
                fmt::format("{} has no command \"{}\"", machine.abbreviate(censusToolsFile(machine)), name));
    });
}

} // namespace grantscope
