#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/toolchain/fact_pattern.h"
#include "engine/toolchain/kind_words.h"
#include "engine/toolchain/tool_reader.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <sha2.h>

namespace grantscope {
namespace {

constexpr std::int64_t patternMemoryLimit = 64 * 1024;

std::string sha256Of(std::string_view bytes) {
    std::array<char, SHA256_DIGEST_STRING_LENGTH> digest{};
    return SHA256Data(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), digest.data());
}

class ProviderReader {
public:
    explicit ProviderReader(FieldReader& fields) : fields_(fields) {}

    Provider read(const YamlNode& node) {
        provider_.line = node.place.line + 1;
        provider_.name = fields_.name(node.find("name"), "the provider name");
        claim(NameClaim::Kind::Provider, provider_.name, node.find("name"));
        provider_.description = fields_.line(node.find("description"), "a description", specDescriptionLimit);
        if (const YamlNode* project = node.findOptional("project"); fields_.expect(project, Section::Project))
            provider_.markers = {markers(*project, "all"), markers(*project, "any"),
                                 markers(*project, "none"), markers(*project, "refuse-if-all")};
        for (const YamlNode* root : fields_.list(node.findOptional("roots"), "\"roots\""))
            if (fields_.expect(root, Section::Root))
                readRoot(*root);
        if (const YamlNode* sandbox = node.findOptional("sandbox"); fields_.expect(sandbox, Section::Sandbox))
            readSandbox(*sandbox);
        for (const YamlNode* fact : fields_.list(node.findOptional("facts"), "\"facts\""))
            if (fields_.expect(fact, Section::Fact))
                readFact(*fact);
        for (const YamlNode* value : fields_.list(node.findOptional("values"), "\"values\""))
            if (fields_.expect(value, Section::Value))
                readValue(*value);
        for (const YamlNode* tool : fields_.nonEmptyList(node.find("tools"), "\"tools\""))
            if (fields_.expect(tool, Section::Tool))
                provider_.tools.push_back(readTool(fields_, *tool, provider_));
        return std::move(provider_);
    }

private:
    void claim(NameClaim::Kind kind, const std::string& name, const YamlNode* node) {
        fields_.claim(kind, name, provider_.name, node);
    }

    std::vector<std::string> paths(const FieldReader::Nodes& nodes, std::string_view what) {
        std::vector<std::string> result;
        result.reserve(nodes.size());
        for (const YamlNode* node : nodes)
            result.push_back(fields_.path(node, what));
        return result;
    }

    std::vector<std::string> markers(const YamlNode& project, std::string_view key) {
        return paths(fields_.list(project.findOptional(key), fmt::format("\"{}\"", key)), "the marker");
    }

    void readRoot(const YamlNode& node) {
        RootSpec root{.name = fields_.name(node.find("name"), "the root name"),
                      .mount = mount(node.find("mount"))};
        fields_.expectNew(node.find("name"), "root", namesIn(provider_.roots));
        for (const YamlNode* candidate : fields_.nonEmptyList(node.find("candidates"), "\"candidates\""))
            if (fields_.expect(candidate, Section::Candidate))
                root.candidates.push_back(readCandidate(*candidate));
        for (const YamlNode* requirement : fields_.list(node.findOptional("require"), "\"require\""))
            if (fields_.expect(requirement, Section::Requirement))
                root.requirements.push_back(
                    {kindNamed(requirementKinds, fields_.choice(*requirement, Section::Requirement, "kind"))
                         .value_or(RootRequirement::Kind::File),
                     fields_.path(requirement->find("path"), "the required path")});
        provider_.roots.push_back(std::move(root));
    }

    std::string mount(const YamlNode* node) {
        const std::string written = fields_.path(node, "the mount");
        std::string tidy = tidyPath('/' + written).substr(1);
        if (const std::optional<std::string> problem = singleLineProblem(tidy, specScalarLimit);
            problem && !written.empty())
            fields_.report(*node, "the mount " + *problem);
        else if (isWithin(tidy, "driver"))
            fields_.report(*node, "the mount \"driver\" is reserved");
        else
            claim(NameClaim::Kind::Mount, tidy, node);
        return tidy;
    }

    RootCandidate readCandidate(const YamlNode& node) {
        const std::optional<RootCandidate::Kind> named =
            kindNamed(candidateKinds, fields_.choice(node, Section::Candidate, "kind"));
        if (!named)
            return {};
        const RootCandidate::Kind kind = *named;
        if (kind == RootCandidate::Kind::EnvDir)
            return {kind, variableToRead(node.find("var"))};
        if (kind == RootCandidate::Kind::HomeDir)
            return {kind, fields_.path(node.find("path"), "the path in home")};
        return {kind, fields_.program(node.find("program")),
                fields_.count(node.findOptional("ancestors"), "\"ancestors\"").value_or(0)};
    }

    // Unlike the names in "env", this one is only read, and only as a directory.
    std::string variableToRead(const YamlNode* node) {
        std::string name = fields_.line(node, "an environment name", specNameLimit);
        if (name.find_first_of("=$ ") != std::string::npos)
            fields_.report(*node, R"("var" is the bare name of a variable, such as GOROOT)");
        return name;
    }

    void readSandbox(const YamlNode& node) {
        for (const YamlNode* program : fields_.list(node.findOptional("programs"), "\"programs\"")) {
            fields_.expectNew(program, "program", provider_.programs);
            provider_.programs.push_back(fields_.program(program));
        }
        for (const YamlNode::Member& member : fields_.members(node.findOptional("env"), "\"env\"")) {
            // The one way to keep Go offline has a forbidden word in its name, but can carry no credential.
            const bool goOffline = member.key->text == "GOPROXY" && member.value->text == "off";
            std::string& value =
                provider_.environment[goOffline ? member.key->text : fields_.variable(member.key)];
            if (!member.value->isBlank())
                value = fields_.text(member.value, "an environment value").value_or("");
            try {
                expandPlaceholders(value, {}, provider_.roots);
            } catch (const Error& error) {
                fields_.report(*member.value, error.what());
            }
        }
    }

    void readFact(const YamlNode& node) {
        fields_.expectNew(node.find("key"), "fact key", factKeys_);
        FactSpec& fact = provider_.facts.emplace_back();
        fact.key = fields_.name(node.find("key"), "the fact key");
        factKeys_.push_back(fact.key);
        fact.exposed = fields_.flag(node.findOptional("expose-to-model"), "\"expose-to-model\"");
        const YamlNode* source = node.find("source");
        if (!fields_.expect(source, Section::FactSource))
            return;
        fact.kind = kindNamed(factKinds, fields_.choice(*source, Section::FactSource, "kind"))
                        .value_or(FactSpec::Kind::Literal);
        fact.value = fields_.line(source->find("value"), "a fact", specScalarLimit);
        fact.root = fields_.reference(source->find("root"), "root", namesIn(provider_.roots));
        fact.path = fields_.path(source->find("path"), "the fact's path");
        fact.section = fields_.text(source->findOptional("section"), "a section").value_or("");
        fact.field = fields_.line(source->find("key"), "a TOML key", specScalarLimit);
        if (const YamlNode* pattern = source->find("pattern"))
            fact.pattern = readPattern(*pattern);
    }

    std::string readPattern(const YamlNode& node) {
        const std::optional<std::string> written = fields_.text(&node, "a pattern");
        std::string pattern = patternForRe2(written.value_or(""));
        if (!written || !fields_.firstVisit(node))
            return pattern;
        // A short pattern can compile to megabytes, and a file can hold thousands.
        RE2::Options options(RE2::Quiet);
        options.set_max_mem(patternMemoryLimit);
        const RE2 compiled(pattern, options);
        if (!compiled.ok())
            fields_.report(node, "bad regular expression: " + printable(compiled.error()));
        else if (compiled.NumberOfCapturingGroups() == 0)
            fields_.report(node, "the pattern needs a group in parentheses, which gives the fact");
        return pattern;
    }

    void readValue(const YamlNode& node) {
        fields_.expectNew(node.find("name"), "value source", namesIn(provider_.values));
        ValueSpec& value = provider_.values.emplace_back();
        value.name = fields_.name(node.find("name"), "the value name");
        const YamlNode* source = node.find("source");
        if (!fields_.expect(source, Section::ValueSource))
            return;
        value.kind = kindNamed(valueKinds, fields_.choice(*source, Section::ValueSource, "kind"))
                         .value_or(ValueSpec::Kind::JsonMapKeys);
        value.files = paths(fields_.nonEmptyList(source->find("files"), "\"files\""), "the file");
        if (const YamlNode* path = source->find("path"))
            value.files = {fields_.path(path, "the file")};
        value.pointer = fields_.text(source->find("pointer"), "a pointer").value_or("");
        try {
            const nlohmann::json::json_pointer checked(value.pointer);
        } catch (const nlohmann::json::exception&) {
            fields_.report(*source->find("pointer"),
                           R"(a JSON pointer begins with "/", and writes "~" as "~0", as in /scripts)");
        }
    }

    FieldReader& fields_;
    Provider provider_;
    std::vector<std::string> factKeys_;
};

void readSpecification(std::string_view text, Specification& result) {
    const YamlDocument document(text, result.source);
    FieldReader fields(document, result);
    const YamlNode& root = document.root();
    if (root.isBlank()) {
        result.problems.push_back(
            {1, 1, R"(the file is empty; a specification needs "version" and "toolchains")"});
        return;
    }
    // Another version's keys would only bury this one problem.
    if (const YamlNode* version = root.find("version");
        version && (version->text != "1" || version->quoted)) {
        fields.report(*version, "unsupported version: \"version\" must be the number 1");
        if (version->text != "1")
            return;
    }
    if (!fields.expect(&root, Section::File))
        return;
    const std::string sha256 = sha256Of(text);
    for (const YamlNode* node : fields.list(root.find("toolchains"), "\"toolchains\"")) {
        if (!fields.expect(node, Section::Provider))
            continue;
        Provider provider = ProviderReader(fields).read(*node);
        provider.source = result.source;
        provider.sha256 = sha256;
        result.providers.push_back(std::make_shared<const Provider>(std::move(provider)));
    }
}

} // namespace

Specification parseSpecification(std::string_view text, const std::string& source) {
    Specification result{.source = source};
    try {
        readSpecification(text, result);
    } catch (const InputError& error) {
        result.problems.insert(result.problems.end(), error.problems().begin(), error.problems().end());
    }
    sortProblems(result.problems);
    sortProblems(result.warnings);
    return result;
}

} // namespace grantscope
