#include "engine/dialects/offline_command.h"

#include "engine/base/paths.h"
#include "engine/dialects/codex/layers.h"
#include "engine/policy/files/operator_file.h"

namespace grantscope {

OfflineCommand codexOfflineCommand(const ForeignPolicy& policy) {
    SandboxOptions options = policy.options();
    OfflineCommand command{{"sandbox"}};
    if (options.profile)
        command.arguments.insert(command.arguments.end(), {"--profile", *options.profile});
    for (const std::string& setting : options.overrides)
        command.arguments.insert(command.arguments.end(), {"--config", setting});

    // Codex takes no file on its command line, so a named one is copied into a home of its own. That must
    // lie outside /tmp, where Codex will not make the helper that it needs with Bubblewrap 0.8.
    if (options.file) {
        command.scratch =
            std::make_unique<ScratchDirectory>(createOwnHome(policy.machine(), XdgHome::Cache), "codex");
        const ScratchDirectory& scratch = *command.scratch;
        command.variables["CODEX_HOME"] = scratch.path();
        for (const SettingsFile& file : policy.files())
            if (file.exists && (file.scope == "user" || file.scope == "profile")) {
                scratch.write(file.scope == "user" ? "config.toml" : baseName(file.path), file.text);
                options.drafts[file.path] = file.text;
            }
    }
    // `codex sandbox` ignores a file's sandbox_mode, which the agent obeys.
    Reading reading(policy.machine(), options);
    if (const std::optional<Setting> selector = readCodexLayers(reading).selector;
        selector && selector->key == "sandbox_mode")
        command.arguments.insert(command.arguments.end(),
                                 {"--config", "sandbox_mode=" + quotedSetting(selector->text)});
    command.arguments.emplace_back("--");
    return command;
}

} // namespace grantscope
