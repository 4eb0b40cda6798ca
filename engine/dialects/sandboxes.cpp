#include "engine/dialects/sandboxes.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/dialects/readers.h"
#include "engine/dialects/reading/setting.h"

#include <algorithm>
#include <array>
#include <re2/re2.h>

namespace grantscope {
namespace {

struct DialectReader {
    std::string_view name;
    std::string_view program;
    Channels (*read)(Reading&);
    std::vector<SettingsFile> (*files)(const Reading&);
};

constexpr std::array<DialectReader, 4> dialectReaders{{
    {"claude-code", "claude", readClaudeCode, claudeCodeFiles},
    {"codex", "codex", readCodex, codexFiles},
    {"srt", "srt", readSandboxRuntime, sandboxRuntimeFiles},
    {"bwrap", "bwrap", readBubblewrap, nullptr},
}};

std::string_view dialectOfJson(std::string_view path, std::string_view text) {
    try {
        const Setting root = parseJsonSettings(text, std::string(path));
        for (const char* ours :
             {"process_sandbox", "presets", "read_roots", "write_roots", "read_deny_roots"})
            if (root.member(ours) != nullptr)
                return {};
        if (root.member("permissions") != nullptr || root.member("sandbox") != nullptr)
            return "claude-code";
        return root.member("filesystem") != nullptr || root.find("network.allowedDomains") != nullptr ? "srt"
                                                                                                      : "";
    } catch (const InputError&) {
        return {};
    }
}

} // namespace

ForeignPolicyPtr loadSandbox(const Machine& machine, const SandboxOptions& options) {
    Reading reading(machine, options);
    if (options.name != "codex" && (options.profile || !options.overrides.empty()))
        throw Error("only Codex takes a profile or settings on its command line");
    Channels channels = std::ranges::find(dialectReaders, options.name, &DialectReader::name)->read(reading);
    return std::make_shared<const ForeignPolicy>(std::move(reading), std::move(channels));
}

std::vector<std::string> settingsFilesOf(const Machine& machine, const SandboxOptions& options) {
    const Reading reading(machine, options);
    const auto files = std::ranges::find(dialectReaders, options.name, &DialectReader::name)->files;
    std::vector<std::string> paths;
    for (const SettingsFile& file :
         files != nullptr ? files(reading) : std::vector<SettingsFile>{{reading.userFile({})}})
        if (fileKind(file.path) != FileKind::Absent)
            paths.push_back(file.path);
    return paths;
}

std::vector<const Dialect*> sandboxesSetUp(const Machine& machine, const SandboxOptions& options) {
    std::vector<const Dialect*> found;
    for (const DialectReader& reader : dialectReaders) {
        SandboxOptions own = options;
        own.name = reader.name;
        if (reader.files != nullptr &&
            (!settingsFilesOf(machine, own).empty() || findProgram(machine, reader.program)))
            found.push_back(&dialectNamed(reader.name));
    }
    return found;
}

const Dialect* dialectOfFile(std::string_view path, std::string_view text) {
    static const RE2 callsBubblewrap(R"((?m)^[^#\n"{]*\bbwrap\s)", RE2::Latin1);
    const std::string name = baseName(path);
    std::string_view found = name.ends_with(".toml")               ? "codex"
                             : name.ends_with("srt-settings.json") ? "srt"
                             : baseName(parentPath(path)) == ".claude" && name.starts_with("settings")
                                 ? "claude-code"
                                 : dialectOfJson(path, text);
    if (found.empty() && !name.ends_with(".json") &&
        RE2::PartialMatch({text.data(), text.size()}, callsBubblewrap))
        found = "bwrap";
    return found.empty() ? nullptr : &dialectNamed(found);
}

} // namespace grantscope
