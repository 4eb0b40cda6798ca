#pragma once

#include "engine/policy/files/preset.h"
#include "engine/policy/rules/writable_ground.h"

namespace grantscope {

/// A directory that is of use only as a whole: a virtual environment, a conda prefix, a Python or Node.js,
/// global Node.js packages, a Git directory or its objects, or the project around a manifest such as
/// Cargo.toml.
struct Installation {
    std::string root;
    std::string marker; ///< the file by which it is known
    std::string_view kind;
};

/// The innermost one that holds the real path, and never home or one of its XDG directories.
std::optional<Installation> installationAround(const Machine& machine, const std::string& realPath);

/// Whether the directory is somebody's home, or a Windows profile.
bool looksLikeAHome(const std::string& directory);

/// Whether the programs in the directory's `bin` need the rest of it, which is then nobody's own files.
bool isInstallationPrefix(const std::string& directory);

/// If the preset asks for them, admits the installations that are activated, on PATH, or linked into a
/// directory on PATH in home. Nothing that a run can write is believed.
void admitInstallations(const Preset& preset, const Machine& machine, const WritableGround& ground,
                        RuleList& list);

} // namespace grantscope
