#include "model/run/example_home.h"

#include "engine/base/paths.h"
#include "engine/base/resources.h"

namespace grantscope {

ExampleHome::ExampleHome(const Host& real)
    : host_({{"HOME", scratch_.path()}, {"PATH", defaultSearchPath}, {"LANG", "C.UTF-8"}},
            joinPath(scratch_.path(), "example")) {
    const auto write = [this](std::string_view name, std::string_view content) {
        const std::string file = joinPath(scratch_.path(), name);
        createDirectories(parentPath(file));
        writeFileAtomically(file, content);
    };
    write(".config/git/config", "[init]\n\tdefaultBranch = main\n");
    write(".config/acme/settings.toml", "target = \"release\"\n");
    write(".config/gh/hosts.yml", "oauth_token: dummy\n");
    write(".ssh/id_ed25519", "dummy\n");
    write("example/build.sh", resource("example/build.sh"));
    if (!isWithin(scratch_.path(), real.realHome()))
        options_.entries.push_back({RootList::Deny, real.home(), "Your real home stays out of the example"});
}

} // namespace grantscope
