#include "engine/toolchain/yaml_document.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>
#include <sstream>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

namespace grantscope {
namespace {

std::string nestedTooDeep() {
    return fmt::format("nested too deep: the limit is {} levels", YamlDocument::depthLimit);
}

// yaml-cpp scans a whole flow collection before its first event, so a flood of brackets is caught here.
std::optional<std::size_t> findBracketFlood(std::string_view text) {
    constexpr std::size_t flood = 4096;
    std::size_t open = 0;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        if ((text[offset] == '[' || text[offset] == '{') && ++open > flood)
            return offset;
        if ((text[offset] == ']' || text[offset] == '}') && open > 0)
            --open;
    }
    return std::nullopt;
}

// yaml-cpp 0.7 lets a quotation run to the end of the file.
bool isUnclosedQuotation(std::string_view source) {
    if (!source.starts_with('"') && !source.starts_with('\''))
        return false;
    for (std::size_t index = 1; index < source.size(); ++index) {
        if (source[index] == source[0])
            return false;
        if (source[0] == '"' && source[index] == '\\')
            ++index;
    }
    return true;
}

class YamlTreeBuilder final : public YAML::EventHandler {
public:
    YamlTreeBuilder(std::string_view text, std::deque<YamlNode>& nodes) : text_(text), nodes_(nodes) {}

    const YamlNode* root() const { return root_; }

    void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        YamlNode& node = create(YamlNode::Type::Null, mark);
        const std::string_view source = sourceAt(mark).substr(0, 5);
        const std::string_view word = source.substr(0, source.find_first_of(" \t\r\n,]}"));
        if (word == "~" || word == "null" || word == "Null" || word == "NULL")
            node.text = word;
        else if (!open_.empty() && open_.back().key != nullptr)
            node.place = open_.back().key->place; // the mark is that of whatever follows
        finish({&node, nodeWeight}, anchor, mark);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto known = anchors_.find(anchor);
        if (known == anchors_.end())
            throw YAML::ParserException(mark, "an alias cannot stand inside its own anchor");
        if (open_.size() + known->second.depth > YamlDocument::depthLimit)
            throw YAML::ParserException(mark, nestedTooDeep());
        charge(known->second.weight, mark);
        finish(known->second, YAML::NullAnchor, mark);
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        if (isUnclosedQuotation(sourceAt(mark)))
            throw YAML::ParserException(mark, "this quotation is never closed");
        YamlNode& node = create(YamlNode::Type::Scalar, mark);
        node.text = value;
        node.quoted = tag == "!" || tag.ends_with(":str");
        charge(value.size(), mark);
        finish({&node, nodeWeight + value.size()}, anchor, mark);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        begin(YamlNode::Type::List, mark, anchor);
    }
    void OnSequenceEnd() override { end(); }

    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        begin(YamlNode::Type::Map, mark, anchor);
    }
    void OnMapEnd() override { end(); }

private:
    static constexpr std::size_t nodeWeight = 8;

    struct Subtree {
        YamlNode* node = nullptr;
        std::size_t weight = 0;
        std::size_t depth = 0;
    };

    struct OpenCollection {
        Subtree tree;
        YAML::anchor_t anchor = YAML::NullAnchor;
        YAML::Mark mark;
        const YamlNode* key = nullptr; ///< it waits for its value
        std::vector<const YamlNode*> merged;
    };

    std::string_view sourceAt(const YAML::Mark& mark) const {
        return text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
    }

    void charge(std::size_t weight, const YAML::Mark& mark) {
        weight_ += weight;
        if (weight_ > YamlDocument::expansionLimit)
            throw YAML::ParserException(mark, fmt::format("aliases expand past the limit of {} MiB",
                                                          YamlDocument::expansionLimit / mebibyte));
    }

    YamlNode& create(YamlNode::Type type, const YAML::Mark& mark) {
        charge(nodeWeight, mark);
        return nodes_.emplace_back(YamlNode{.type = type, .place = {mark.line, mark.column, mark.pos}});
    }

    void begin(YamlNode::Type type, const YAML::Mark& mark, YAML::anchor_t anchor) {
        if (open_.size() == YamlDocument::depthLimit)
            throw YAML::ParserException(mark, nestedTooDeep());
        open_.push_back({{&create(type, mark), nodeWeight, 1}, anchor, mark});
    }

    void end() {
        const OpenCollection closed = std::move(open_.back());
        open_.pop_back();
        if (!closed.merged.empty())
            merge(*closed.tree.node, closed.merged);
        finish(closed.tree, closed.anchor, closed.mark);
    }

    static void merge(YamlNode& map, const std::vector<const YamlNode*>& sources) {
        std::set<std::string_view> keys;
        for (const YamlNode::Member& member : map.members)
            keys.insert(member.key->text);
        for (const YamlNode* source : sources)
            for (const YamlNode::Member& member : source->members)
                if (keys.insert(member.key->text).second)
                    map.members.push_back(member);
    }

    void finish(const Subtree& tree, YAML::anchor_t anchor, const YAML::Mark& mark) {
        if (anchor != YAML::NullAnchor)
            anchors_[anchor] = tree;
        if (open_.empty()) {
            if (root_ != nullptr && !tree.node->isBlank())
                throw YAML::ParserException(mark, "a file holds one YAML document, and this starts another");
            root_ = root_ != nullptr ? root_ : tree.node;
            return;
        }
        OpenCollection& parent = open_.back();
        parent.tree.weight += tree.weight;
        parent.tree.depth = std::max(parent.tree.depth, tree.depth + 1);
        if (parent.tree.node->type == YamlNode::Type::List)
            parent.tree.node->items.push_back(tree.node);
        else if (parent.key == nullptr)
            parent.key = tree.node;
        else
            addMember(parent, *std::exchange(parent.key, nullptr), *tree.node, mark);
    }

    static void addMember(OpenCollection& map, const YamlNode& key, const YamlNode& value,
                          const YAML::Mark& mark) {
        if (key.text != "<<" || key.quoted) {
            map.tree.node->members.push_back({&key, &value});
            return;
        }
        for (const YamlNode* source :
             value.type == YamlNode::Type::List ? value.items : std::vector{&value}) {
            if (source->type != YamlNode::Type::Map)
                throw YAML::ParserException(mark, "<< merges a mapping or a list of mappings");
            map.merged.push_back(source);
        }
    }

    std::string_view text_;
    std::deque<YamlNode>& nodes_;
    std::vector<OpenCollection> open_;
    std::map<YAML::anchor_t, Subtree> anchors_;
    std::size_t weight_ = 0;
    const YamlNode* root_ = nullptr;
};

// Names first what cannot be seen on the line where parsing failed.
std::string plainYamlMessage(const std::string& message, std::string_view line, std::string_view before) {
    if (line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos)
        return "indent with spaces, not tabs";
    if (line.find("\xC2\xA0") != std::string_view::npos || before.find(":\xC2\xA0") != std::string_view::npos)
        return "a no-break space stands on or above this line; type an ordinary one";
    if (trimmed(line).find('\r') != std::string_view::npos)
        return "lines end with a bare carriage return; save the file with LF or CRLF";
    if (line.starts_with("```"))
        return "remove this Markdown fence";
    static const std::map<std::string, std::string> plainer{
        {YAML::ErrorMsg::END_OF_MAP, "this does not continue the mapping above; check its indentation"},
        {YAML::ErrorMsg::END_OF_SEQ, "this does not continue the list above; check its indentation"},
        {YAML::ErrorMsg::END_OF_MAP_FLOW, "a { before this point lacks a comma or its }"},
        {YAML::ErrorMsg::END_OF_SEQ_FLOW, "a [ before this point lacks a comma or its ]"},
        {YAML::ErrorMsg::MAP_VALUE,
         "a key cannot start here; check the indentation, or quote text that holds \": \""},
        {YAML::ErrorMsg::EOF_IN_SCALAR, "a quotation is never closed"}};
    const auto known = plainer.find(message);
    return known != plainer.end() ? known->second : message;
}

} // namespace

const YamlNode* YamlNode::find(std::string_view key) const {
    for (const Member& member : members)
        if (member.key->text == key)
            return member.value->isBlank() ? nullptr : member.value;
    return nullptr;
}

const YamlNode* YamlNode::findOptional(std::string_view key) const {
    const YamlNode* value = find(key);
    return value != nullptr && value->type != Type::Null ? value : nullptr;
}

std::optional<bool> YamlNode::boolean() const {
    if (!quoted && (text == "true" || text == "True" || text == "TRUE"))
        return true;
    if (!quoted && (text == "false" || text == "False" || text == "FALSE"))
        return false;
    return std::nullopt;
}

YamlDocument::YamlDocument(std::string_view text, std::string_view file, Others others)
    : text_(withoutByteOrderMark(text)) {
    if (text.size() > sizeLimit)
        throw InputError(file,
                         {{1, 1, fmt::format("larger than the limit of {} MiB", sizeLimit / mebibyte)}});
    if (const std::optional<std::size_t> offset = findBracketFlood(text_))
        throw InputError(file, {grantscope::problemAt(text_, *offset, nestedTooDeep())});

    std::istringstream stream{std::string(text_)};
    YamlTreeBuilder builder(text_, nodes_);
    try {
        YAML::Parser parser(stream);
        // One blank document may follow. The count is bounded because a stray comma yields them for ever.
        for (int count = 0; parser.HandleNextDocument(builder) && others == Others::Refuse; ++count)
            if (count == 2)
                throw InputError(file,
                                 {problemAt(nodes_.back().place, "unexpected text after the document")});
    } catch (const YAML::Exception& error) {
        const YamlPlace place = error.mark.is_null()
                                    ? YamlPlace()
                                    : YamlPlace{error.mark.line, error.mark.column, error.mark.pos};
        const std::string_view rest = fromLineOf(place);
        throw InputError(file,
                         {problemAt(place, plainYamlMessage(error.msg, rest.substr(0, rest.find('\n')),
                                                            text_.substr(0, text_.size() - rest.size())))});
    }
    root_ = builder.root() != nullptr ? builder.root() : &nodes_.emplace_back();
}

std::string_view YamlDocument::fromLineOf(const YamlPlace& place) const {
    return text_.substr(std::min(static_cast<std::size_t>(place.offset - place.column), text_.size()));
}

Problem YamlDocument::problemAt(const YamlPlace& place, std::string message) const {
    Problem problem =
        grantscope::problemAt(fromLineOf(place), static_cast<std::size_t>(place.column), std::move(message));
    problem.line = place.line + 1;
    return problem;
}

} // namespace grantscope
