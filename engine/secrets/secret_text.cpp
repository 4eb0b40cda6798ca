#include "engine/secrets/secret_text.h"

#include "engine/base/files.h"
#include "engine/base/json.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/secrets/lazy_regex.h"

#include <algorithm>
#include <deque>

namespace grantscope {
namespace {

struct SecretPattern {
    /// `form` has the fields that say where it applies. For a key, that is one of the assignments.
    SecretPattern(const Json& entry, const Json& form, const std::string& expression)
        : holds(entry.at("holds")), hints(entry.value("hints", std::vector<std::string>())),
          followedBy(form.value("then", "")), use(form.value("for", "")), weak(form.value("weak", false)),
          regex("(?m)" + expression) {
        if (entry.contains("unless"))
            unless.emplace(entry.at("unless"));
    }

    std::string holds;
    std::vector<std::string> hints;
    std::string followedBy;
    std::string use;
    bool weak;
    LazyRegex regex;
    std::optional<LazyRegex> unless;
};

struct SecretPatterns {
    Json data = Json::parse(resource("policy/value_patterns.json"), nullptr, true, true);
    LazyRegex placeholders{"(?i)" + data.at("placeholders").get<std::string>()};
    LazyRegex tokenNames{"(?i)" + data.at("token_names").get<std::string>()};
    LazyRegex harmlessNames{data.at("harmless_names")};
    LazyRegex harmlessValues{"(?i)" + data.at("harmless_values").get<std::string>()};
    LazyRegex tokenValues{data.at("token_values")};
    std::deque<SecretPattern> patterns;

    SecretPatterns() {
        for (const Json& entry : data.at("patterns"))
            patterns.emplace_back(entry, entry, entry.at("pattern"));
        for (const Json& key : data.at("keys"))
            for (const Json& form : data.at("assignments"))
                patterns.emplace_back(key, form,
                                      replaceEvery(form.at("pattern").get<std::string>(), "KEY",
                                                   "(?i:" + key.at("pattern").get<std::string>() + ')'));
    }
};

const SecretPatterns& secretPatterns() {
    static const SecretPatterns known;
    return known;
}

bool looksRandom(std::string_view value) {
    return value.size() >= 16 && value.find_first_of("0123456789") != std::string_view::npos &&
           value.find(' ') == std::string_view::npos;
}

// In `https://ci-token:PASSWORD@host/path`, the user's name reads as a key, whose value would run to the end.
TextSpan withoutHostOfAddress(std::string_view text, TextSpan span) {
    if (text.substr(span.end).starts_with('@'))
        return span; // the host follows it already
    constexpr std::size_t longestUser = 64;
    const std::size_t from = span.begin - std::min(span.begin, longestUser);
    static const RE2 user(R"(://[\w.-]*:$)", RE2::Latin1);
    const std::size_t at = text.substr(span.begin, span.end - span.begin).rfind('@');
    if (at != std::string_view::npos && at > 0 &&
        RE2::PartialMatch({text.data() + from, span.begin - from}, user))
        span.end = span.begin + at;
    return span;
}

/// One text, searched with one pattern after another.
class ValueSearch {
public:
    explicit ValueSearch(std::string_view text) : text_(text), folded_(asciiLowerCase(text)) {}

    /// Gives each value that is no placeholder to `take`, until that returns false.
    template <typename Take>
    void eachValue(const SecretPattern& pattern, Take take) const {
        const auto isHinted = [&](const std::string& hint) { return hasHint(hint, pattern.followedBy); };
        if (!pattern.hints.empty() && std::ranges::none_of(pattern.hints, isHinted))
            return;
        const RE2& regex = pattern.regex.compiled();
        std::vector<re2::StringPiece> groups(static_cast<std::size_t>(regex.NumberOfCapturingGroups()) + 1);
        for (std::size_t from = 0;
             regex.Match({text_.data(), text_.size()}, from, text_.size(), RE2::UNANCHORED, groups.data(),
                         static_cast<int>(groups.size()));
             from = spanOf(groups.front()).end)
            for (std::size_t group = 1; group < groups.size(); ++group) {
                const std::string_view value(groups[group].data(), groups[group].size());
                const bool counts = !value.empty() && !secretPatterns().placeholders.matchesAll(value) &&
                                    !(pattern.unless && pattern.unless->matchesAll(value));
                if (counts && !take(spanOf(groups[group]), value))
                    return;
            }
    }

private:
    // With `followedBy`, one of those characters must come later in the hint's word, or just after it.
    bool hasHint(const std::string& hint, const std::string& followedBy) const {
        for (std::size_t at = folded_.find(hint); at != std::string::npos; at = folded_.find(hint, at)) {
            const std::size_t wordEnd = std::min(folded_.find_first_of(" \t\n", at), folded_.size());
            const std::size_t next = std::min(folded_.find_first_not_of(" \t", wordEnd), folded_.size());
            const std::string_view rest =
                std::string_view(folded_).substr(at + hint.size(), next + 1 - at - hint.size());
            if (followedBy.empty() || rest.find_first_of(followedBy) != std::string_view::npos)
                return true;
            at = wordEnd;
        }
        return false;
    }

    TextSpan spanOf(re2::StringPiece part) const {
        const auto begin = static_cast<std::size_t>(part.data() - text_.data());
        return {begin, begin + part.size()};
    }

    std::string_view text_;
    std::string folded_;
};

} // namespace

std::optional<SecretSighting> secretInText(std::string_view text, Suspicion suspicion) {
    text = withoutByteOrderMark(text);
    const ValueSearch search(text);
    std::size_t first = std::string_view::npos;
    std::string_view holds;
    for (const SecretPattern& pattern : secretPatterns().patterns) {
        if (pattern.use == "removal" || (pattern.use == "named" && suspicion != Suspicion::Named))
            continue;
        search.eachValue(pattern, [&](TextSpan span, std::string_view value) {
            if (pattern.weak && suspicion == Suspicion::Slight && !looksRandom(value))
                return true;
            if (span.begin <= first) { // on a tie the later pattern wins, since a key names the kind best
                first = span.begin;
                holds = pattern.holds;
            }
            return false;
        });
    }
    if (holds.empty())
        return std::nullopt;
    return SecretSighting{holds, 1 + static_cast<int>(std::ranges::count(text.substr(0, first), '\n'))};
}

std::vector<TextSpan> secretValuesIn(std::string_view text, TextKind kind) {
    const std::size_t skipped = text.size() - withoutByteOrderMark(text).size();
    const ValueSearch search(text.substr(skipped));
    std::vector<TextSpan> spans;
    for (const SecretPattern& pattern : secretPatterns().patterns)
        if (kind == TextKind::File || (pattern.use != "files" && pattern.use != "named"))
            search.eachValue(pattern, [&](TextSpan span, std::string_view /*value*/) {
                spans.push_back(withoutHostOfAddress(text, {span.begin + skipped, span.end + skipped}));
                return true;
            });
    std::ranges::sort(spans, {}, &TextSpan::begin);
    std::vector<TextSpan> merged;
    for (const TextSpan& span : spans)
        if (merged.empty() || span.begin > merged.back().end)
            merged.push_back(span);
        else
            merged.back().end = std::max(merged.back().end, span.end);
    return merged;
}

std::vector<NamedSecret> namesOfSecretsIn(std::string_view text) {
    constexpr std::string_view separators = " \t\"'=:,<>({[";
    text = withoutByteOrderMark(text);
    std::vector<NamedSecret> names;
    std::size_t done = 0;
    int line = 1;
    for (const TextSpan& value : secretValuesIn(text, TextKind::File)) {
        std::string_view name = text.substr(done, value.begin - done);
        line += static_cast<int>(std::ranges::count(name, '\n'));
        name = name.substr(name.find_last_of("\r\n") + 1);
        name = name.substr(0, name.find_last_not_of(separators) + 1);
        // An inner colon belongs to the name, as in `//registry.example/:_authToken`.
        names.push_back({std::string(name.substr(name.find_last_of(" \t\"'=,<>({[") + 1)), line});
        line += static_cast<int>(std::ranges::count(text.substr(value.begin, value.end - value.begin), '\n'));
        done = value.end;
    }
    return names;
}

bool looksLikeToken(std::string_view name, std::string_view value) {
    return secretPatterns().tokenNames.matchesPart(name) || secretPatterns().tokenValues.matchesPart(value);
}

bool variableHoldsSecret(std::string_view name, const std::string& value) {
    const SecretPatterns& known = secretPatterns();
    return known.tokenValues.matchesPart(value) ||
           (known.tokenNames.matchesPart(name) && !known.harmlessNames.matchesAll(name) &&
            !known.harmlessValues.matchesAll(value) &&
            !(value.starts_with('/') && fileKind(value) != FileKind::Absent));
}

} // namespace grantscope
