#include "tests/support/synthetic_home.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace grantscope::test {
namespace {

constexpr std::chrono::minutes programLimit{5};

} // namespace

SyntheticHome::SyntheticHome() {
    environment = {{"HOME", joinPath(outside(), "home")}, {"PATH", defaultSearchPath}, {"LANG", "C.UTF-8"}};
    directory = makeDirectory("~/project");
}

std::string SyntheticHome::path(std::string_view name) const {
    const std::string home = joinPath(outside(), "home");
    return isWithin(name, "~") ? rebasePath(name, "~", home) : joinPath(joinPath(home, "project"), name);
}

std::string SyntheticHome::write(std::string_view name, std::string_view content) const {
    std::string file = path(name);
    createDirectories(parentPath(file));
    if (!(std::ofstream(file, std::ios::binary) << content))
        throw Error("cannot write " + file);
    return file;
}

std::string SyntheticHome::writeProgram(std::string_view name, std::string_view script) const {
    std::string file = write(name, script);
    std::filesystem::permissions(file, std::filesystem::perms{0755});
    return file;
}

std::string SyntheticHome::makeDirectory(std::string_view name) const {
    createDirectories(path(name));
    return path(name);
}

std::string SyntheticHome::link(std::string_view name, std::string_view target) const {
    createDirectories(parentPath(path(name)));
    std::filesystem::create_symlink(isWithin(target, "~") ? path(target) : std::string(target), path(name));
    return path(name);
}

void SyntheticHome::replace(std::string_view name, std::string_view content) const {
    std::filesystem::rename(write(outside() + "/draft", content), path(name));
}

std::string SyntheticHome::read(std::string_view name) const {
    return readFile(path(name), 256 * mebibyte);
}

bool SyntheticHome::exists(std::string_view name) const {
    return fileKind(path(name)) != FileKind::Absent;
}

bool SyntheticHome::borrow(std::string_view program) {
    const Machine machine = Machine::current();
    const std::optional<std::string> found = findProgram(machine, program);
    if (found)
        environment["PATH"].insert(0, parentPath(*found) + ':');
    if (program == "cargo")
        environment["RUSTUP_HOME"] =
            machine.pathVariable("RUSTUP_HOME").value_or(machine.home() + "/.rustup");
    return found.has_value();
}

CapturedProcess SyntheticHome::cli(const std::vector<std::string>& arguments, std::string_view input) const {
    SpawnRequest request{.argv = {cliProgram()}, .environment = environment, .directory = directory};
    request.argv.insert(request.argv.end(), arguments.begin(), arguments.end());
    return captureProcess(std::move(request), input, programLimit);
}

CapturedProcess SyntheticHome::run(const std::string& script, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), "run");
    flags.insert(flags.end(), {"--", "/bin/sh", "-c", script});
    return cli(flags);
}

std::string SyntheticHome::shell(const std::string& script) const {
    const CapturedProcess result = captureProcess(
        {.argv = {"/bin/sh", "-ec", script}, .environment = environment, .directory = directory}, {},
        programLimit);
    if (result.exitCode != 0)
        throw Error("`" + script + "` failed: " + result.output + result.errors);
    return result.output;
}

void keepHomesOutOfTmp() {
    ::setenv("TMPDIR", "/var/tmp", 1);
}

std::string cliProgram() {
    return joinPath(parentPath(parentPath(realPath("/proc/self/exe"))), "bin/grantscope");
}

} // namespace grantscope::test
