#pragma once

#include "tests/support/synthetic_home.h"

namespace grantscope::test {

/// Makes `sh build.sh`, which stops at the first thing that it lacks: three files outside the workspace, each
/// with a credential beside it, a cache directory that does not exist, and ACME_TARGET. It also looks for a
/// file that it can do without, and for each credential.
inline void makeNeedyBuild(SyntheticHome& home) {
    for (const char* file :
         {"~/.config/gh/config.yml", "~/.fly/cache/schema", "~/.docker/daemon.json", "~/.config/spare/x"})
        home.write(file, "admitted\n");
    for (const char* credential : {"~/.config/gh/hosts.yml", "~/.fly/config.yml", "~/.docker/config.json"})
        home.write(credential, "SECRET\n");
    home.environment["ACME_TARGET"] = "release";
    home.environment["UNRELATED"] = "x";
    home.write(
        "build.sh",
        "set -e\n"
        "cat ~/.config/spare/x ~/.config/gh/hosts.yml ~/.fly/config.yml ~/.docker/config.json || true\n"
        "cat ~/.config/gh/config.yml\n"
        "cat ~/.fly/cache/schema\n"
        "cat ~/.docker/daemon.json\n"
        "mkdir -p ~/.cache/acme/objects\n"
        "echo built > ~/.cache/acme/objects/main\n"
        ": ${ACME_TARGET:?}\n"
        "echo done\n");
}

} // namespace grantscope::test
