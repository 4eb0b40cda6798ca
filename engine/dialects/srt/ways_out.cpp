#include "engine/dialects/srt/ways_out.h"

namespace grantscope {

void withholdAsRuntime(CommandVariables& variables, const Setting& parent) {
    for (const Setting& entry : parent.itemsAt("credentials.envVars")) {
        const Setting* name = entry.member("name");
        const Setting* mode = entry.member("mode");
        // A mask of one part leaves the rest, and leaves all if that part is not found.
        const bool masksPart = entry.member("extract") != nullptr || entry.member("decode") != nullptr;
        if (name != nullptr && mode != nullptr &&
            (mode->text == "deny" || (mode->text == "mask" && !masksPart)))
            variables.erase(name->text);
    }
}

void flagRuntimeWaysOut(Reading& reading, const Channel& shell) {
    CommandVariables variables = inheritedVariables(reading.machine);
    for (const Setting& root : settingsInForce(reading)) {
        withholdAsRuntime(variables, root);
        if (const char* key = "network.allowAllUnixSockets"; root.isTrue(key))
            flagOpenSockets(reading, shell, root.find(key)->place);
        for (const char* key : {"ripgrep.command", "bwrapPath", "socatPath"})
            if (const Setting* helper = root.find(key))
                flagProgramOutside(reading, *helper, "The helper command " + quotedSetting(key));
    }
    flagSecretVariables(reading, variables, R"(add {"name": "{}", "mode": "deny"} to credentials.envVars)");
}

} // namespace grantscope
