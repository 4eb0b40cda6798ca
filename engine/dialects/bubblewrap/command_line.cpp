#include "engine/dialects/bubblewrap/command_line.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

class ShellScanner {
public:
    ShellScanner(std::string_view text, const std::string& file, const Machine& machine,
                 const std::string& directory)
        : text_(text), place_{file, 1, 1}, variables_(machine.environment()),
          offset_(text.size() - withoutByteOrderMark(text).size()) {
        variables_["PWD"] = directory;
    }

    std::vector<ShellWord> findCommand() {
        std::vector<ShellWord> found;
        while (offset_ < text_.size()) {
            const std::string_view line = trimmed(rest().substr(0, rest().find('\n')));
            if (std::ranges::find(exportedScriptLogic, line) != exportedScriptLogic.end()) {
                variables_["start"] = variables_["PWD"];
                skipLine();
                continue;
            }
            std::vector<ShellWord> words = scanCommand();
            if (words.empty() || words.front().text == "set" || assigns(words))
                continue;
            const auto program = std::ranges::find_if(words, [](const ShellWord& word) {
                return word.text != "exec" && word.text != "+" && word.text != "env" && word.text != "-i" &&
                       word.text.find('=') == std::string::npos;
            });
            if (program == words.end() || baseName(program->text) != "bwrap" || !found.empty())
                refuse(words.front().place, fmt::format("the command \"{}\"", words.front().text));
            found.assign(program, words.end());
        }
        if (found.empty())
            throw InputError(place_.file, {{0, 0, "it holds no bwrap command"}});
        return found;
    }

private:
    std::string_view rest() const { return text_.substr(offset_); }

    [[noreturn]] void refuse(const Place& place, std::string_view what) const {
        throw InputError(
            place.file,
            {{place.line, place.column,
              fmt::format("only a literal bwrap command can be read, and {} would have to be run. To "
                          "capture the arguments, run `bash -x SCRIPT true` and save the line that "
                          "begins with `+ bwrap` or `+ exec bwrap`",
                          what)}});
    }

    [[noreturn]] void fail(std::string message) const {
        throw InputError(place_.file, {{place_.line, place_.column, std::move(message)}});
    }

    char take() {
        const char next = text_[offset_++];
        place_.line += next == '\n' ? 1 : 0;
        place_.column = next == '\n' ? 1 : place_.column + 1;
        return next;
    }

    bool skip(std::string_view expected) {
        if (!rest().starts_with(expected))
            return false;
        for (std::size_t count = 0; count < expected.size(); ++count)
            take();
        return true;
    }

    bool skipContinuation() { return skip("\\\n") || skip("\\\r\n"); }

    void skipLine() {
        while (offset_ < text_.size() && take() != '\n') {
        }
    }

    bool assigns(const std::vector<ShellWord>& words) {
        static const RE2 assignment(R"((?s)([A-Za-z_]\w*)=(.*))", RE2::Latin1);
        Environment assigned;
        for (const ShellWord& word : words) {
            std::string name, value;
            if (RE2::FullMatch(word.text, assignment, &name, &value))
                assigned[name] = value.starts_with("~/") ? variables_["HOME"] + value.substr(1) : value;
            else if (word.text != "export" && word.text != "readonly")
                return false;
        }
        assigned.merge(variables_);
        variables_ = std::move(assigned);
        return true;
    }

    // To the end of the line, or to the brace that ends a `${NAME+…}`.
    std::vector<ShellWord> scanCommand(char end = '\n') {
        std::vector<ShellWord> words;
        while (offset_ < text_.size() && !skip({&end, 1})) {
            if (skip(" ") || skip("\t") || skip("\r") || skipContinuation())
                continue;
            if (rest().starts_with('#')) {
                skipLine();
                break;
            }
            if (end != '\n' || !scanOptionalWords(words))
                scanWord(words, end);
        }
        return words;
    }

    bool scanOptionalWords(std::vector<ShellWord>& words) {
        static const RE2 opening(R"((\$\{(\w+)(:?)\+))");
        re2::StringPiece input(rest().data(), rest().size());
        std::string whole, name, colon;
        if (!RE2::Consume(&input, opening, &whole, &name, &colon))
            return false;
        skip(whole);
        const auto known = variables_.find(name);
        const bool given = known != variables_.end() && (colon.empty() || !known->second.empty());
        unsetIsEmpty_ = !given;
        std::vector<ShellWord> optional = scanCommand('}');
        unsetIsEmpty_ = false;
        if (given)
            std::ranges::move(optional, std::back_inserter(words));
        return true;
    }

    void scanWord(std::vector<ShellWord>& words, char end) {
        ShellWord word{{}, place_, offset_};
        if (rest().starts_with("~/") || rest().starts_with("~ ") || rest() == "~" ||
            rest().starts_with("~\n")) {
            take();
            word.text = variables_["HOME"];
        }
        while (offset_ < text_.size() && text_[offset_] != end &&
               std::string_view(" \t\r").find(text_[offset_]) == std::string_view::npos) {
            const Place at = place_;
            if (skipContinuation())
                continue;
            const char next = take();
            if (next == '\'' || next == '"')
                scanQuoted(next, word.text);
            else if (next == '\\' && offset_ < text_.size())
                word.text += take();
            else if (next == '$')
                word.text += scanExpansion(at, false);
            else if (std::string_view("|&;<>()`*?[{\n").find(next) != std::string_view::npos)
                refuse(at, fmt::format("what begins with {}", printable({&next, 1})));
            else
                word.text += next;
        }
        if ((expanded_ += word.text.size()) > 4 * settingsSizeLimit)
            fail("its variables expand past the limit of 4 MiB");
        words.push_back(std::move(word));
    }

    void scanQuoted(char quote, std::string& text) {
        const Place opened = place_;
        while (!skip({&quote, 1})) {
            if (offset_ == text_.size())
                throw InputError(opened.file,
                                 {{opened.line, opened.column - 1, "this quote is never closed"}});
            const Place at = place_;
            if (quote == '"' && skipContinuation())
                continue;
            const char next = take();
            if (quote == '"' && next == '$')
                text += scanExpansion(at, true);
            else if (quote == '"' && next == '`')
                refuse(at, "what begins with `");
            else if (quote == '"' && next == '\\' && rest().substr(0, 1).find_first_of("$`\"\\") == 0)
                text += take();
            else
                text += next;
        }
    }

    // How shellQuote spells a name with odd bytes: plain text and octal escapes.
    std::string scanPrinted(const Place& at) {
        std::string text;
        while (!skip("')")) {
            unsigned char byte = 0;
            if (rest().size() >= 4 && rest().starts_with('\\') &&
                std::from_chars(rest().data() + 1, rest().data() + 4, byte, 8).ptr == rest().data() + 4) {
                skip(rest().substr(0, 4));
                text += static_cast<char>(byte);
            } else if (rest().empty() || rest().substr(0, 1).find_first_of("\\%'") == 0) {
                refuse(at, "printf");
            } else {
                text += take();
            }
        }
        return text;
    }

    // After a dollar sign.
    std::string scanExpansion(const Place& at, bool quoted) {
        static const RE2 variable(R"(([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-([^}"'`\\]*))?\})", RE2::Latin1);
        if (skip("@") || skip("*") || skip("{@}") || skip("1"))
            return "COMMAND";
        if (skip("(pwd)") || skip("(pwd -P)"))
            return variables_["PWD"];
        if (quoted && skip("(printf '"))
            return scanPrinted(at);
        re2::StringPiece input(rest().data(), rest().size());
        std::string bare, braced;
        re2::StringPiece fallback;
        if (!RE2::Consume(&input, variable, &bare, &braced, &fallback))
            refuse(at, "what begins with $");
        skip(rest().substr(0, rest().size() - input.size()));
        const auto known = variables_.find(bare + braced);
        std::string value = known != variables_.end() ? known->second : "";
        if (value.empty() && fallback.data() != nullptr)
            value = replaceEvery({fallback.data(), fallback.size()}, "$HOME", variables_["HOME"]);
        else if (known == variables_.end() && !unsetIsEmpty_)
            throw InputError(
                at.file, {{at.line, at.column,
                           fmt::format("${} is not set here; set it, or write its value", bare + braced)}});
        if ((!quoted && value.find_first_of(" \t\n*?[") != std::string::npos) ||
            (known == variables_.end() && value.find('$') != std::string::npos))
            refuse(at, fmt::format("the expansion of ${}", bare + braced));
        if ((expanded_ += value.size()) > 4 * settingsSizeLimit)
            fail("its variables expand past the limit of 4 MiB");
        return value;
    }

    std::string_view text_;
    Place place_;
    Environment variables_;
    std::size_t offset_;
    std::size_t expanded_ = 0;
    bool unsetIsEmpty_ = false;
};

} // namespace

std::vector<ShellWord> readBubblewrapCommand(std::string_view text, const std::string& file,
                                             const Machine& machine, const std::string& directory) {
    return ShellScanner(text, file, machine, directory).findCommand();
}

} // namespace grantscope
