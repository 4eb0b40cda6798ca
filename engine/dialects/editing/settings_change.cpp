#include "engine/dialects/editing/settings_change.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/dialects/reading/reading.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>

namespace grantscope {
namespace {

std::vector<std::string_view> linesOfSettings(std::string_view text) {
    std::vector<std::string_view> lines = splitText(text, '\n');
    if (lines.back().empty())
        lines.pop_back();
    return lines;
}

} // namespace

std::string SettingsChange::preview() const {
    constexpr std::size_t around = 2;
    const std::vector<DiffLine> lines =
        diffLines(linesOfSettings(before ? *before : std::string_view()), linesOfSettings(after));
    std::string text;
    bool skipped = false;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::size_t first = index - std::min(index, around);
        const auto near = std::span(lines).subspan(first, std::min(index + around + 1, lines.size()) - first);
        if (std::ranges::all_of(near, [](const DiffLine& line) { return line.mark == DiffMark::Same; })) {
            skipped = !text.empty();
            continue;
        }
        const DiffLine& line = lines[index];
        text += std::exchange(skipped, false) ? "  ...\n" : "";
        text += line.mark == DiffMark::Added ? "+ " : line.mark == DiffMark::Removed ? "- " : "  ";
        text.append(line.text.substr(0, line.text.size() - (line.text.ends_with('\r') ? 1 : 0))).append("\n");
    }
    return text;
}

SettingsChange beginSettingsChange(const std::string& file) {
    if (targetKind(file) == FileKind::Absent)
        return {file};
    const std::string text = readFile(file, settingsSizeLimit);
    return {file, text, text};
}

void saveSettingsChange(const SettingsChange& change, const Policy& policy) {
    if (change.changesNothing())
        return;
    // Such as ~/.claude, before the program's first start.
    if (const std::string directory = parentPath(change.file);
        parentPath(directory) == policy.machine().home() && fileKind(directory) == FileKind::Absent)
        createDirectories(directory);
    const OperatorFile file(policy, change.file);
    const Descriptor lock = file.lock();
    if (beginSettingsChange(change.file).before != change.before)
        throw Error(change.file + " has changed meanwhile, so it was left alone; try again");
    if (change.before)
        file.saveBackup(*change.before);
    file.save(change.after);
}

} // namespace grantscope
