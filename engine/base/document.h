#pragma once

#include <string>
#include <utility>
#include <vector>

// A page of facts and tables, written once and rendered as HTML or Markdown. Every string in it is text.
namespace grantscope {

enum class TextStyle { Plain, Path, Good, Warning, Bad };

struct StyledText {
    std::string text;
    TextStyle style = TextStyle::Plain;
};

struct DocumentSection {
    std::string heading;
    std::vector<std::string> paragraphs;
    std::vector<std::string> columns;
    std::vector<std::vector<StyledText>> rows; ///< with none, there is no table
};

struct Document {
    std::string title;
    StyledText summary;
    std::vector<std::pair<std::string, std::string>> facts;
    std::vector<DocumentSection> sections;
};

/// One file, with no script and nothing to fetch.
std::string renderHtml(const Document& document);

std::string renderMarkdown(const Document& document);

} // namespace grantscope
