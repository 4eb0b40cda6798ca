#pragma once

#include <optional>
#include <string>
#include <vector>

// What resources/policy/secrets.json says.
namespace grantscope {

/// What a file or directory of that name seems to hold, such as `a token`, if it looks like a secret.
std::optional<std::string_view> secretInName(std::string_view name);

/// Whether a directory of that name holds other people's code, whose names are no sign of a secret.
bool holdsPackages(std::string_view name);

/// Whether a file of that name is settings that now and then carry a secret, and so is worth reading.
bool namesSettings(std::string_view name);

/// Such files at fixed places, as `~/…` or absolute.
const std::vector<std::string>& settingsFiles();

/// Directories of downloaded toolchains and packages, as `~/…`.
const std::vector<std::string>& packageStores();

/// Directories of the operating system, too large to search for secrets.
const std::vector<std::string>& systemDirectories();

struct SecretHolder {
    std::string path;
    std::string holds;
};

/// Files that a preset admits although they can hold secrets.
const std::vector<SecretHolder>& secretHolders();

} // namespace grantscope
