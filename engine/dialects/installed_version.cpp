#include "engine/dialects/installed_version.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/resolve.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Only a package that provides the program counts, and not a project that merely holds it.
std::string versionInNpmPackage(const std::string& real, const std::string& name) {
    for (std::string directory = parentPath(real); directory != "/"; directory = parentPath(directory)) {
        const Json package = Json::parse(
            readRegularFile(joinPath(directory, "package.json"), mebibyte).value_or(""), nullptr, false);
        if (package.contains("bin") && package["bin"].contains(name) && package.contains("version") &&
            package["version"].is_string())
            return package["version"];
    }
    return {};
}

// Such as ~/.local/share/claude/versions/2.1.358, or Homebrew's Cellar/codex/0.177.3/bin/codex.
std::string versionInPath(const std::string& real, const std::string& name) {
    const RE2 folder(
        fmt::format(R"(/\.?{}[\w-]*(?:/packages/standalone)?(?:/versions|/releases)?[/-]v?(\d+\.\d+\.\d+))",
                    RE2::QuoteMeta(name)),
        RE2::Latin1);
    std::string version;
    RE2::PartialMatch(real, folder, &version);
    return version;
}

std::string versionInDebian(std::string_view package) {
    const RE2 record(fmt::format(R"((?mi)^Package: {}\n(?:.+\n)*?Version: (?:\d+:)?([\d.]*\d))",
                                 RE2::QuoteMeta(std::string(package))),
                     RE2::Latin1);
    std::string version;
    RE2::PartialMatch(readRegularFile("/var/lib/dpkg/status", 64 * mebibyte).value_or(""), record, &version);
    return version;
}

} // namespace

std::string versionOfProgram(const std::string& program, std::string_view package) {
    const std::string real = realPath(program);
    if (parentPath(real) == "/usr/bin")
        return versionInDebian(package);
    const std::string version = versionInNpmPackage(real, baseName(program));
    return version.empty() ? versionInPath(real, baseName(program)) : version;
}

std::optional<std::string> installedVersionOf(const Machine& machine, const Dialect& dialect) {
    const std::optional<std::string> program = findProgram(machine, dialect.program);
    return program ? std::optional(versionOfProgram(*program, dialect.title)) : std::nullopt;
}

} // namespace grantscope
