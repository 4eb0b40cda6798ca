#pragma once

#include "engine/secrets/secret_text.h"

// What names and places say about secrets, from resources/policy/secrets.json.
namespace grantscope {

struct NameSuspicion {
    Suspicion suspicion = Suspicion::None; ///< never Slight, which follows from a file's place
    std::string_view holds;                ///< for Named, such as `a token`
};

NameSuspicion suspicionOfName(std::string_view name);

/// Whether the name ends as a settings file's does, such as `.toml`.
bool hasSettingsEnding(std::string_view name);

/// Whether a directory of that name holds other people's code.
bool holdsPackages(std::string_view name);
/// Whether a directory of that name holds test data or bundled code, whose keys are likely made up.
bool holdsTestData(std::string_view name);

/// A file that is read wherever it lies.
struct KnownPlace {
    std::string path;  ///< as the denylist spells paths, and a `*` stays within one name
    std::string holds; ///< empty unless the file is listed whatever is found in it
};

struct SecretPlaces {
    std::vector<KnownPlace> files;
    std::vector<std::string> inInstallations; ///< settings files, relative to the top of any installation
    std::vector<std::string> packageStores; ///< directories of downloaded toolchains and packages, as `~/…`
    std::vector<std::string> packageMarkers; ///< names of entries that mark such a directory
    std::vector<std::string> system;         ///< nothing within these is searched
    std::vector<std::string> shared;         ///< these are not searched as a whole
};

const SecretPlaces& secretPlaces();

} // namespace grantscope
