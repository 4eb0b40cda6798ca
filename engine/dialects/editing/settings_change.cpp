#include "engine/dialects/editing/settings_change.h"

#include "engine/base/line_diff.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/reading/reading.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>

namespace grantscope {

std::string SettingsChange::preview() const {
    return replaceEvery(unifiedHunks(before.value_or(""), after, 2), "\r\n", "\n");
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
