#include "engine/dialects/reading/setting.h"

#include "engine/base/json.h"
#include "engine/base/json_source.h"
#include "engine/base/text.h"
#include "engine/dialects/reading/older_toml.h"

#include <algorithm>
#include <re2/re2.h>
#include <toml++/toml.h>

namespace grantscope {
namespace {

Setting::Type settingTypeOf(JsonNode::Type type) {
    switch (type) {
    case JsonNode::Type::Null:
        return Setting::Type::Other;
    case JsonNode::Type::Boolean:
        return Setting::Type::Flag;
    case JsonNode::Type::Number:
        return Setting::Type::Number;
    case JsonNode::Type::String:
        return Setting::Type::Text;
    case JsonNode::Type::Array:
        return Setting::Type::List;
    case JsonNode::Type::Object:
        return Setting::Type::Table;
    }
    return {};
}

class JsonSettingBuilder {
public:
    JsonSettingBuilder(std::string_view text, const std::string& file) : text_(text), place_{file, 1, 1} {}

    Setting build(const JsonNode& node, bool isMember) {
        Setting setting{settingTypeOf(node.type), node.key, node.text};
        setting.place = advanceTo(isMember ? node.keyBegin : node.begin);
        setting.children.reserve(node.children.size());
        for (const JsonNode& child : node.children)
            setting.children.push_back(build(child, setting.type == Setting::Type::Table));
        return setting;
    }

private:
    // Nodes come in the order of the text, so it is walked only once.
    const Place& advanceTo(std::size_t offset) {
        for (; offset_ < offset; ++offset_) {
            const bool continuesCharacter = (static_cast<unsigned char>(text_[offset_]) & 0xC0U) == 0x80U;
            place_.line += text_[offset_] == '\n' ? 1 : 0;
            place_.column = text_[offset_] == '\n' ? 1 : place_.column + (continuesCharacter ? 0 : 1);
        }
        return place_;
    }

    std::string_view text_;
    Place place_;
    std::size_t offset_ = 0;
};

Place placeInToml(const OlderToml& older, const toml::source_region& region, const std::string& file) {
    const auto [line, column] =
        older.originOf({static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)});
    return {file, line, column};
}

Setting settingOfToml(const OlderToml& older, const toml::node& node, const Place& place, std::size_t depth) {
    if (depth > JsonSource::depthLimit)
        throw InputError(place.file,
                         {{place.line, place.column, "nested deeper than the limit of 32 levels"}});
    Setting setting{.type = Setting::Type::Other, .place = place};
    if (const toml::table* table = node.as_table()) {
        setting.type = Setting::Type::Table;
        for (const auto& [key, value] : *table) {
            setting.children.push_back(
                settingOfToml(older, value, placeInToml(older, key.source(), place.file), depth + 1));
            setting.children.back().key = key.str();
        }
        std::ranges::stable_sort(setting.children, {}, [](const Setting& child) { return child.place.line; });
    } else if (const toml::array* array = node.as_array()) {
        setting.type = Setting::Type::List;
        setting.children.reserve(array->size());
        for (const toml::node& item : *array)
            setting.children.push_back(
                settingOfToml(older, item, placeInToml(older, item.source(), place.file), depth + 1));
    } else if (const auto* text = node.as_string()) {
        setting.type = Setting::Type::Text;
        setting.text = text->get();
    } else if (const auto* flag = node.as_boolean()) {
        setting.type = Setting::Type::Flag;
        setting.text = flag->get() ? "true" : "false";
    } else if (const auto* number = node.as_integer()) {
        setting.type = Setting::Type::Number;
        setting.text = std::to_string(number->get());
    }
    return setting;
}

// The parser makes a table for each part of a key, and would overflow the stack on thousands.
void refuseEndlessKeys(std::string_view text, const std::string& file) {
    static const RE2 endless(R"re(((?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){16}[=\]]))re",
                             RE2::Latin1);
    re2::StringPiece found;
    if (RE2::PartialMatch({text.data(), text.size()}, endless, &found))
        throw InputError(file, {problemAt(text, static_cast<std::size_t>(found.data() - text.data()),
                                          "a key has more than the limit of 16 parts")});
}

} // namespace

const Setting* Setting::member(std::string_view name) const {
    const auto found = std::ranges::find(children.rbegin(), children.rend(), name, &Setting::key);
    return type == Type::Table && found != children.rend() ? &*found : nullptr;
}

const Setting* Setting::find(std::string_view dottedPath) const {
    const Setting* setting = this;
    for (const std::string_view name : splitText(dottedPath, '.'))
        if (setting != nullptr)
            setting = setting->member(name);
    return setting;
}

const std::vector<Setting>& Setting::itemsAt(std::string_view dottedPath) const {
    static const std::vector<Setting> none;
    const Setting* setting = find(dottedPath);
    return setting != nullptr ? setting->children : none;
}

bool Setting::isTrue(std::string_view dottedPath) const {
    const Setting* setting = find(dottedPath);
    return setting != nullptr && setting->type == Type::Flag && setting->text == "true";
}

std::string_view Setting::textAt(std::string_view dottedPath) const {
    const Setting* setting = find(dottedPath);
    return setting != nullptr ? std::string_view(setting->text) : std::string_view();
}

std::optional<Setting> Setting::take(std::string_view dottedPath) {
    const std::size_t dot = dottedPath.find('.');
    const std::string_view name = dottedPath.substr(0, dot);
    const auto found = std::ranges::find(children.rbegin(), children.rend(), name, &Setting::key);
    if (type != Type::Table || found == children.rend())
        return std::nullopt;
    if (dot != std::string_view::npos)
        return found->take(dottedPath.substr(dot + 1));
    Setting taken = *found;
    std::erase_if(children, [name](const Setting& child) { return child.key == name; });
    return taken;
}

Setting parseJsonSettings(std::string_view text, const std::string& file) {
    text = withoutByteOrderMark(text);
    JsonSource source(text, file);
    source.expect(source.root(), JsonNode::Type::Object, "the file");
    source.throwProblems();
    return JsonSettingBuilder(text, file).build(source.root(), false);
}

std::optional<Place> firstJsonComment(std::string_view text, const std::string& file) {
    bool inString = false;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        if (text[offset] == '\\') {
            ++offset;
        } else if (text[offset] == '"') {
            inString = !inString;
        } else if (text[offset] == '/' && !inString) {
            const Problem found = problemAt(text, offset, {});
            return Place{file, found.line, found.column};
        }
    }
    return std::nullopt;
}

Setting parseTomlSettings(std::string_view text, const std::string& file) {
    refuseEndlessKeys(text, file);
    const OlderToml older(withoutByteOrderMark(text));
    try {
        return settingOfToml(older, toml::parse(older.text()), {file}, 0);
    } catch (const toml::parse_error& error) {
        const Place place = placeInToml(older, error.source(), file);
        throw InputError(file,
                         {{place.line, place.column, "not valid TOML: " + std::string(error.description())}});
    }
}

std::string quotedSetting(std::string_view text) {
    // Not dumpJson, whose surrogate pairs TOML forbids.
    return replaceEvery(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace), "\x7f", "\\u007f");
}

} // namespace grantscope
