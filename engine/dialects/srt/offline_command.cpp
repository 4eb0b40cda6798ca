#include "engine/dialects/offline_command.h"

namespace grantscope {

OfflineCommand runtimeOfflineCommand(const ForeignPolicy& policy) {
    OfflineCommand command{.arguments = {"--"},
                           .scratch = std::make_unique<ScratchDirectory>("grantscope-probe")};
    const ScratchDirectory& scratch = *command.scratch;
    command.variables["TMPDIR"] = scratch.path(); // srt leaves a socket behind in its temporary directory
    if (policy.options().file)
        command.arguments = {"--settings", scratch.write("settings.json", policy.files().front().text), "--"};
    return command;
}

} // namespace grantscope
