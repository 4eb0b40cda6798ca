#include "engine/dialects/reading/shapes.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string_view describeShape(Shape shape) {
    switch (shape) {
    case Shape::Any:
        return "anything";
    case Shape::Flag:
        return "true or false";
    case Shape::Number:
        return "a number";
    case Shape::Text:
        return "a string";
    case Shape::Texts:
        return "a list of strings";
    case Shape::Tables:
        return "a list of tables";
    case Shape::List:
        return "a list";
    case Shape::Table:
    case Shape::OpenTable:
        return "a table";
    }
    return {};
}

bool hasShape(const Setting& setting, Shape shape) {
    using Type = Setting::Type;
    const auto isListOf = [&setting](Type type) {
        return setting.type == Type::List &&
               std::ranges::all_of(setting.children,
                                   [type](const Setting& item) { return item.type == type; });
    };
    switch (shape) {
    case Shape::Any:
        return true;
    case Shape::Flag:
        return setting.type == Type::Flag;
    case Shape::Number:
        return setting.type == Type::Number;
    case Shape::Text:
        return setting.type == Type::Text;
    case Shape::Texts:
        return isListOf(Type::Text);
    case Shape::Tables:
        return isListOf(Type::Table);
    case Shape::List:
        return setting.type == Type::List;
    default:
        return setting.type == Type::Table;
    }
}

std::string_view lastKeyOf(std::string_view path) {
    return path.substr(path.rfind('.') + 1);
}

// So that `deny_read` is recognised as `denyRead`.
std::string bareKey(std::string_view key) {
    std::string bare;
    for (const char letter : key)
        if (letter != '_' && letter != '-')
            bare += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return bare;
}

class ShapeChecker {
public:
    ShapeChecker(Reading& reading, std::span<const KeyShape> shapes, Flaw::Kind wrong)
        : reading_(reading), shapes_(shapes), wrong_(wrong) {}

    void check(Setting& table, const KeyShape& own) {
        const std::string prefix = own.path.empty() ? "" : std::string(own.path) + '.';
        reportRepeats(table);
        std::vector<Setting> kept;
        for (Setting& member : table.children) {
            const KeyShape* known = shapeAt(prefix + member.key);
            known = known != nullptr ? known : shapeAt(prefix + '*');
            if (known == nullptr) {
                reportUnknown(member, prefix, own.shape == Shape::Table);
            } else if (!hasShape(member, known->shape)) {
                reportWrong(member, known->shape);
                continue;
            } else if (known->shape == Shape::Table || known->shape == Shape::OpenTable) {
                check(member, *known);
            }
            kept.push_back(std::move(member));
        }
        table.children = std::move(kept);
    }

    const KeyShape* shapeAt(std::string_view path) const {
        const auto found = std::ranges::find(shapes_, path, &KeyShape::path);
        return found != shapes_.end() ? &*found : nullptr;
    }

    bool sound = true;

private:
    void reportRepeats(const Setting& table) {
        std::map<std::string_view, const Setting*> seen;
        for (const Setting& member : table.children)
            if (const Setting* earlier = std::exchange(seen[member.key], &member))
                reading_.flag(Flaw::Kind::NoEffect, earlier->place,
                              fmt::format("\"{}\" has no effect: it is given again on line {}, and only the "
                                          "last counts.",
                                          member.key, member.place.line));
    }

    void reportWrong(const Setting& member, Shape shape) {
        sound = false;
        reading_.flag(wrong_, member.place,
                      fmt::format("\"{}\" must be {}.", member.key, describeShape(shape)));
    }

    void reportUnknown(const Setting& member, const std::string& prefix, bool allAreKnown) {
        std::vector<std::string> siblings;
        std::string hint;
        for (const KeyShape& known : shapes_) {
            const std::string_view name = lastKeyOf(known.path);
            if (known.path.starts_with(prefix) && known.path.size() == prefix.size() + name.size())
                siblings.emplace_back(name);
            if (hint.empty() && !name.empty() && bareKey(name) == bareKey(member.key))
                hint = fmt::format("; it would work as {}", replaceEvery(known.path, "*", "NAME"));
        }
        if (hint.empty() && !allAreKnown)
            return;
        reading_.flag(bareKey(member.key).starts_with("deny") ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect,
                      member.place,
                      fmt::format("\"{}\" has no effect: {} {} drops a key that it does not know here{}",
                                  member.key, reading_.dialect.title, reading_.dialect.version,
                                  !hint.empty() ? hint + '.' : orFullStop(didYouMean(member.key, siblings))));
    }

    static std::string orFullStop(const std::string& question) { return question.empty() ? "." : question; }

    Reading& reading_;
    std::span<const KeyShape> shapes_;
    Flaw::Kind wrong_;
};

} // namespace

bool checkShapes(Reading& reading, Setting& root, std::span<const KeyShape> shapes, Flaw::Kind wrong) {
    ShapeChecker checker(reading, shapes, wrong);
    checker.check(root, *checker.shapeAt(""));
    return checker.sound;
}

} // namespace grantscope
