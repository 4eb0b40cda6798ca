#pragma once

#include "engine/base/error.h"
#include "engine/base/files.h"

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// Where a node starts, counted from 0 and in bytes.
struct YamlPlace {
    int line = 0;
    int column = 0;
    int offset = 0;
};

struct YamlNode {
    enum class Type { Null, Scalar, List, Map };

    struct Member {
        const YamlNode* key = nullptr;
        const YamlNode* value = nullptr;
    };

    Type type = Type::Null;
    std::string text; ///< a scalar, or `null` or `~` as typed
    bool quoted = false;
    YamlPlace place;
    std::vector<const YamlNode*> items;
    std::vector<Member> members; ///< in order, with repeated keys kept and `<<` merged

    /// The first value of that key, unless it is absent or left blank.
    const YamlNode* find(std::string_view key) const;

    /// As find, for a key that may be left out: `null` and `~` then mean that it is.
    const YamlNode* findOptional(std::string_view key) const;

    /// Only an unquoted `true` or `false` is one: `no` stays text.
    std::optional<bool> boolean() const;

    bool isBlank() const { return type == Type::Null && text.empty(); }
    bool isText() const { return type == Type::Scalar || !text.empty(); }
};

/// One YAML document whose nodes know their places. An alias shares its anchor's node.
class YamlDocument {
public:
    static constexpr std::size_t sizeLimit = mebibyte;
    static constexpr std::size_t depthLimit = 32;
    /// The bytes of text, plus 8 for each node, once every alias is expanded.
    static constexpr std::size_t expansionLimit = 16 * mebibyte;

    /// What to do about a second document in the file.
    enum class Others { Refuse, Ignore };

    /// Throws InputError for bad syntax or past a limit. `text` must outlive the document.
    YamlDocument(std::string_view text, std::string_view file, Others others = Others::Refuse);
    YamlDocument(const YamlDocument&) = delete;
    YamlDocument& operator=(const YamlDocument&) = delete;

    const YamlNode& root() const { return *root_; }

    Problem problemAt(const YamlPlace& place, std::string message) const;

private:
    std::string_view fromLineOf(const YamlPlace& place) const;

    std::string_view text_;
    std::deque<YamlNode> nodes_;
    const YamlNode* root_ = nullptr;
};

} // namespace grantscope
