#pragma once

#include <string>
#include <string_view>
#include <vector>

// The keys of the specification format, kept once for the reader and for the editor's completion.
namespace grantscope {

/// A kind of mapping.
enum class Section {
    None,
    File,
    Provider,
    Project,
    Root,
    Candidate,
    Requirement,
    Sandbox,
    Fact,
    FactSource,
    Value,
    ValueSource,
    Tool,
    Parameters, ///< its keys are names, and each value is a Parameter
    Parameter,
    Command,
    Segment,
    Option,
    Flag,
    Rest,
};

/// What a value names elsewhere in its provider.
enum class Referent { None, Root, Value, Parameter, Program };

struct SchemaKey {
    std::string name;
    std::string help;
    bool required = false;
    Section holds = Section::None; ///< its value, or each item of it
    std::vector<std::string> choices;
    std::vector<std::string> kinds; ///< the values of `kind` under which it applies; empty for all
    Referent refersTo = Referent::None;

    bool appliesTo(std::string_view kind) const;
};

struct SchemaSection {
    std::string noun; ///< such as `a tool`
    std::vector<SchemaKey> keys;
};

const SchemaSection& schemaOf(Section section);

/// The key must exist.
const SchemaKey& schemaKey(Section section, std::string_view name);

} // namespace grantscope
