#include "engine/toolchain/tool_reader.h"

#include "engine/base/text.h"
#include "engine/toolchain/kind_words.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view noShellStrings =
    "a shell string is not allowed; write argv as a list, such as argv: [program, argument]";

class ToolReader {
public:
    ToolReader(FieldReader& fields, const Provider& provider)
        : fields_(fields), provider_(provider), valueNames_(namesIn(provider.values)) {}

    Tool read(const YamlNode& node) {
        tool_.line = node.place.line + 1;
        readName(node.find("name"));
        tool_.description = fields_.line(node.find("description"), "a description", specDescriptionLimit);
        if (!fields_.choice(node, Section::Tool, "role").empty()) {
            tool_.role = node.findOptional("role")->text;
            std::ranges::replace(tool_.role, '-', '_');
        }
        const std::vector<YamlNode::Member> declared =
            fields_.members(node.findOptional("parameters"), "\"parameters\"");
        for (const YamlNode::Member& member : declared)
            tool_.parameters.push_back(readParameter(member));
        parameterNames_ = namesIn(tool_.parameters);

        const YamlNode* commands = node.find("commands");
        if (commands != nullptr && commands->type == YamlNode::Type::Scalar)
            fields_.report(*commands, std::string(noShellStrings));
        else
            for (const YamlNode* command : fields_.nonEmptyList(commands, "\"commands\""))
                tool_.commands.push_back(readCommand(*command));
        for (const YamlNode::Member& member : declared)
            if (!used_.contains(member.key->text))
                warnOfUnused(*member.key);
        for (const YamlNode* written : fields_.list(node.findOptional("writes"), "\"writes\""))
            tool_.writes.push_back(parameter(written, "writes", {Kind::Path, Kind::PathList}));
        tool_.workspaceWrites = fields_.flag(node.findOptional("workspace-writes"), "\"workspace-writes\"");
        tool_.emptyStdout = fields_.flag(node.findOptional("empty-stdout"), "\"empty-stdout\"");
        return std::move(tool_);
    }

private:
    using Kind = Parameter::Kind;

    // Other formats substitute "{file}" or "$file" in a word, so a word that has one is the likely cause.
    void warnOfUnused(const YamlNode& key) {
        const std::string braced = '{' + key.text + '}';
        const auto literal = std::ranges::find_if(literals_, [&](const YamlNode* each) {
            return each->text.find(braced) != std::string::npos || each->text == '$' + key.text;
        });
        if (literal == literals_.end())
            return fields_.warn(key,
                                fmt::format("no command uses the parameter \"{}\"", printable(key.text)));
        const Parameter* unused = findNamed(tool_.parameters, key.text);
        fields_.warn(
            **literal,
            fmt::format("\"{0}\" is passed as it is written; for the parameter, write {{ {1}: {2} }}",
                        printable((*literal)->text), unused != nullptr && unused->isList() ? "each" : "arg",
                        printable(key.text)));
    }

    void readName(const YamlNode* node) {
        tool_.name = fields_.name(node, "the tool name");
        if (tool_.name.find('.') != std::string::npos)
            fields_.report(*node, "a tool name must not contain \".\"");
        if (tool_.name.starts_with("toolchain_"))
            fields_.report(*node, "a tool name must not begin with \"toolchain_\", which is reserved");
        fields_.claim(NameClaim::Kind::Tool, tool_.name, provider_.name, node);
    }

    Parameter readParameter(const YamlNode::Member& member) {
        Parameter result{.name = fields_.name(member.key, "the parameter name")};
        const YamlNode& node = *member.value;
        if (!fields_.expect(&node, Section::Parameter))
            return result;
        result.kind = kindNamed(parameterKinds, fields_.choice(node, Section::Parameter, "kind"));
        result.required = fields_.flag(node.findOptional("required"), "\"required\"");
        result.description =
            fields_.line(node.findOptional("description"), "a description", specDescriptionLimit);
        if (result.kind == Kind::Enum)
            result.values = fields_.reference(node.find("values"), "value source", valueNames_);
        result.minItems = fields_.count(node.findOptional("min-items"), "\"min-items\"").value_or(0);
        result.maxItems =
            fields_.count(node.findOptional("max-items"), "\"max-items\"").value_or(specListLimit);
        if (result.minItems > result.maxItems)
            fields_.report(*node.findOptional("min-items"), R"("min-items" must not exceed "max-items")");
        const YamlNode* fallback = node.findOptional("default");
        if (fallback != nullptr && result.kind)
            readDefault(*fallback, result);
        return result;
    }

    void readDefault(const YamlNode& node, Parameter& result) {
        if (result.kind == Kind::Boolean) {
            result.fallback = {fields_.flag(&node, "a boolean's default") ? "true" : "false"};
            return;
        }
        for (const YamlNode* item :
             result.isList() ? fields_.list(&node, "a list's default") : std::vector{&node})
            result.fallback.push_back(result.isPath() ? fields_.path(item, "the default")
                                                      : fields_.text(item, "a default").value_or(""));
        const std::size_t size = result.fallback.size();
        if (!node.items.empty() && (size < result.minItems || size > result.maxItems))
            fields_.report(
                node, fmt::format("the default must have {} to {} items", result.minItems, result.maxItems));
    }

    std::string parameter(const YamlNode* node, std::string_view use, const std::vector<Kind>& kinds) {
        std::string name = fields_.reference(node, "parameter", parameterNames_);
        used_.insert(name);
        const Parameter* found = node != nullptr ? findNamed(tool_.parameters, name) : nullptr;
        if (found != nullptr && found->kind && std::ranges::find(kinds, found->kind) == kinds.end()) {
            std::vector<std::string> wanted;
            wanted.reserve(kinds.size());
            for (const Kind kind : kinds)
                wanted.push_back(Parameter{.kind = kind}.kindName());
            fields_.report(*node, fmt::format(R"("{}" takes a parameter of kind {}, but "{}" is {})", use,
                                              joinText(wanted, " or "), name, found->kindName()));
        }
        return name;
    }

    std::string singleParameter(const YamlNode* node, std::string_view use) {
        return parameter(node, use, {Kind::String, Kind::Path, Kind::Enum});
    }

    std::string listParameter(const YamlNode* node, std::string_view use) {
        return parameter(node, use, {Kind::StringList, Kind::PathList});
    }

    CommandSpec readCommand(const YamlNode& node) {
        CommandSpec command;
        const YamlNode* argv = node.find("argv");
        if (node.type == YamlNode::Type::Scalar ||
            (argv != nullptr && argv->type == YamlNode::Type::Scalar)) {
            fields_.report(argv != nullptr ? *argv : node, std::string(noShellStrings));
            return command;
        }
        if (!fields_.expect(&node, Section::Command))
            return command;
        command.forEach = listParameter(node.findOptional("for-each"), "for-each");
        for (const YamlNode* segment : fields_.nonEmptyList(argv, "\"argv\"")) {
            if (command.argv.empty())
                expectProgram(*segment);
            command.argv.push_back(readSegment(*segment, node.findOptional("for-each") != nullptr));
        }
        return command;
    }

    void expectProgram(const YamlNode& node) {
        if (!node.isText())
            fields_.report(node, "the first segment must be a literal: the name of a program");
        else if (node.text.find(' ') != std::string::npos)
            fields_.report(node, std::string(noShellStrings));
        else if (std::ranges::count(provider_.programs, node.text) == 0)
            fields_.reportUndeclaredProgram(node, provider_.programs);
    }

    Segment readSegment(const YamlNode& node, bool underForEach) {
        if (node.type != YamlNode::Type::Map) {
            if (node.text.find_first_of("{$") != std::string::npos && literals_.size() < specListLimit)
                literals_.push_back(&node);
            return {.text = fields_.text(&node, "an argv segment").value_or("")};
        }
        fields_.expect(&node, Section::Segment);
        const std::vector<SchemaKey>& operations = schemaOf(Section::Segment).keys;
        std::vector<YamlNode::Member> given = node.members;
        if (given.size() > 1)
            std::erase_if(given, [](const YamlNode::Member& member) {
                return member.value->type == YamlNode::Type::Null ||
                       (member.key->text == "item" && !member.value->boolean().value_or(true));
            });
        if (given.size() != 1) {
            fields_.report(node, "an argv segment holds exactly one operation: " +
                                     joinText(namesIn(operations), ", "));
            return {};
        }
        const SchemaKey* operation = findNamed(operations, given.front().key->text);
        if (operation == nullptr)
            return {};
        Segment segment{kindNamed(segmentKinds, operation->name).value()};
        const YamlNode& value = *given.front().value;
        if (operation->holds == Section::None || fields_.expect(&value, operation->holds))
            readOperands(value, underForEach, segment);
        return segment;
    }

    void readOperands(const YamlNode& value, bool underForEach, Segment& segment) {
        switch (segment.kind) {
        case Segment::Kind::Arg:
            segment.subject = singleParameter(&value, "arg");
            break;
        case Segment::Kind::Option:
            segment.text = fields_.line(value.find("name"), "an option's name", specScalarLimit);
            segment.subject = singleParameter(value.find("arg"), "option");
            break;
        case Segment::Kind::Flag:
            segment.text = fields_.line(value.find("name"), "a flag's name", specScalarLimit);
            segment.subject = parameter(value.find("when"), "flag", {Kind::Boolean});
            break;
        case Segment::Kind::Each:
            segment.subject = listParameter(&value, "each");
            break;
        case Segment::Kind::Rest:
            if (const YamlNode* separator = value.findOptional("separator"))
                segment.text = fields_.line(separator, "a separator", specScalarLimit);
            segment.subject = listParameter(value.find("arg"), "rest");
            break;
        case Segment::Kind::Item:
            if (!value.boolean().value_or(false))
                fields_.report(value, "\"item\" must be true");
            else if (!underForEach)
                fields_.report(value, R"("item" needs a command with "for-each")");
            break;
        case Segment::Kind::Value:
            segment.subject = fields_.reference(&value, "value source", valueNames_);
            break;
        case Segment::Kind::Literal:
            break;
        }
    }

    FieldReader& fields_;
    const Provider& provider_;
    std::vector<std::string> valueNames_;
    std::vector<std::string> parameterNames_;
    std::set<std::string> used_;            ///< the parameters that its commands name
    std::vector<const YamlNode*> literals_; ///< the words of its commands that look like templates
    Tool tool_;
};

} // namespace

Tool readTool(FieldReader& fields, const YamlNode& node, const Provider& provider) {
    return ToolReader(fields, provider).read(node);
}

} // namespace grantscope
