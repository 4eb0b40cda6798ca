#pragma once

#include "engine/base/error.h"

#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// A JSON value that knows where it stands in its text, for messages and for edits that keep comments.
struct JsonNode {
    enum class Type { Null, Boolean, Number, String, Array, Object };

    Type type = Type::Null;
    std::string text;               ///< a string's value, or any other scalar as written
    std::vector<JsonNode> children; ///< of an array or object, in order
    std::string key;                ///< of an object's member
    std::size_t keyBegin = 0;
    std::size_t begin = 0;
    std::size_t end = 0; ///< one past its last byte

    const JsonNode* member(std::string_view name) const;
};

/// A JSON file that people write: comments are allowed, and every problem is collected with its place.
class JsonSource {
public:
    static constexpr std::size_t depthLimit = 32;

    /// Throws InputError for bad syntax or nesting past the limit. `text` must outlive the source.
    JsonSource(std::string_view text, std::string_view file);

    const JsonNode& root() const { return root_; }

    void report(const JsonNode& node, std::string message);

    /// Reports, calling the node `what`, unless it has the type.
    bool expect(const JsonNode& node, JsonNode::Type type, std::string_view what);

    /// Reports each repeated key, and each unknown one with the nearest known.
    void expectKeys(const JsonNode& object, const std::vector<std::string>& known);
    void expectNoRepeats(const JsonNode& object);

    /// An optional member's value; empty if it is absent, or reported for another type.
    std::string stringAt(const JsonNode& object, std::string_view key);
    bool flagAt(const JsonNode& object, std::string_view key);
    const std::vector<JsonNode>& listAt(const JsonNode& object, std::string_view key);
    std::vector<std::string> stringsAt(const JsonNode& object, std::string_view key);

    /// Throws at once unless the root is an object whose `version`, if it has one, is 1.
    void expectVersionOne();

    /// Throws InputError if anything was reported.
    void throwProblems();

private:
    void reportAt(std::size_t offset, std::string message);

    std::string_view text_;
    std::string file_;
    JsonNode root_;
    std::vector<Problem> problems_;
};

} // namespace grantscope
