#include "engine/policy/git/git_config.h"

#include "engine/base/files.h"

#include <algorithm>
#include <cctype>

namespace grantscope {
namespace {

class GitConfigParser {
public:
    explicit GitConfigParser(std::string_view text)
        : size_(text.size()), rest_(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0)) {}

    std::vector<GitSetting> parse() {
        std::vector<GitSetting> settings;
        std::string section;
        std::string subsection;
        while (skip(" \t\r\n"), !rest_.empty()) {
            if (take('[')) {
                section = readName();
                if (subsection = readUntil(']'); !subsection.empty())
                    section += ".*";
                continue;
            }
            const std::size_t begin = size_ - rest_.size();
            const std::string key = readName();
            skip(" \t");
            const bool assigns = !key.empty() && take('=');
            std::string value = readUntil('\n');
            if (!key.empty())
                settings.push_back({std::string(section).append(".").append(key),
                                    assigns ? std::move(value) : "true", subsection, begin,
                                    size_ - rest_.size()});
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

    std::size_t size_;
    std::string_view rest_;
};

} // namespace

std::vector<GitSetting> parseGitConfig(std::string_view text) {
    return GitConfigParser(text).parse();
}

std::vector<GitSetting> readGitConfig(const std::string& file) {
    return parseGitConfig(readRegularFile(file, mebibyte).value_or(""));
}

} // namespace grantscope
