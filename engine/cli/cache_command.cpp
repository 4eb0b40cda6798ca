#include "engine/base/error.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/sandbox/plan/layer_store.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

int clearCache(const Invocation& invocation) {
    const PolicyPtr policy = invocation.policy();
    if (!policy->workspace())
        throw Error("a cache belongs to a workspace, and " + policy->workspaceRefusal());
    const std::uint64_t bytes = clearRunCache(policy->machine(), *policy->workspace());
    if (invocation.json)
        printJson({{"workspace", *policy->workspace()}, {"bytes", bytes}});
    else
        printLine(fmt::format("Cleared {:.1f} MiB that runs in {} had cached. Your own caches are unchanged.",
                              static_cast<double>(bytes) / mebibyte,
                              policy->machine().abbreviate(*policy->workspace())));
    return exitYes;
}

} // namespace

void addCacheCommand(CommandLine& line) {
    line.add(line.group("cache", "Manage what runs have cached"), "clear",
             "Remove all that this workspace's runs have added to their caches", clearCache);
}

} // namespace grantscope::cli
