#pragma once

#include "engine/base/machine.h"

#include <string>
#include <vector>

// The door for text that is shown or stored: commands, notes, previews and logs lose their secrets here.
namespace grantscope {

/// What stands in a shown text where a secret's value was.
constexpr std::string_view redactedMark = "[redacted]";

/// Without each value that looks like a secret, or is assigned to a name that does.
std::string withoutSecrets(std::string_view text);

/// The same, and without the values of the operator's variables that look like tokens, wherever they stand.
std::string withoutSecrets(const Machine& machine, std::string_view text);

/// The same for a command's words, where a secret may also be the word after a flag such as `--token`.
std::vector<std::string> withoutSecrets(const Machine& machine, std::vector<std::string> words);

/// What may be shown of a variable's value.
std::string shownValueOf(const Machine& machine, std::string_view name, std::string_view value);

/// A settings file with a plain word for each secret value, so that it is still valid in its format. Nothing
/// if the file is only a key.
std::optional<std::string> copyWithoutSecrets(std::string_view text);

/// The lines of an .npmrc that map a scope, or all packages, to a registry, without any login in their
/// addresses.
std::string registryMappingsIn(std::string_view npmrc);

} // namespace grantscope
