#include "engine/base/json_source.h"

#include "engine/base/json.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// The parser gives no positions, so this follows it through the text, which it has found valid so far.
class NodeBuilder final : public nlohmann::json_sax<Json> {
public:
    using Type = JsonNode::Type;

    NodeBuilder(std::string_view text, std::string_view file, JsonNode& root)
        : text_(text), file_(file), root_(root), offset_(text.size() - withoutByteOrderMark(text).size()) {}

    bool null() override { return addScalar(Type::Null); }
    bool boolean(bool /*value*/) override { return addScalar(Type::Boolean); }
    bool number_integer(number_integer_t /*value*/) override { return addScalar(Type::Number); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return addScalar(Type::Number); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
        return addScalar(Type::Number);
    }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return open(Type::Object); }
    bool start_array(std::size_t /*size*/) override { return open(Type::Array); }
    bool end_object() override { return close(); }
    bool end_array() override { return close(); }

    bool string(string_t& value) override {
        JsonNode& node = add(Type::String);
        node.text = std::move(value);
        node.end = skipString();
        return true;
    }

    bool key(string_t& name) override {
        key_ = std::move(name);
        keyBegin_ = skipToToken();
        skipString();
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const Json::exception& error) override {
        const bool wide = text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF");
        fail(position > 0 ? position - 1 : 0,
             wide ? "the file is UTF-16; save it as UTF-8" : "not valid JSON: " + jsonErrorCause(error));
    }

private:
    [[noreturn]] void fail(std::size_t offset, std::string message) const {
        throw InputError(file_, {problemAt(text_, offset, std::move(message))});
    }

    std::size_t skipToToken() {
        for (;;) {
            offset_ = std::min(text_.find_first_not_of(" \t\r\n,:", offset_), text_.size());
            const std::string_view rest = text_.substr(offset_);
            if (rest.starts_with("//"))
                offset_ = text_.find_first_of("\r\n", offset_);
            else if (rest.starts_with("/*"))
                offset_ = text_.find("*/", offset_ + 2) + 2;
            else
                return offset_;
        }
    }

    std::size_t skipString() {
        for (++offset_; text_[offset_] != '"'; ++offset_)
            if (text_[offset_] == '\\')
                ++offset_;
        return ++offset_;
    }

    JsonNode& add(Type type) {
        JsonNode& node = open_.empty() ? root_ : open_.back()->children.emplace_back();
        node.type = type;
        node.key = std::exchange(key_, {});
        node.keyBegin = keyBegin_;
        node.begin = skipToToken();
        return node;
    }

    bool addScalar(Type type) {
        JsonNode& node = add(type);
        node.end = offset_ = std::min(text_.find_first_of(" \t\r\n,]}/", offset_), text_.size());
        node.text = text_.substr(node.begin, node.end - node.begin);
        return true;
    }

    bool open(Type type) {
        if (open_.size() == JsonSource::depthLimit)
            fail(skipToToken(),
                 fmt::format("nested deeper than the limit of {} levels", JsonSource::depthLimit));
        open_.push_back(&add(type));
        ++offset_;
        return true;
    }

    bool close() {
        open_.back()->end = offset_ = skipToToken() + 1;
        open_.pop_back();
        return true;
    }

    std::string_view text_;
    std::string_view file_;
    JsonNode& root_;
    std::size_t offset_;
    std::vector<JsonNode*> open_;
    std::string key_;
    std::size_t keyBegin_ = 0;
};

std::string_view describeJsonType(JsonNode::Type type) {
    switch (type) {
    case JsonNode::Type::Null:
        return "null";
    case JsonNode::Type::Boolean:
        return "true or false";
    case JsonNode::Type::Number:
        return "a number";
    case JsonNode::Type::String:
        return "a string";
    case JsonNode::Type::Array:
        return "a list";
    case JsonNode::Type::Object:
        return "an object";
    }
    return {};
}

} // namespace

const JsonNode* JsonNode::member(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &JsonNode::key);
    return type == Type::Object && found != children.end() ? &*found : nullptr;
}

JsonSource::JsonSource(std::string_view text, std::string_view file) : text_(text), file_(file) {
    // The parser takes a NUL for the end, and would silently drop what follows.
    if (const std::size_t nul = text.find('\0'); nul != std::string_view::npos)
        throw InputError(file, {problemAt(text, nul, "the file holds a NUL byte; save it as UTF-8 text")});
    NodeBuilder builder(text, file, root_);
    Json::sax_parse(text, &builder, Json::input_format_t::json, true, true);
}

void JsonSource::reportAt(std::size_t offset, std::string message) {
    constexpr std::size_t mostProblems = 100;
    if (problems_.size() < mostProblems)
        problems_.push_back(problemAt(text_, offset, std::move(message)));
}

void JsonSource::report(const JsonNode& node, std::string message) {
    reportAt(node.begin, std::move(message));
}

bool JsonSource::expect(const JsonNode& node, JsonNode::Type type, std::string_view what) {
    if (node.type != type)
        report(node, fmt::format("{} must be {}, not {}", what, describeJsonType(type),
                                 describeJsonType(node.type)));
    return node.type == type;
}

void JsonSource::expectKeys(const JsonNode& object, const std::vector<std::string>& known) {
    for (const JsonNode& member : object.children)
        if (std::ranges::find(known, member.key) == known.end())
            reportAt(member.keyBegin,
                     fmt::format("unknown key \"{}\"{}", member.key, didYouMean(member.key, known)));
    expectNoRepeats(object);
}

void JsonSource::expectNoRepeats(const JsonNode& object) {
    std::set<std::string_view> seen;
    for (const JsonNode& member : object.children)
        if (object.type == JsonNode::Type::Object && !seen.insert(member.key).second)
            reportAt(member.keyBegin, fmt::format("the key \"{}\" is given twice", member.key));
}

std::string JsonSource::stringAt(const JsonNode& object, std::string_view key) {
    const JsonNode* node = object.member(key);
    return node != nullptr && expect(*node, JsonNode::Type::String, key) ? node->text : std::string();
}

bool JsonSource::flagAt(const JsonNode& object, std::string_view key) {
    const JsonNode* node = object.member(key);
    return node != nullptr && expect(*node, JsonNode::Type::Boolean, key) && node->text == "true";
}

const std::vector<JsonNode>& JsonSource::listAt(const JsonNode& object, std::string_view key) {
    static const std::vector<JsonNode> none;
    const JsonNode* node = object.member(key);
    const bool given = node != nullptr && node->type != JsonNode::Type::Null;
    return given && expect(*node, JsonNode::Type::Array, key) ? node->children : none;
}

std::vector<std::string> JsonSource::stringsAt(const JsonNode& object, std::string_view key) {
    std::vector<std::string> strings;
    for (const JsonNode& item : listAt(object, key))
        if (expect(item, JsonNode::Type::String, "an item of " + std::string(key)))
            strings.push_back(item.text);
    return strings;
}

void JsonSource::expectVersionOne() {
    expect(root_, JsonNode::Type::Object, "the file");
    const JsonNode* version = root_.member("version");
    if (version != nullptr && expect(*version, JsonNode::Type::Number, "version") && version->text != "1")
        report(*version, fmt::format("unknown version {}; this Grantscope reads version 1", version->text));
    throwProblems();
}

void JsonSource::throwProblems() {
    if (problems_.empty())
        return;
    sortProblems(problems_);
    throw InputError(file_, problems_);
}

} // namespace grantscope
