#include "engine/dialects/export.h"

#include "engine/base/text.h"
#include "engine/dialects/formats.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope {

std::string_view nameOf(ExportNote::Kind kind) {
    return kind == ExportNote::Kind::Widened ? "widened" : "lost";
}

std::string ExportNote::line(const Host& host) const {
    return fmt::format("{}: {}{}", nameOf(kind), path.empty() ? "" : host.abbreviate(path) + ": ", message);
}

void Export::widened(std::string path, std::string message) {
    notes.push_back({ExportNote::Kind::Widened, std::move(path), std::move(message)});
}

void Export::lost(std::string path, std::string message) {
    notes.push_back({ExportNote::Kind::Lost, std::move(path), std::move(message)});
}

std::span<const ExportFormat> exportFormats() {
    static constexpr std::array<ExportFormat, 6> formats{{
        {"harn", "Harn policy", "harn-policy.json", exportHarn},
        {"bwrap", "Bubblewrap script", "sandbox.sh", exportBubblewrap, true},
        {"seatbelt", "macOS Seatbelt profile", "sandbox.sb", exportSeatbelt},
        {"srt", "Sandbox Runtime settings", "srt-settings.json", exportSandboxRuntime, true},
        {"claude-code", "Claude Code settings", "claude-settings.json", exportClaudeCode},
        {"codex", "Codex permissions", "codex-config.toml", exportCodex, true},
    }};
    return formats;
}

Export exportPolicy(const Policy& policy, std::string_view format) {
    std::vector<std::string> names;
    for (const ExportFormat& known : exportFormats()) {
        names.emplace_back(known.name);
        if (known.name != format)
            continue;
        Export exported = known.write(policy);
        std::ranges::stable_sort(exported.notes, {}, &ExportNote::kind);
        return exported;
    }
    throw Error(fmt::format("unknown format \"{}\"; the formats are {}", format, joinText(names, ", ")));
}

void saveExport(const Export& exported, const OperatorFile& file) {
    file.save(exported.text, exported.text.starts_with("#!") ? S_IXUSR : 0);
}

std::string notesAsComments(const Export& exported, const Host& host, std::string_view marker) {
    std::string text = fmt::format("{} Exported by Grantscope.\n", marker);
    for (const ExportNote& note : exported.notes)
        text += fmt::format("{} {}\n", marker, printable(note.line(host)));
    return text;
}

} // namespace grantscope
