#include "engine/sandbox/walls/landlock_wall.h"

#include "engine/base/paths.h"

#include <fmt/format.h>
#include <random>
#include <re2/re2.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// Only where a path can start and end: in a list of paths, after `=`, or as the whole text.
void replaceAlias(std::string& text, const std::string& alias, const std::string& real) {
    std::string replacement = real;
    RE2::GlobalReplace(&replacement, R"(\\)", R"(\\\\)");
    RE2::GlobalReplace(&text, "(^|[=:])" + RE2::QuoteMeta(alias) + "($|[/:])",
                       R"(\1)" + replacement + R"(\2)");
}

// A specification writes /workspace and /toolchain/<mount> in a tool's words and variables.
void resolveAliases(const PolicyInputs& inputs, RunRequest& request) {
    const auto resolve = [&inputs](std::string& text) {
        if (!isWithin(inputs.workspace, workspaceAlias))
            replaceAlias(text, std::string(workspaceAlias), inputs.workspace);
        for (const ToolchainRoot& root : inputs.toolchainRoots)
            replaceAlias(text, root.alias(), root.path);
    };
    for (std::vector<std::string>& argv : request.commands)
        std::ranges::for_each(argv, resolve);
    for (auto& [name, value] : request.providerEnvironment)
        resolve(value);
}

} // namespace

void adaptToLandlock(PolicyInputs& inputs, RunRequest& request) {
    if (!request.grafts.empty())
        throw Error("this run needs a made-up home, which only --wall namespaces can give it");
    if (inputs.landlockTemp.empty()) {
        std::random_device random;
        inputs.landlockTemp = fmt::format("{}/grantscope-{:08x}{:08x}", realPath("/tmp"), random(), random());
    }
    if (request.atWorkspaceTop) // as every typed tool is
        resolveAliases(inputs, request);
    request.wall = WallKind::Landlock;
    request.offline = true;
}

LandlockTemp::LandlockTemp(std::string path) : path_(std::move(path)) {
    if (::mkdir(path_.c_str(), S_IRWXU) != 0)
        throwSystemError("cannot create " + path_);
}

LandlockTemp::~LandlockTemp() {
    removeTree(path_);
}

std::vector<std::string> landlockNotices(const PreparedRun& run) {
    const bool exposesGit = std::ranges::any_of(run.policy->rules(), [](const Rule& rule) {
        return rule.source == repositorySource && rule.kind == RuleKind::DenyWrite && !rule.inForce();
    });
    std::vector<std::string> notices{
        fmt::format("this run is under the weaker Landlock wall, with no network{}",
                    exposesGit ? "; it can change Git's hooks and configuration" : "")};
    if (run.request.askFor)
        notices.emplace_back("the Landlock wall cannot make an access wait, so nothing is asked");
    return notices;
}

} // namespace grantscope
