#include "tests/dialects/sandbox_scene.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"

namespace grantscope::test {

namespace {

// A Bubblewrap command whose /etc is the machine's, with `directory` in it as `codex`.
std::vector<std::string> withOwnEtcCodex(const std::string& directory) {
    std::vector<std::string> argv{"bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"};
    for (const DirectoryEntry& entry : listDirectory("/etc")) {
        const std::string path = "/etc/" + entry.name;
        if (entry.name != "codex")
            argv.insert(argv.end(), {entry.kind == FileKind::Link ? "--symlink" : "--ro-bind",
                                     linkTarget(path).value_or(path), path});
    }
    argv.insert(argv.end(), {"--ro-bind", directory, "/etc/codex", "--"});
    return argv;
}

} // namespace

SandboxScene::SandboxScene(std::string name)
    : options{.name = std::move(name), .systemDirectory = joinPath(outside(), "etc")} {}

std::string SandboxScene::flaws(Flaw::Kind kind) const {
    std::string lines;
    const ForeignPolicyPtr policy = load();
    for (const Flaw& flaw : policy->flaws())
        if (flaw.kind == kind)
            lines.append(flaw.place.text(machine())).append(": ").append(flaw.message).append("\n");
    return lines;
}

bool SandboxScene::borrowProgram() {
    return borrow(options.name) && (options.name == "bwrap" || borrow("node"));
}

CapturedProcess SandboxScene::runReal(const std::string& file, const std::string& script) const {
    const std::string program = findProgram(machine(), options.name).value();
    SpawnRequest request{.environment = environment, .directory = directory};
    if (options.name == "srt") {
        // srt leaves a socket named by its process id there, on which a later run could trip.
        request.environment["TMPDIR"] = makeDirectory(outside() + "/t");
        request.argv = {program, "-s", file, "-c", script};
    } else if (options.name == "codex") {
        request.environment["CODEX_HOME"] = parentPath(file);
        if (const std::string managed = joinPath(options.systemDirectory, "codex");
            fileKind(managed) == FileKind::Directory) {
            request.argv = withOwnEtcCodex(managed);
            request.argv.front() = findProgram(machine(), "bwrap").value();
        }
        request.argv.insert(request.argv.end(), {program, "sandbox", "--", "/bin/sh", "-c", script});
    } else {
        request.argv = {"/bin/sh", file, "/bin/sh", "-c", script};
    }
    return captureProcess(std::move(request), {}, std::chrono::minutes(2));
}

std::string runtimeSettings(std::string_view filesystem) {
    Json settings = Json::parse(R"({"network": {"allowedDomains": [], "deniedDomains": []},
                                    "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}})");
    settings["filesystem"].update(Json::parse('{' + std::string(filesystem) + '}'));
    return dumpJson(settings) + '\n';
}

} // namespace grantscope::test
