#include "engine/toolchain/completion.h"

#include "engine/base/text.h"
#include "engine/toolchain/schema.h"
#include "engine/toolchain/specification.h"

#include <algorithm>
#include <map>
#include <set>

namespace grantscope {
namespace {

class CompletionScanner {
public:
    explicit CompletionScanner(std::string_view text) : text_(text) {}

    std::vector<Suggestion> suggest() {
        while (at_ < text_.size())
            step();
        if (inText_)
            return {};
        if (!inFlow() && !lineHasKey_) {
            const bool holdsMappings = !dashed_ || childSection() != Section::None;
            if (holdsMappings)
                enterBlockMapping(column());
        }
        return frames_.back().key.empty() ? keys() : values();
    }

private:
    enum class Style { Block, FlowMap, FlowList };

    /// A mapping; or a flow list, which carries the section and key that hold it.
    struct Frame {
        Section section = Section::None;
        Style style = Style::Block;
        int indent = 0;
        std::string key;
        std::string kind;
        std::set<std::string> seen;
        bool pastFirstItem = false;
    };

    int column() const { return static_cast<int>(at_ - lineStart_); }
    bool inFlow() const { return frames_.back().style != Style::Block; }
    bool endsWord(std::size_t at) const { return at < text_.size() && trimmed(text_.substr(at, 1)).empty(); }
    void skipTo(std::string_view stops) { at_ = std::min(text_.find_first_of(stops, at_ + 1), text_.size()); }

    const SchemaKey* currentKey() const {
        return findNamed(schemaOf(frames_.back().section).keys, frames_.back().key);
    }

    Section childSection() const {
        if (frames_.back().section == Section::Parameters)
            return Section::Parameter;
        return currentKey() != nullptr ? currentKey()->holds : Section::None;
    }

    void push(Section section, Style style, int indent) {
        if (section == Section::Provider)
            names_.clear();
        if (section == Section::Tool)
            names_.erase(Referent::Parameter);
        frames_.push_back({section, style, indent});
    }

    void leaveBlocksPast(int indent) {
        while (frames_.back().indent > indent)
            frames_.pop_back();
    }

    void enterBlockMapping(int indent) {
        leaveBlocksPast(indent);
        if (frames_.back().indent < indent)
            push(childSection(), Style::Block, indent);
        frames_.back().key.clear();
    }

    void step() {
        const char next = text_[at_];
        inText_ = false;
        if (next == '#') {
            skipTo("\n");
            inText_ = true;
        } else if (next == '&' || next == '*' || next == '!') {
            skipTo(" \n,]}");
        } else if (next == '-' && endsWord(at_ + 1) && !inFlow()) {
            leaveBlocksPast(column());
            dashed_ = true;
            ++at_;
        } else if (punctuate(next)) {
            ++at_;
        } else {
            readScalar();
        }
    }

    bool punctuate(char mark) {
        if (mark == '\n') {
            lineStart_ = at_ + 1;
            lineHasKey_ = dashed_ = false;
        } else if (mark == '{') {
            push(frames_.size() == 1 && frames_[0].key.empty() ? Section::File : childSection(),
                 Style::FlowMap, 0);
        } else if (mark == '[') {
            frames_.push_back({frames_.back().section, Style::FlowList, 0, frames_.back().key});
        } else if ((mark == '}' || mark == ']') && inFlow()) {
            frames_.pop_back();
        } else if (mark == ',' && inFlow()) {
            frames_.back().pastFirstItem = true;
            if (frames_.back().style == Style::FlowMap)
                frames_.back().key.clear();
        } else {
            return endsWord(at_);
        }
        return true;
    }

    void readScalar() {
        const int indent = column();
        const std::size_t start = at_;
        const bool quoted = text_[at_] == '"' || text_[at_] == '\'';
        if (quoted) {
            skipTo(std::string{text_[start], '\n'});
            at_ += at_ < text_.size() && text_[at_] != '\n' ? 1 : 0;
        } else {
            do
                skipTo(inFlow() ? ":#\n,]}" : ":#\n");
            while (at_ < text_.size() &&
                   ((text_[at_] == ':' && !endsWord(at_ + 1)) || (text_[at_] == '#' && !endsWord(at_ - 1))));
        }
        std::string word(trimmed(text_.substr(start, at_ - start)));
        if (quoted)
            std::erase(word, text_[start]);
        if (at_ < text_.size() && text_[at_] == ':') {
            ++at_;
            onKey(word, indent);
        } else {
            inText_ = true;
            onValue(word);
        }
    }

    void onKey(const std::string& key, int indent) {
        if (!inFlow())
            enterBlockMapping(indent);
        lineHasKey_ = true;
        Frame& frame = frames_.back();
        frame.key = key;
        frame.seen.insert(key);
        if (frame.section == Section::Parameters)
            names_[Referent::Parameter].push_back(key);
    }

    void onValue(const std::string& value) {
        Frame& frame = frames_.back();
        if (frame.key == "kind")
            frame.kind = value;
        else if (frame.section == Section::Sandbox && frame.key == "programs")
            names_[Referent::Program].push_back(value);
        else if (frame.key == "name" && (frame.section == Section::Root || frame.section == Section::Value))
            names_[frame.section == Section::Root ? Referent::Root : Referent::Value].push_back(value);
    }

    std::vector<Suggestion> keys() const {
        const Frame& frame = frames_.back();
        std::vector<Suggestion> result;
        for (const SchemaKey& key : schemaOf(frame.section).keys)
            if (!frame.seen.contains(key.name) && (frame.kind.empty() || key.appliesTo(frame.kind)))
                result.push_back({key.name, key.help + (key.required ? " (required)" : ""), ": "});
        return result;
    }

    std::vector<Suggestion> values() {
        const SchemaKey* key = currentKey();
        std::vector<Suggestion> result;
        if (key == nullptr || (key->refersTo == Referent::Program && frames_.back().pastFirstItem))
            return result;
        for (const std::string& word : key->refersTo == Referent::None ? key->choices : names_[key->refersTo])
            result.push_back({word});
        return result;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t lineStart_ = 0;
    bool lineHasKey_ = false;
    bool dashed_ = false;
    bool inText_ = false; ///< the last thing read was a comment or a value, and it may go on
    std::vector<Frame> frames_{{Section::File}};
    std::map<Referent, std::vector<std::string>> names_;
};

} // namespace

std::vector<Suggestion> suggestInSpecification(std::string_view before) {
    return CompletionScanner(before).suggest();
}

} // namespace grantscope
