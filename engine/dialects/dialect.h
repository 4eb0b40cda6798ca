#pragma once

#include "engine/base/machine.h"

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

// The words that all other sandboxes share. sandboxes.h loads one.
namespace grantscope {

class Channel;
class Elsewhere;
class ForeignPolicy;
class Policy;
class Reading;
struct Export;
struct OfflineCommand;
struct Setting;
struct SettingsChange;
struct SettingsFile;
enum class GlobSyntax;

struct ExportFormat {
    std::string_view name; ///< for --format
    std::string_view title;
    std::string_view fileName;
    Export (*write)(const Policy&);
    bool everRun = false;           ///< the tests run it under its real program
    std::string_view commentMarker; ///< if it has comments, in which the notes then travel with the file
    /// Puts what `write` gave into a settings file. Null for a format that is a file by itself. With
    /// `elsewhere`, the file serves every project, and must get nothing that those could not reach before.
    void (*merge)(SettingsChange&, const std::string& exported, const Elsewhere* elsewhere) = nullptr;
    std::string_view forOneProject; ///< how to give an export to one project alone, in words
};

/// All that is particular to another sandbox whose settings Grantscope reads. Each folder has one such
/// record, and dialect.cpp lists them.
struct Dialect {
    std::string_view name; ///< for --sandbox
    std::string_view title;
    std::string_view version; ///< that its rules were checked against
    std::string_view program;
    bool takesOverrides = false; ///< a profile and settings on its command line
    GlobSyntax patterns;         ///< by which an import expands a pattern that we cannot write

    /// The files that it looks for, weakest first, without reading any. Null if it has none of its own.
    std::vector<SettingsFile> (*files)(const Reading&) = nullptr;
    /// Fills the reading and gives its channels, the shell first.
    std::vector<std::unique_ptr<const Channel>> (*read)(Reading&) = nullptr;
    /// Throws for bad syntax. Null if its settings are a command line.
    Setting (*parse)(std::string_view text, const std::string& file) = nullptr;
    /// Whether a file is its by the name alone. Null if no name says so.
    bool (*recognisesName)(std::string_view path) = nullptr;
    /// Asked only if no dialect knows the name. `json` is null unless the text parses as JSON.
    bool (*recognisesText)(std::string_view path, std::string_view text, const Setting* json) = nullptr;
    /// In a sentence, what to do so that the real path is refused.
    std::string (*adviseClosing)(const ForeignPolicy&, const std::string& realPath) = nullptr;
    /// Does that in the user's file for each path, and notes whatever else the edit changes.
    void (*close)(const ForeignPolicy&, SettingsChange&, const std::vector<std::string>& realPaths) = nullptr;
    ExportFormat exported;
    /// Flags the secret variables, sockets and programs outside the sandbox, once the files have been read.
    void (*flagWaysOut)(Reading&, const Channel& shell) = nullptr;
    /// Null unless its program can run one command in the sandbox with no account and no network.
    OfflineCommand (*offlineCommand)(const ForeignPolicy&) = nullptr;

    /// `checked against srt 0.0.84`
    std::string basis() const;
};

std::span<const Dialect> dialects();

/// Throws for an unknown name.
const Dialect& dialectNamed(std::string_view name);

/// Which sandbox to read, and how it would be started. Nothing has been read yet.
struct SandboxOptions {
    std::string name;
    std::optional<std::string> workspace; ///< where the program starts; default: the current directory
    std::optional<std::string> file;      ///< in place of the user's own
    std::optional<std::string> profile;   ///< Codex's --profile
    std::vector<std::string> overrides;   ///< Codex's --config KEY=VALUE
    std::optional<std::string> mode;      ///< Claude Code's --permission-mode
    bool alone = false;                   ///< leave out every file but the user's
    std::string systemDirectory = "/etc";
    /// Unsaved texts by absolute path, each read in place of its file.
    std::map<std::string, std::string> drafts;

    bool operator==(const SandboxOptions&) const = default;
};

/// Lines and columns count from 1; line 0 means the whole file.
struct Place {
    std::string file;
    int line = 0;
    int column = 0;

    /// `~/file:4`
    std::string text(const Machine& machine) const;
    bool operator==(const Place&) const = default;
};

/// A file that the program looks for.
struct SettingsFile {
    std::string path;
    std::string scope; ///< `user`, `project`, `managed`, …
    bool exists = false;
    std::string whySkipped; ///< empty unless it exists and does not count
    std::string text;       ///< as it was read; never show it, since it may hold a secret
};

/// Something that a sandbox's settings run or reach outside it.
struct OutsideCommand {
    std::string text; ///< all that the settings say of it, without secrets; to compare, and never to show
    Place place;

    bool operator==(const OutsideCommand&) const = default;
};

/// Something wrong with a sandbox's settings.
struct Flaw {
    enum class Kind {
        Malformed,       ///< the program skips the file
        DoesNotStart,    ///< the program refuses to run anything
        IdleDenial,      ///< a rule that was meant to protect, and does not
        NoEffect,        ///< any other rule or key that does nothing
        WayOut,          ///< a command can act outside the sandbox
        SecretVariable,  ///< commands get one; its `path` is `$NAME`
        ProjectOverride, ///< a project's file loosens what the user set
        Remark,          ///< worth knowing, with nothing to mend
    };

    Kind kind = Kind::Remark;
    Place place;
    std::string message;
    std::string path;          ///< that it concerns, if any
    bool showsInHosts = false; ///< of a way out that is just an open network, which the host rules tell too
    bool startsContainers = false;        ///< of a way out through the socket of Docker or Podman
    std::vector<OutsideCommand> commands; ///< of a way out through a hook, a server, a helper or a plugin

    bool operator==(const Flaw&) const = default;
};

/// A setting that is no path rule, in words: `Network`, `offline`.
struct SandboxFact {
    std::string name;
    std::string value;
};

} // namespace grantscope
