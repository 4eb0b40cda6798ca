#include "engine/policy/git/git_config.h"

#include "engine/base/files.h"
#include "engine/base/machine.h"
#include "engine/base/text.h"

#include <algorithm>
#include <cctype>

namespace grantscope {
namespace {

class GitConfigParser {
public:
    explicit GitConfigParser(std::string_view text) : rest_(withoutByteOrderMark(text)) {}

    std::vector<GitSetting> parse() {
        std::vector<GitSetting> settings;
        std::string section;
        while (skip(" \t\r\n"), !rest_.empty()) {
            if (take('[')) {
                section = readName();
                if (!readUntil(']').empty())
                    section += ".*";
                continue;
            }
            const std::string key = readName();
            skip(" \t");
            const bool assigns = !key.empty() && take('=');
            std::string value = readUntil('\n');
            if (!key.empty())
                settings.push_back(
                    {std::string(section).append(".").append(key), assigns ? std::move(value) : "true"});
        }
        return settings;
    }

private:
    void skip(std::string_view characters) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
    }

    bool take(char wanted) {
        const bool found = rest_.starts_with(wanted);
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    char next() {
        const char c = rest_.front();
        rest_.remove_prefix(1);
        return c == '\r' && take('\n') ? '\n' : c;
    }

    std::string readName() {
        std::string name;
        while (!rest_.empty() &&
               (std::isalnum(static_cast<unsigned char>(rest_.front())) != 0 || rest_.front() == '-'))
            name += static_cast<char>(std::tolower(static_cast<unsigned char>(next())));
        return name;
    }

    std::string readUntil(char end) {
        std::string value;
        std::size_t kept = 0; // unquoted white space at the end is dropped
        bool quoted = false;
        skip(" \t");
        while (!rest_.empty()) {
            const char c = next();
            if (c == '\n' || (c == end && !quoted))
                break;
            if (!quoted && (c == '#' || c == ';')) {
                rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
                break;
            }
            if (c == '"')
                quoted = !quoted;
            else if (c != '\\' || rest_.empty())
                value += c;
            else if (const char escaped = next(); escaped != '\n')
                value += escaped == 'n' ? '\n' : escaped == 't' ? '\t' : escaped;
            if (quoted || (c != ' ' && c != '\t'))
                kept = value.size();
        }
        return value.substr(0, kept);
    }

    std::string_view rest_;
};

} // namespace

std::optional<std::string> GitSetting::path() const {
    constexpr std::string_view optional = ":(optional)";
    std::string named = value.substr(value.starts_with(optional) ? optional.size() : 0);
    // Git expands `~` but no variable.
    if (named.starts_with('$') || pathSpellingProblem(named))
        return std::nullopt;
    return named;
}

std::vector<GitSetting> parseGitConfig(std::string_view text) {
    return GitConfigParser(text).parse();
}

std::vector<GitSetting> readGitConfig(const std::string& file) {
    return parseGitConfig(readRegularFile(file, mebibyte).value_or(""));
}

} // namespace grantscope
