#include "engine/census/catalog.h"

#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/census/report.h"
#include "engine/policy/files/preset.h"
#include "engine/secrets/credentials.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

void expectStaysInside(JsonSource& source, const JsonNode& node, const std::string& path) {
    const std::vector<std::string_view> names = pathComponents(path);
    if (names.empty() || path.find_first_of("/~$") == 0 || std::ranges::count(names, "..") > 0 ||
        pathSpellingProblem(path))
        source.report(node, fmt::format("\"{}\" must be a relative path without ..", path));
}

template <typename Map>
Map readTextsByName(JsonSource& source, const JsonNode& object, std::string_view key) {
    Map texts;
    const JsonNode* node = object.member(key);
    if (node == nullptr || !source.expect(*node, JsonNode::Type::Object, key))
        return texts;
    for (const JsonNode& member : node->children) {
        if constexpr (std::is_same_v<Map, FixtureFiles>)
            expectStaysInside(source, member, member.key);
        else if (member.key.empty() || member.key == "HOME" || member.key.find('=') != std::string::npos)
            source.report(member, fmt::format("a census cannot set the variable \"{}\"", member.key));
        if (source.expect(member, JsonNode::Type::String, member.key))
            texts[member.key] = member.text;
    }
    return texts;
}

CensusFixture readCensusFixture(JsonSource& source, const JsonNode& node) {
    return {readTextsByName<FixtureFiles>(source, node, "home"),
            readTextsByName<FixtureFiles>(source, node, "project"),
            readTextsByName<Environment>(source, node, "environment")};
}

CensusTool readCensusTool(JsonSource& source, const JsonNode& node) {
    source.expectKeys(node, {"name", "argv", "program", "version_argv", "optional_part", "artifacts", "home",
                             "project", "environment", "workspace", "directory", "roots"});
    CensusTool tool{.name = source.stringAt(node, "name"),
                    .argv = source.stringsAt(node, "argv"),
                    .program = source.stringAt(node, "program"),
                    .versionArgv = source.stringsAt(node, "version_argv"),
                    .optionalPart = source.flagAt(node, "optional_part"),
                    .artifacts = source.stringsAt(node, "artifacts"),
                    .fixture = readCensusFixture(source, node),
                    .workspace = source.stringAt(node, "workspace"),
                    .directory = source.stringAt(node, "directory"),
                    .roots = readTextsByName<FixtureFiles>(source, node, "roots")};
    if (!tool.workspace.empty() &&
        (tool.workspace.find_first_of("/~$") != 0 || pathSpellingProblem(tool.workspace)))
        source.report(*node.member("workspace"), R"("workspace" must be absolute, or begin with ~/)");
    if (!tool.directory.empty())
        expectStaysInside(source, *node.member("directory"), tool.directory);
    if (tool.name.empty() || tool.name.find_first_of(",/ ") != std::string::npos)
        source.report(node, "a tool needs a \"name\" without commas, slashes or spaces");
    if (tool.argv.empty() || tool.argv.front().empty())
        source.report(node, "a tool needs an \"argv\" that begins with a program");
    else if (tool.program.empty())
        tool.program = tool.argv.front();
    for (const std::string& artifact : tool.artifacts)
        expectStaysInside(source, *node.member("artifacts"), artifact);
    return tool;
}

// The denylist does not say which of its paths are directories, so tools.json gives those their files.
void plantDummyCredentials(FixtureFiles& home) {
    for (const Credential& credential : credentialDenylist()) {
        if (!credential.path.starts_with("~/"))
            continue;
        const std::string name = credential.path.substr(2);
        const auto beneath = home.lower_bound(name + '/');
        if (beneath != home.end() && isWithin(beneath->first, name))
            continue;
        // Each must parse, or a tool that reads it would fail for that alone.
        home.emplace(name, name.ends_with(".json")  ? "{}\n"
                           : name.ends_with(".xml") ? "<settingsSecurity/>\n"
                                                    : "# a dummy, planted by the census\n");
    }
}

} // namespace

std::string censusToolsFile(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "census.json");
}

void CensusFixture::overlay(const CensusFixture& other) {
    const auto lay = [](auto& under, const auto& over) {
        for (const auto& [name, text] : over)
            under[name] = text;
    };
    lay(home, other.home);
    lay(project, other.project);
    lay(environment, other.environment);
}

void CensusCatalog::add(std::string_view text, const std::string& file) {
    JsonSource source(text, file);
    source.expectVersionOne();
    const JsonNode& root = source.root();
    source.expectKeys(root,
                      {"version", "inherit", "environment", "home", "project", "project_caches", "tools"});
    fixture.overlay(readCensusFixture(source, root));
    std::ranges::copy(source.stringsAt(root, "inherit"), std::back_inserter(inheritedVariables));
    for (const std::string& cache : source.stringsAt(root, "project_caches")) {
        expectStaysInside(source, *root.member("project_caches"), cache);
        projectCaches.push_back(cache);
    }

    const auto earlier = std::ssize(tools);
    std::set<std::string> names;
    for (const JsonNode& node : source.listAt(root, "tools")) {
        if (!source.expect(node, JsonNode::Type::Object, "a tool"))
            continue;
        CensusTool tool = readCensusTool(source, node);
        const auto known =
            std::ranges::find(tools.begin(), tools.begin() + earlier, tool.name, &CensusTool::name);
        if (!names.insert(tool.name).second)
            source.report(node, fmt::format("there is already a tool \"{}\"", tool.name));
        else if (known == tools.begin() + earlier)
            tools.push_back(std::move(tool));
        else if (tool.name == censusControl)
            source.report(node, "the control cannot be replaced");
        else
            *known = std::move(tool);
    }
    source.throwProblems();
}

CensusCatalog loadCensusCatalog(const Machine& machine, const std::optional<std::string>& file) {
    CensusCatalog catalog;
    const std::string builtIn = "census/tools.json";
    catalog.add(resource(builtIn), builtIn);
    const std::string own = file.value_or(censusToolsFile(machine));
    if (file || fileKind(own) != FileKind::Absent)
        catalog.add(readFile(own, catalogSizeLimit), own);
    plantDummyCredentials(catalog.fixture.home);
    return catalog;
}

} // namespace grantscope
