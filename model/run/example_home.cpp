#include "model/run/example_home.h"

#include "engine/base/paths.h"
#include "engine/base/resources.h"

namespace grantscope {

ExampleHome::ExampleHome(const Machine& real, WallChoice wall)
    : machine_({{"HOME", scratch_.path()}, {"PATH", defaultSearchPath}, {"LANG", "C.UTF-8"}},
               joinPath(scratch_.path(), "example")),
      options_{.wall = wall} {
    scratch_.write(".config/git/config", "[init]\n\tdefaultBranch = main\n");
    scratch_.write(".config/acme/settings.toml", "target = \"release\"\n");
    scratch_.write(".config/gh/hosts.yml", "oauth_token: dummy\n");
    scratch_.write(".ssh/id_ed25519", "dummy\n");
    scratch_.write("example/build.sh", resource("example/build.sh"));
    if (!isWithin(scratch_.path(), real.realHome()))
        options_.entries.push_back({RootList::Deny, real.home(), "Your real home stays out of the example"});
}

} // namespace grantscope
