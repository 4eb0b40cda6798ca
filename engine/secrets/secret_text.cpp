#include "engine/secrets/secret_text.h"

#include "engine/base/descriptor.h"
#include "engine/base/files.h"
#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <algorithm>
#include <deque>
#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

namespace grantscope {
namespace {

// What follows a setting's name: a quoted value, or one word that ends the line. So prose does not count.
constexpr std::string_view assignedValue =
    R"re(["']?[ \t]*[:=][ \t]*(?:"([^"\r\n]+)"|'([^'\r\n]+)'|([^\s"'=][^\s"']*)[ \t]*(?:\r|$|[ \t][#;])))re";

struct SecretPattern {
    SecretPattern(std::string what, const std::string& expression)
        : holds(std::move(what)), regex("(?m)" + expression, RE2::Latin1) {}

    std::string holds;
    RE2 regex;
};

struct SecretPatterns {
    Json data = Json::parse(resource("policy/secret_text.json"), nullptr, true, true);
    RE2 placeholders{"(?i)" + data.at("placeholders").get<std::string>(), RE2::Latin1};
    std::deque<SecretPattern> patterns;

    SecretPatterns() {
        for (const Json& entry : data.at("patterns"))
            patterns.emplace_back(entry.at("holds"), entry.at("pattern"));
        for (const Json& entry : data.at("keys"))
            patterns.emplace_back(
                entry.at("holds"),
                fmt::format("(?i:{}){}", entry.at("pattern").get<std::string>(), assignedValue));
    }

    // The offset of the first value that is no placeholder.
    std::size_t firstValue(const RE2& regex, std::string_view text) const {
        const re2::StringPiece whole(text.data(), text.size());
        std::vector<re2::StringPiece> groups(static_cast<std::size_t>(regex.NumberOfCapturingGroups()) + 1);
        const auto offsetOf = [&text](re2::StringPiece part) {
            return static_cast<std::size_t>(part.data() - text.data());
        };
        for (std::size_t from = 0; regex.Match(whole, from, text.size(), RE2::UNANCHORED, groups.data(),
                                               static_cast<int>(groups.size()));
             from = offsetOf(groups.front()) + groups.front().size())
            for (std::size_t group = 1; group < groups.size(); ++group)
                if (!groups[group].empty() && !RE2::FullMatch(groups[group], placeholders))
                    return offsetOf(groups[group]);
        return std::string_view::npos;
    }
};

} // namespace

std::optional<SecretSighting> secretInText(std::string_view text) {
    static const SecretPatterns known;
    text = withoutByteOrderMark(text);
    std::size_t first = std::string_view::npos;
    std::string_view holds;
    for (const SecretPattern& pattern : known.patterns)
        if (const std::size_t offset = known.firstValue(pattern.regex, text); offset < first) {
            first = offset;
            holds = pattern.holds;
        }
    if (holds.empty())
        return std::nullopt;
    return SecretSighting{holds, 1 + static_cast<int>(std::ranges::count(text.substr(0, first), '\n'))};
}

std::optional<SecretSighting> secretInFile(const std::string& path) {
    if (targetKind(path) != FileKind::Regular)
        return std::nullopt;
    // It may have become a pipe since, and must not hang us.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    std::string text(secretReadLimit, '\0');
    const ssize_t size = file ? TEMP_FAILURE_RETRY(::pread(file.get(), text.data(), text.size(), 0)) : 0;
    text.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
    return text.find('\0') == std::string::npos ? secretInText(text) : std::nullopt;
}

} // namespace grantscope
