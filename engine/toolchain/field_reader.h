#pragma once

#include "engine/toolchain/schema.h"
#include "engine/toolchain/specification.h"

#include <map>
#include <set>

namespace grantscope {

/// Reads the fields of a specification. A bad one is reported and read as empty, so that reading goes on.
/// A null node stands for an absent key, which expect() has reported if it had to be there.
class FieldReader {
public:
    using Nodes = std::vector<const YamlNode*>;

    FieldReader(const YamlDocument& document, Specification& result) : document_(document), result_(result) {}

    void report(const YamlNode& node, std::string message);
    void warn(const YamlNode& node, std::string message);
    /// For a command's first word, which is not among the `declared` programs.
    void reportUndeclaredProgram(const YamlNode& node, const std::vector<std::string>& declared);
    void claim(NameClaim::Kind kind, const std::string& name, const std::string& provider,
               const YamlNode* node);

    /// Whether the node is a mapping. Reports its unknown, repeated and missing keys.
    bool expect(const YamlNode* node, Section section);

    /// The members of a mapping whose keys are free, without repeats.
    std::vector<YamlNode::Member> members(const YamlNode* node, std::string_view what);

    const Nodes& list(const YamlNode* node, std::string_view what);
    const Nodes& nonEmptyList(const YamlNode* node, std::string_view what);

    /// The value, if it is among the key's choices; otherwise empty.
    std::string choice(const YamlNode& map, Section section, std::string_view key);

    std::optional<std::string> text(const YamlNode* node, std::string_view what);
    bool flag(const YamlNode* node, std::string_view what);
    std::optional<std::size_t> count(const YamlNode* node, std::string_view what);

    std::string line(const YamlNode* node, std::string_view what, std::size_t limit);
    std::string name(const YamlNode* node, std::string_view what);
    std::string path(const YamlNode* node, std::string_view what);
    std::string program(const YamlNode* node);
    std::string variable(const YamlNode* node);

    /// A name that must be one of `known`.
    std::string reference(const YamlNode* node, std::string_view what, const std::vector<std::string>& known);

    /// Reports the node if `earlier` already has the name.
    void expectNew(const YamlNode* node, std::string_view what, const std::vector<std::string>& earlier);

    /// False when an alias leads here again, so that a costly check is made once.
    bool firstVisit(const YamlNode& node) { return visited_.insert(&node).second; }

private:
    void reportUnknownKey(const YamlNode& key, const SchemaSection& section, const std::string& suggestion);

    const YamlDocument& document_;
    Specification& result_;
    std::map<std::string, const YamlNode*> programs_; ///< where each name was last read
    std::set<const YamlNode*> visited_;
    std::set<std::pair<int, std::string>> reported_; ///< an anchor's mistake is met once for each alias
};

} // namespace grantscope
