#pragma once

#include "engine/dialects/codex/layers.h"
#include "engine/dialects/reading/shell_channel.h"

namespace grantscope {

struct CodexEntry {
    std::string path;     ///< absolute and normal; it may pass through links
    RuleId rule = 0;      ///< whose kind is Read, Write or Deny
    bool isNamed = false; ///< by its path, and not by a token such as `:workspace_roots`
};

/// The selected mode or profile, with its parents and tokens spelt out.
struct CodexPermissions {
    std::vector<CodexEntry> entries;
    std::vector<Glob> denyGlobs;
    std::vector<RuleId> denyGlobRules;
    const Setting* networkEnabledBy = nullptr;
    const Setting* domains = nullptr;
    bool isUnconfined = false; ///< full access, which the requirements leave in force

    /// Whether it has a denial.
    bool deniesReads(const Reading& reading) const;
};

/// The result points into `settings`.
CodexPermissions resolveCodexPermissions(Reading& reading, const CodexSettings& settings);

/// Codex passes paths on as URLs, which cannot hold these, so a rule loses them.
constexpr std::string_view droppedFromCodexPaths = "\t\r\n";

/// The mounts that Codex makes, in its order. Every verdict for Codex comes from here.
std::unique_ptr<ShellChannel> mountAsCodex(Reading& reading, const CodexPermissions& permissions);

/// The real path of the program that Codex starts again inside its sandbox, if Codex is on PATH.
std::optional<std::string> codexProgram(const Machine& machine);

} // namespace grantscope
