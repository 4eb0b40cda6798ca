#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a secret looks like inside a text, as resources/policy/value_patterns.json says.
namespace grantscope {

/// How much a file's name and place suggest that it holds a secret. The less they do, the more a value must
/// look like one to count.
enum class Suspicion { None, Slight, Settings, Named };

struct SecretSighting {
    std::string_view holds; ///< such as `a token`
    int line = 0;
};

/// The first secret in a file's text. A reference such as `${TOKEN}` is none.
std::optional<SecretSighting> secretInText(std::string_view text, Suspicion suspicion = Suspicion::Named);

struct TextSpan {
    std::size_t begin = 0;
    std::size_t end = 0;
};

enum class TextKind { File, Shown };

/// Every value that is or may well be a secret, in order and without overlaps.
std::vector<TextSpan> secretValuesIn(std::string_view text, TextKind kind);

struct NamedSecret {
    std::string name; ///< the word before the value on its line, such as `API_TOKEN`; it may be empty
    int line = 0;
};

/// What each of a file's secrets is called. A name holds no part of any of them.
std::vector<NamedSecret> namesOfSecretsIn(std::string_view text);

/// Whether a variable looks like a token, by its name or by its value.
bool looksLikeToken(std::string_view name, std::string_view value);

/// The same, but not for a switch, the path of a file, or one of a desktop's many session variables.
bool variableHoldsSecret(std::string_view name, const std::string& value);

} // namespace grantscope
