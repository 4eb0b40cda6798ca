#include "engine/dialects/editing/toml_settings.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

const Setting* tomlTableAt(const Setting& root, const TomlKeys& keys) {
    const Setting* table = &root;
    for (const std::string& key : keys)
        table = table != nullptr ? table->member(key) : nullptr;
    return table;
}

std::string tomlKeyText(const std::string& key) {
    static const RE2 bare(R"([\w-]+)");
    return RE2::FullMatch(key, bare) ? key : quotedSetting(key);
}

class TomlLines {
public:
    TomlLines(const std::string& text, const std::string& file, const TomlKeys& keys)
        : file_(file), keys_(keys), root_(parseTomlSettings(text, file)),
          mark_(text.substr(0, text.size() - withoutByteOrderMark(text).size())),
          end_(text.find("\r\n") != std::string::npos ? "\r\n" : "\n") {
        for (const std::string_view line : splitText(withoutByteOrderMark(text), '\n'))
            lines_.push_back(std::string(line) + '\n');
        lines_.back().pop_back();
    }

    /// Null if it is absent.
    const Setting* table() const { return tomlTableAt(root_, keys_); }

    /// Puts another value in the entry's place. With none, only a comment on its line is left.
    void replace(const Setting& entry, const std::optional<std::string>& value) {
        static const RE2 simple(
            R"re((?s)([ \t]*)((?:[\w.\- \t]|"(?:[^"\\]|\\.)*"|'[^']*')+=[ \t]*)(?:"(?:[^"\\]|\\.)*"|'[^']*'|\w+)([ \t]*(#.*)?\s*))re",
            RE2::Latin1);
        std::string& line = lines_.at(static_cast<std::size_t>(entry.place.line) - 1);
        std::string indent, key, rest, comment;
        if (inlineTable().first != nullptr)
            return replaceInline(entry, value);
        if (!RE2::FullMatch(line, simple, &indent, &key, &rest, &comment))
            refuse(entry.place);
        line = value ? indent + key + *value + rest : comment.empty() ? "" : indent + comment;
    }

    void add(const std::vector<TomlEntry>& entries) {
        std::string added;
        if (const auto [around, depth] = inlineTable(); around != nullptr)
            return addInline(*around, depth, entries);
        for (const TomlEntry& entry : entries)
            added += fmt::format("{} = {}{}", tomlKeyText(entry.key), entry.value, end_);
        if (added.empty())
            return;
        if (!lines_.back().empty())
            lines_.back() += end_;
        if (keys_.empty())
            lines_[lines_.front().starts_with("#:") && lines_.size() > 1 ? 1 : 0].insert(0, added);
        else if (const std::optional<std::size_t> last = lastLineOfTable())
            lines_[*last] += added;
        else
            lines_.back() += fmt::format("{}[{}]{}{}", lines_.size() > 1 ? end_ : "", header(), end_, added);
    }

    std::string text() {
        for (const auto& [place, edit] : inlineEdits_)
            lines_[place.first].replace(place.second, edit.first, edit.second);
        inlineEdits_.clear();
        std::string joined = mark_ + joinText(lines_, "");
        try {
            parseTomlSettings(joined, file_);
        } catch (const InputError&) {
            refuse(table() != nullptr ? table()->place : Place());
        }
        return joined;
    }

private:
    // The index of the line, and the byte in it.
    std::pair<std::size_t, std::size_t> locate(const Place& place) const {
        const auto index = static_cast<std::size_t>(place.line) - 1;
        const std::string& line = lines_.at(index);
        std::size_t byte = 0;
        for (int column = 1; column < place.column && byte < line.size(); ++column)
            while (++byte < line.size() && (static_cast<unsigned char>(line[byte]) & 0xC0U) == 0x80U) {
            }
        return {index, byte};
    }

    // How many bytes from the setting's key on match the expression; 0 if they do not.
    std::size_t lengthAt(const Setting& setting, const RE2& expression) const {
        const auto [index, byte] = locate(setting.place);
        re2::StringPiece rest(lines_[index].data() + byte, lines_[index].size() - byte);
        return RE2::Consume(&rest, expression) ? lines_[index].size() - byte - rest.size() : 0;
    }

    static const RE2& inlineOpening() {
        static const RE2 opening(R"re((?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*=[ \t]*\{)re", RE2::Latin1);
        return opening;
    }

    // The innermost table in braces on the way to ours, and how many of the keys lead to it.
    std::pair<const Setting*, std::size_t> inlineTable() const {
        std::pair<const Setting*, std::size_t> found;
        const Setting* step = &root_;
        for (std::size_t depth = 0; depth < keys_.size() && (step = step->member(keys_[depth])); ++depth)
            if (lengthAt(*step, inlineOpening()) > 0)
                found = {step, depth + 1};
        return found;
    }

    void replaceInline(const Setting& entry, const std::optional<std::string>& value) {
        static const RE2 pair(
            R"re((?:[\w-]+|"(?:[^"\\]|\\.)*"|'[^']*')[ \t]*=[ \t]*(?:"(?:[^"\\]|\\.)*"|'[^']*'|\w+)(?:[ \t]*,[ \t]*)?)re",
            RE2::Latin1);
        const std::size_t length = lengthAt(entry, pair);
        if (length == 0)
            refuse(entry.place);
        const auto [index, byte] = locate(entry.place);
        const std::string_view old = std::string_view(lines_[index]).substr(byte, length);
        const std::string_view comma = trimmed(old).ends_with(',') ? old.substr(old.rfind(',')) : "";
        inlineEdits_[{index, byte}] = {
            length, value ? fmt::format("{} = {}{}", tomlKeyText(entry.key), *value, comma) : ""};
    }

    void addInline(const Setting& around, std::size_t depth, const std::vector<TomlEntry>& entries) {
        const auto [index, byte] = locate(around.place);
        const std::size_t brace = byte + lengthAt(around, inlineOpening()) - 1;
        const bool overLines = trimmed(std::string_view(lines_[index]).substr(brace)) == "{";
        std::string prefix = overLines ? end_ + "  " : " ";
        for (const std::string& key : std::span(keys_).subspan(depth))
            prefix += tomlKeyText(key) + '.';
        std::string added = "{";
        for (const TomlEntry& entry : entries)
            added += fmt::format("{}{} = {},", prefix, tomlKeyText(entry.key), entry.value);
        if (around.children.empty() && !entries.empty())
            added.back() = ' ';
        inlineEdits_[{index, brace}] = {1, added};
    }

    std::string header() const {
        std::vector<std::string> names(keys_.size());
        std::ranges::transform(keys_, names.begin(), tomlKeyText);
        return joinText(names, ".");
    }

    [[noreturn]] void refuse(const Place& place) const {
        throw InputError(
            file_, {{place.line, place.column,
                     fmt::format("cannot edit this and keep its layout; write it with one key to a line{}",
                                 keys_.empty() ? "" : " under [" + header() + ']')}});
    }

    bool isOwnHeader(const std::string& line) const {
        try {
            const Setting alone = trimmed(line).starts_with('[') ? parseTomlSettings(line, file_) : Setting();
            const Setting* named = tomlTableAt(alone, keys_);
            return named != nullptr && named->children.empty();
        } catch (const InputError&) {
            return false; // a line of a longer value
        }
    }

    std::optional<std::size_t> lastLineOfTable() const {
        const auto found =
            std::ranges::find_if(lines_, [this](const std::string& line) { return isOwnHeader(line); });
        if (table() == nullptr || found == lines_.end())
            return std::nullopt;
        auto last = static_cast<std::size_t>(found - lines_.begin());
        for (const Setting& entry : table()->children)
            if (entry.type == Setting::Type::Text || entry.type == Setting::Type::Flag)
                last = std::max(last, static_cast<std::size_t>(entry.place.line) - 1);
        return last;
    }

    const std::string& file_;
    const TomlKeys& keys_;
    const Setting root_;
    const std::string mark_;
    const std::string end_;
    std::vector<std::string> lines_; ///< each with its end; edits keep their numbers
    /// A length and what replaces it, by line and byte. They are made last to first, so that none moves
    /// another.
    std::map<std::pair<std::size_t, std::size_t>, std::pair<std::size_t, std::string>, std::greater<>>
        inlineEdits_;
};

} // namespace

std::string withTomlEntries(const std::string& text, const std::string& file, const TomlKeys& table,
                            const std::vector<TomlEntry>& entries) {
    TomlLines lines(text, file, table);
    std::vector<TomlEntry> lacking;
    for (const TomlEntry& entry : entries) {
        if (const Setting* present = lines.table() != nullptr ? lines.table()->member(entry.key) : nullptr)
            lines.replace(*present, entry.value);
        else
            lacking.push_back(entry);
    }
    lines.add(lacking);
    return lines.text();
}

std::string withoutTomlEntries(const std::string& text, const std::string& file, const TomlKeys& table,
                               const std::function<bool(const Setting&)>& unwanted) {
    TomlLines lines(text, file, table);
    if (lines.table() == nullptr)
        return text;
    for (const Setting& entry : lines.table()->children)
        if ((entry.type == Setting::Type::Text || entry.type == Setting::Type::Flag) && unwanted(entry))
            lines.replace(entry, std::nullopt);
    return lines.text();
}

} // namespace grantscope
