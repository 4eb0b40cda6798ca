#include "engine/base/json_edit.h"

#include "engine/base/text.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view jsonBlanks = " \t\r\n";
constexpr std::string_view lineBreaks = "\r\n";

std::string lineEndOf(std::string_view text) {
    return text.find("\r\n") != std::string_view::npos ? "\r\n" : "\n";
}

std::size_t lineStart(std::string_view text, std::size_t offset) {
    return offset == 0 ? 0 : text.find_last_of(lineBreaks, offset - 1) + 1;
}

std::string indentAt(std::string_view text, std::size_t offset) {
    const std::size_t start = lineStart(text, offset);
    return std::string(text.substr(start, text.find_first_not_of(" \t", start) - start));
}

// The end of the comment, string or other single character that begins at `offset`.
std::size_t pieceEnd(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(offset);
    if (rest.starts_with("//"))
        return text.find_first_of(lineBreaks, offset);
    if (rest.starts_with("/*"))
        return text.find("*/", offset + 2) + 2;
    if (rest.starts_with('"'))
        for (++offset; text[offset] != '"'; ++offset)
            if (text[offset] == '\\')
                ++offset;
    return offset + 1;
}

std::size_t commaAfter(std::string_view text, const JsonNode& node) {
    std::size_t offset = node.end;
    while (text[offset] != ',')
        offset = pieceEnd(text, offset);
    return offset;
}

std::string commentsInside(std::string_view text, const JsonNode& node) {
    std::string comments;
    for (std::size_t offset = node.begin; offset < node.end; offset = pieceEnd(text, offset)) {
        if (text[offset] != '/')
            continue;
        comments += text.substr(offset, pieceEnd(text, offset) - offset);
        if (text[offset + 1] == '/')
            comments += lineEndOf(text) + indentAt(text, node.begin);
    }
    return comments;
}

// Removes the gap that an erased element left at `offset`: its whole line, if nothing else is on it.
void closeGap(std::string& text, std::size_t offset) {
    const std::size_t start = lineStart(text, offset);
    const std::size_t before = text.find_last_not_of(" \t", offset - 1) + 1;
    const std::size_t after = text.find_first_not_of(" \t", offset);
    const bool endsLine = lineBreaks.find(text[after]) != std::string_view::npos;
    if (before == start && endsLine)
        text.erase(start, after - start + (text.compare(after, 2, "\r\n") == 0 ? 2 : 1));
    else if (before != start && (endsLine || text[after] == ']'))
        text.erase(before, after - before);
    else
        text.erase(offset, after - offset);
}

// More elements at the end of an array, or more `"key": value` at the end of an object.
std::string withJsonItems(std::string text, const JsonNode& container,
                          const std::vector<std::string>& items) {
    const std::string lineEnd = lineEndOf(text);
    const auto each = [&items](const std::string& lead) { return lead + joinText(items, ',' + lead); };
    const std::size_t close = container.end - 1;
    // After any comment that follows the last item, so that the comment stays with that item.
    const std::size_t tail = text.find_last_not_of(jsonBlanks, close - 1) + 1;
    if (container.children.empty()) {
        const std::string outer = indentAt(text, container.begin);
        const std::string step = outer.starts_with('\t') ? "\t" : "  ";
        return text.replace(tail, close - tail, each(lineEnd + outer + step) + lineEnd + outer);
    }
    const JsonNode& last = container.children.back();
    const std::size_t lastBegin = container.type == JsonNode::Type::Object ? last.keyBegin : last.begin;
    const bool sharesLine = lineStart(text, lastBegin) <= container.begin;
    if (sharesLine && text.find_first_of(lineBreaks, last.end) > close)
        text.insert(tail, each(" "));
    else
        text.insert(tail, each(lineEnd + indentAt(text, lastBegin) + (sharesLine ? "  " : "")));
    return text.insert(last.end, ",");
}

std::string withoutJsonItems(std::string text, const JsonNode& array, const std::set<std::size_t>& indexes) {
    std::size_t end = array.children.size(); // every element from here on has gone
    // Backwards, so that the places of the remaining elements stay true.
    for (const std::size_t index : std::vector(indexes.rbegin(), indexes.rend())) {
        const JsonNode& item = array.children.at(index);
        const bool last = index + 1 == end;
        if (last)
            end = index;
        else
            text.erase(commaAfter(text, item), 1);
        const std::string comments = commentsInside(text, item);
        text.replace(item.begin, item.end - item.begin, comments);
        closeGap(text, item.begin + comments.size());
        if (last && index > 0)
            text.erase(commaAfter(text, array.children[index - 1]), 1);
    }
    return text;
}

const JsonNode* nodeAtKeys(const JsonNode& root, const JsonKeys& keys) {
    const JsonNode* node = &root;
    for (const std::string& key : keys) {
        const auto found =
            std::ranges::find(node->children.rbegin(), node->children.rend(), key, &JsonNode::key);
        if (node->type != JsonNode::Type::Object || found == node->children.rend())
            return nullptr;
        node = &*found;
    }
    return node;
}

JsonKeys keysOfParent(const JsonKeys& keys) {
    return {keys.begin(), keys.end() - 1};
}

} // namespace

// Gives the value at the keys: a list or an object, or for Type::Null any value. An edit moves all that
// follows it, so the text is parsed anew after each.
JsonNode JsonEditor::make(const JsonKeys& keys, JsonNode::Type type) {
    using enum JsonNode::Type;
    const std::string empty = type == Object ? "{}" : type == Array ? "[]" : "null";
    JsonSource source(text_, file_);
    const JsonNode* node = nodeAtKeys(source.root(), keys);
    if (node == nullptr) {
        const JsonNode parent = make(keysOfParent(keys), Object);
        text_ = withJsonItems(std::move(text_), parent, {dumpJson(keys.back()) + ": " + empty});
    } else if (node->type == Null && type != Null) {
        text_.replace(node->begin, node->end - node->begin, empty);
    } else {
        if (type != Null)
            source.expect(*node, type, keys.empty() ? "the file" : keys.back());
        source.throwProblems();
        return *node;
    }
    return make(keys, type);
}

void JsonEditor::append(const JsonKeys& list, const std::vector<std::string>& items) {
    const JsonNode node = make(list, JsonNode::Type::Array);
    if (!items.empty())
        text_ = withJsonItems(std::move(text_), node, items);
}

void JsonEditor::merge(const Json& additions) {
    if (trimmed(withoutByteOrderMark(text_)).empty())
        text_ = dumpJson(additions) + '\n';
    else
        mergeAt({}, additions);
}

void JsonEditor::mergeAt(JsonKeys keys, const Json& value) {
    if (value.is_object()) {
        make(keys, JsonNode::Type::Object);
        keys.emplace_back();
        for (const auto& [key, member] : value.items()) {
            keys.back() = key;
            mergeAt(keys, member);
        }
    } else if (value.is_array()) {
        std::set<std::string> present;
        for (const JsonNode& item : make(keys, JsonNode::Type::Array).children)
            present.insert(item.text);
        std::vector<std::string> items;
        for (const Json& item : value)
            if (present.insert(item.get<std::string>()).second)
                items.push_back(dumpJson(item));
        append(keys, items);
    } else {
        const JsonNode node = make(keys, JsonNode::Type::Null);
        text_.replace(node.begin, node.end - node.begin, dumpJson(value));
    }
}

std::size_t JsonEditor::removeItems(const JsonKeys& list,
                                    const std::function<bool(std::size_t, const JsonNode&)>& unwanted) {
    const JsonSource source(text_, file_);
    const JsonNode* node = nodeAtKeys(source.root(), list);
    if (node == nullptr || node->type != JsonNode::Type::Array)
        return 0;
    std::set<std::size_t> indexes;
    for (std::size_t index = 0; index < node->children.size(); ++index)
        if (unwanted(index, node->children[index]))
            indexes.insert(index);
    text_ = withoutJsonItems(text_, *node, indexes);
    return indexes.size();
}

void JsonEditor::removeKey(const JsonKeys& keys) {
    const JsonSource source(text_, file_);
    const JsonNode* member = nodeAtKeys(source.root(), keys);
    if (member == nullptr)
        return;
    const JsonNode& parent = *nodeAtKeys(source.root(), keysOfParent(keys));
    const auto index = static_cast<std::size_t>(member - parent.children.data());
    JsonNode object = parent;
    object.children[index].begin = member->keyBegin; // so that the key goes with its value
    text_ = withoutJsonItems(text_, object, {index});
}

} // namespace grantscope
