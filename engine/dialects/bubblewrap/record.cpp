#include "engine/dialects/bubblewrap/record.h"

#include "engine/base/text.h"
#include "engine/dialects/bubblewrap/command_line.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/reading/glob.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

std::string maskingOption(const ForeignPolicy& policy, const std::string& path) {
    return fmt::format("{} {}", fileKind(path) == FileKind::Directory ? "--tmpfs" : "--ro-bind /dev/null",
                       shellQuote(policy.decideFile(path, Access::Read).resolved));
}

void closeInBubblewrap(const ForeignPolicy& policy, SettingsChange& change,
                       const std::vector<std::string>& paths) {
    std::string& text = change.after;
    const std::vector<ShellWord> words =
        readBubblewrapCommand(text, policy.userFile(), policy.machine(), policy.startDirectory());
    std::string options;
    for (const std::string& path : paths)
        options += fmt::format(" \\{}  {}", text.find("\r\n") != std::string::npos ? "\r\n" : "\n",
                               maskingOption(policy, path));
    const std::size_t end = endOfBubblewrapOptions(words);
    const std::size_t next = end < words.size() ? words[end].offset : text.size();
    text.insert(text.find_last_not_of(" \t\r\n\\", next - 1) + 1, options);
}

std::string bubblewrapAdvice(const ForeignPolicy& policy, const std::string& path) {
    return inUserFile(policy, fmt::format("add {} after the other mounts", maskingOption(policy, path)));
}

bool isBubblewrapText(std::string_view path, std::string_view text, const Setting* /*json*/) {
    static const RE2 callsIt(R"((?m)^[^#\n"{]*\bbwrap\s)", RE2::Latin1);
    return !path.ends_with(".json") && RE2::PartialMatch({text.data(), text.size()}, callsIt);
}

} // namespace

Dialect bubblewrapDialect() {
    return {.name = "bwrap",
            .title = "Bubblewrap",
            .version = "0.12.0",
            .program = "bwrap",
            .patterns = GlobSyntax::Ripgrep,
            .read = readBubblewrap,
            .recognisesText = isBubblewrapText,
            .adviseClosing = bubblewrapAdvice,
            .close = closeInBubblewrap,
            .exported = {.name = "bwrap",
                         .title = "Bubblewrap script",
                         .fileName = "sandbox.sh",
                         .write = exportBubblewrap,
                         .everRun = true,
                         .commentMarker = "#"}};
}

} // namespace grantscope
