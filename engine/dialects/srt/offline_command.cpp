#include "engine/dialects/offline_command.h"

namespace grantscope {

OfflineCommand runtimeOfflineCommand(const ForeignPolicy& policy, const ScratchDirectory& scratch) {
    // srt leaves a socket behind in its temporary directory.
    OfflineCommand command{{"--"}, {{"TMPDIR", scratch.path()}}};
    if (policy.options().file)
        command.arguments = {"--settings", scratch.write("settings.json", policy.files().front().text), "--"};
    return command;
}

} // namespace grantscope
