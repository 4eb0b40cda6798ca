#include "engine/toolchain/fact_pattern.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {

std::string patternForRe2(std::string_view pattern) {
    static const RE2 codePoint(R"(\\(?:[uU]\{([[:xdigit:]]+)\}|u([[:xdigit:]]{4})|U([[:xdigit:]]{8})))");
    static const RE2 layout(R"(\s+|#[^\n]*)");
    static const RE2 namedGroup(R"(\(\?P?<[\pL_][\pL\pN_.\[\]]*>)");
    static const RE2 flagGroup(R"(\(\?([imsUux]*)(?:-([imsUux]+))?([:)]))");
    static const RE2 escapeOrClass(R"((?s)(\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]))");

    std::string result;
    bool verbose = false;
    for (re2::StringPiece rest(pattern.data(), pattern.size()); !rest.empty();) {
        std::string first;
        std::string second;
        std::string third;
        if (verbose && RE2::Consume(&rest, layout))
            continue;
        if (RE2::Consume(&rest, codePoint, &first, &second, &third)) {
            result += fmt::format("\\x{{{}{}{}}}", first, second, third);
        } else if (RE2::Consume(&rest, namedGroup)) {
            result += '('; // only the first group counts, whatever its name
        } else if (RE2::Consume(&rest, flagGroup, &first, &second, &third)) {
            verbose =
                (verbose || first.find('x') != std::string::npos) && second.find('x') == std::string::npos;
            for (std::string* flags : {&first, &second})
                std::erase_if(*flags, [](char flag) { return flag == 'x' || flag == 'u'; });
            result += fmt::format("(?{}{}{}{}", first, second.empty() ? "" : "-", second, third);
        } else if (RE2::Consume(&rest, escapeOrClass, &first)) {
            RE2::GlobalReplace(&first, codePoint, R"(\\x{\1\2\3})");
            result += first;
        } else {
            result += rest[0];
            rest.remove_prefix(1);
        }
    }
    return result;
}

} // namespace grantscope
