#include "engine/toolchain/schema.h"

#include "engine/toolchain/kind_words.h"
#include "engine/toolchain/specification.h"

#include <algorithm>
#include <map>

namespace grantscope {
namespace {

std::map<Section, SchemaSection> makeSchema() {
    constexpr bool required = true;
    constexpr bool optional = false;
    using Words = std::vector<std::string>;
    const auto choice = [](const char* name, const char* help, bool needed, Words choices) {
        return SchemaKey{name, help, needed, Section::None, std::move(choices)};
    };
    const auto flag = [&](const char* name, const char* help) {
        return choice(name, help, false, {"true", "false"});
    };
    const auto variant = [](const char* name, const char* help, bool needed, Words kinds) {
        return SchemaKey{name, help, needed, Section::None, {}, std::move(kinds)};
    };
    const auto naming = [](Referent referent, SchemaKey key) {
        key.refersTo = referent;
        return key;
    };
    const Words readsFile{"first-line", "toml-field", "regex"};

    std::map<Section, SchemaSection> schema{{Section::None, {}}, {Section::Parameters, {}}};
    schema[Section::File] = {"a specification",
                             {choice("version", "The format's version", required, {"1"}),
                              {"toolchains", "The providers", required, Section::Provider}}};
    schema[Section::Provider] = {"a provider",
                                 {{"name", "Unique among all providers", required},
                                  {"description", "One line", required},
                                  {"project", "Files that mark a project", optional, Section::Project},
                                  {"roots", "Installations to mount read-only", optional, Section::Root},
                                  {"sandbox", "Programs and environment", optional, Section::Sandbox},
                                  {"facts", "One-line facts about the installation", optional, Section::Fact},
                                  {"values", "Sources of enum values", optional, Section::Value},
                                  {"tools", "What can be run", required, Section::Tool}}};
    schema[Section::Project] = {"\"project\"",
                                {{"all", "Every one must exist"},
                                 {"any", "At least one must exist"},
                                 {"none", "None may exist"},
                                 {"refuse-if-all", "A conflict if all exist"}}};
    schema[Section::Root] = {"a root",
                             {{"name", "For facts and {mount:<name>}", required},
                              {"mount", "Its place under /toolchain", required},
                              {"candidates", "Where to look, in order", required, Section::Candidate},
                              {"require", "What a candidate must hold", optional, Section::Requirement}}};
    schema[Section::Candidate] = {
        "a candidate",
        {choice("kind", "Where the directory comes from", required, wordsIn(candidateKinds)),
         variant("var", "A variable that holds the directory", required, {"env-dir"}),
         variant("path", "Relative to home", required, {"home-dir"}),
         variant("program", "A program on PATH", required, {"path-program"}),
         variant("ancestors", "Components to remove from its real path", optional, {"path-program"})}};
    schema[Section::Requirement] = {
        "a requirement",
        {{"path", "Relative to the root", required},
         choice("kind", "What must be there", optional, wordsIn(requirementKinds))}};
    schema[Section::Sandbox] = {
        "\"sandbox\"",
        {{"programs", "Bare names that may start a command"}, {"env", "Variables for the tools"}}};
    schema[Section::Fact] = {"a fact",
                             {{"key", "Unique within the provider", required},
                              {"source", "Where its value comes from", required, Section::FactSource},
                              flag("expose-to-model", "Whether a model is told")}};
    schema[Section::FactSource] = {
        "a fact's source",
        {choice("kind", "How the value is read", required, wordsIn(factKinds)),
         variant("value", "The fact itself", required, {"literal"}),
         naming(Referent::Root, variant("root", "The root that holds the file", required, readsFile)),
         variant("path", "Relative to the root", required, readsFile),
         variant("section", "A table; may be dotted", optional, {"toml-field"}),
         variant("key", "A key of that table", required, {"toml-field"}),
         variant("pattern", "A regular expression; the first group is the value", required, {"regex"})}};
    schema[Section::Value] = {"a value",
                              {{"name", "For enum parameters", required},
                               {"source", "Where the values come from", required, Section::ValueSource}}};
    schema[Section::ValueSource] = {
        "a value's source",
        {choice("kind", "How the values are read", required, wordsIn(valueKinds)),
         variant("path", "A JSON file in the workspace", required, {"json-map-keys"}),
         variant("pointer", "A JSON pointer, such as /scripts", required, {"json-map-keys"}),
         variant("files", "The first that exists is read", required, {"taskfile-tasks"})}};
    schema[Section::Tool] = {
        "a tool",
        {{"name", "Unique among all tools", required},
         {"description", "One line", required},
         choice("role", "Lets --tool pick it by role", optional, {"check", "build", "test", "fmt-check"}),
         {"parameters", "Typed arguments, by name", optional, Section::Parameters},
         {"commands", "Run in turn until one fails", required, Section::Command},
         naming(Referent::Parameter, {"writes", "Path parameters whose files it changes"}),
         flag("workspace-writes", "Otherwise the workspace is read-only"),
         flag("empty-stdout", "Any output is a failure")}};
    schema[Section::Parameter] = {
        "a parameter",
        {choice("kind", "Its type", required, wordsIn(parameterKinds)),
         flag("required", "Whether it must be given"),
         {"description", "One line"},
         {"default", "Used when it is not given"},
         naming(Referent::Value, variant("values", "A value source", required, {"enum"})),
         variant("min-items", "The fewest items", optional, {"string-list", "workspace-path-list"}),
         variant("max-items", "The most items", optional, {"string-list", "workspace-path-list"})}};
    schema[Section::Command] = {
        "a command",
        {naming(Referent::Program, {"argv", "A program, then its segments", required, Section::Segment}),
         naming(Referent::Parameter, {"for-each", "A list parameter: one process per item"})}};
    schema[Section::Segment] = {"an argv segment",
                                {naming(Referent::Parameter, {"arg", "A parameter's value"}),
                                 {"option", "A name, then a parameter's value", optional, Section::Option},
                                 {"flag", "A name, if a parameter is true", optional, Section::Flag},
                                 naming(Referent::Parameter, {"each", "Every item of a list"}),
                                 {"rest", "A separator, then every item", optional, Section::Rest},
                                 choice("item", "The current item of for-each", optional, {"true"}),
                                 naming(Referent::Value, {"value", "The file that a value source read"})}};
    schema[Section::Option] = {"an option",
                               {{"name", "Such as --package", required},
                                naming(Referent::Parameter, {"arg", "The parameter", required})}};
    schema[Section::Flag] = {"a flag",
                             {{"name", "Such as --release", required},
                              naming(Referent::Parameter, {"when", "A boolean parameter", required})}};
    schema[Section::Rest] = {
        "\"rest\"",
        {naming(Referent::Parameter, {"arg", "A list parameter", required}), {"separator", "Such as --"}}};
    return schema;
}

} // namespace

bool SchemaKey::appliesTo(std::string_view kind) const {
    return kinds.empty() || std::ranges::find(kinds, kind) != kinds.end();
}

const SchemaSection& schemaOf(Section section) {
    static const std::map<Section, SchemaSection> schema = makeSchema();
    return schema.at(section);
}

const SchemaKey& schemaKey(Section section, std::string_view name) {
    const SchemaKey* key = findNamed(schemaOf(section).keys, name);
    if (key == nullptr)
        throw std::logic_error("the schema has no key " + std::string(name));
    return *key;
}

} // namespace grantscope
