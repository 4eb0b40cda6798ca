#include "engine/dialects/editing/json_settings.h"

#include "engine/base/json_edit.h"
#include "engine/base/text.h"

#include <algorithm>

namespace grantscope {
namespace {

// Of a key that is given twice, the programs take the last.
const JsonNode* nodeAtKeys(const JsonNode& root, const std::vector<std::string>& keys) {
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

// An edit moves all that follows it, so the text is parsed anew for each value.
void mergeJsonValue(std::string& text, const std::string& file, std::vector<std::string> keys,
                    const Json& value) {
    const std::string original = text;
    JsonSource source(original, file);
    const JsonNode* node = nodeAtKeys(source.root(), keys);
    if (node == nullptr) {
        const std::string empty = value.is_object() ? "{}" : value.is_array() ? "[]" : dumpJson(value);
        text = withJsonItems(text, *nodeAtKeys(source.root(), {keys.begin(), keys.end() - 1}),
                             {dumpJson(keys.back()) + ": " + empty});
        return mergeJsonValue(text, file, std::move(keys), value);
    }
    if (!value.is_structured()) {
        text.replace(node->begin, node->end - node->begin, dumpJson(value));
        return;
    }
    source.expect(*node, value.is_object() ? JsonNode::Type::Object : JsonNode::Type::Array,
                  keys.empty() ? "the file" : keys.back());
    source.throwProblems();
    if (value.is_object()) {
        keys.emplace_back();
        for (const auto& [key, member] : value.items()) {
            keys.back() = key;
            mergeJsonValue(text, file, keys, member);
        }
        return;
    }
    std::vector<std::string> items;
    for (const Json& item : value)
        if (std::ranges::find(node->children, item.get<std::string>(), &JsonNode::text) ==
            node->children.end())
            items.push_back(dumpJson(item));
    if (!items.empty())
        text = withJsonItems(text, *node, items);
}

} // namespace

std::string withJsonMerged(std::string text, const std::string& file, const Json& additions) {
    if (trimmed(withoutByteOrderMark(text)).empty())
        return dumpJson(additions) + '\n';
    mergeJsonValue(text, file, {}, additions);
    return text;
}

std::string withoutJsonStrings(std::string text, const std::string& file,
                               const std::vector<std::string>& keys,
                               const std::function<bool(const std::string&)>& unwanted) {
    const JsonSource source(text, file);
    const JsonNode* list = nodeAtKeys(source.root(), keys);
    if (list == nullptr || list->type != JsonNode::Type::Array)
        return text;
    std::set<std::size_t> indexes;
    for (std::size_t index = 0; index < list->children.size(); ++index)
        if (list->children[index].type == JsonNode::Type::String && unwanted(list->children[index].text))
            indexes.insert(index);
    return withoutJsonItems(text, *list, indexes);
}

} // namespace grantscope
