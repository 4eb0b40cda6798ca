#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <re2/re2.h>
#include <string>
#include <string_view>

namespace grantscope {

/// A regular expression over bytes that is compiled when first used, so that a run's start pays only for
/// those that it needs.
class LazyRegex {
public:
    explicit LazyRegex(std::string expression) : expression_(std::move(expression)) {}

    const RE2& compiled() const {
        std::call_once(once_, [this] { regex_.emplace(expression_, RE2::Latin1); });
        return *regex_;
    }

    // Abseil's string_view, which newer RE2 takes, does not convert from the standard one on Debian.
    bool matchesAll(std::string_view text) const {
        return RE2::FullMatch({text.data(), text.size()}, compiled());
    }
    bool matchesPart(std::string_view text) const {
        return RE2::PartialMatch({text.data(), text.size()}, compiled());
    }

private:
    std::string expression_;
    mutable std::once_flag once_;
    mutable std::optional<RE2> regex_;
};

inline std::string asciiLowerCase(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](char c) {
        return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    });
    return lower;
}

} // namespace grantscope
