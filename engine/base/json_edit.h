#pragma once

#include "engine/base/json.h"
#include "engine/base/json_source.h"

#include <functional>

namespace grantscope {

/// The way from the top of a file to a value. Of a key that is given twice the last counts, as in most
/// programs.
using JsonKeys = std::vector<std::string>;

/// Edits the text of a JSON file, and keeps its comments, layout and line ends. A `null` counts as absent,
/// and what is absent is made on the way. Each edit throws InputError for bad syntax or a value of another
/// type.
class JsonEditor {
public:
    /// `file` is for messages.
    JsonEditor(std::string text, std::string file) : text_(std::move(text)), file_(std::move(file)) {}

    const std::string& text() const { return text_; }

    /// Adds the items, each a JSON text, to the end of a list. With none, it only makes the list.
    void append(const JsonKeys& list, const std::vector<std::string>& items);

    /// Objects merge by key, lists of strings gain the items that they lack, and any other value is replaced.
    void merge(const Json& additions);

    /// Gives how many items of the list were unwanted. Comments stay, even those inside an item.
    std::size_t removeItems(const JsonKeys& list,
                            const std::function<bool(std::size_t index, const JsonNode& item)>& unwanted);

    void removeKey(const JsonKeys& keys);

private:
    JsonNode make(const JsonKeys& keys, JsonNode::Type type);
    void mergeAt(JsonKeys keys, const Json& value);

    std::string text_;
    std::string file_;
};

} // namespace grantscope
