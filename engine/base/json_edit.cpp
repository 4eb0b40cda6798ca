#include "engine/base/json_edit.h"

#include "engine/base/text.h"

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

} // namespace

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

} // namespace grantscope
