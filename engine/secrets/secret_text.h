#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

// What resources/policy/secret_text.json says. No part of a file's text leaves these functions.
namespace grantscope {

/// Only this much of a file is read.
constexpr std::size_t secretReadLimit = std::size_t{256} * 1024;

struct SecretSighting {
    std::string_view holds; ///< such as `a token`
    int line = 0;
};

/// The first secret in the text. A reference such as `${TOKEN}` is none.
std::optional<SecretSighting> secretInText(std::string_view text);

/// The same for the start of a regular file. Nothing if it cannot be read, or is not text.
std::optional<SecretSighting> secretInFile(const std::string& path);

} // namespace grantscope
