#include "engine/dialects/editing/settings_change.h"

#include "engine/base/line_diff.h"
#include "engine/base/text.h"
#include "engine/dialects/reading/setting.h"
#include "engine/secrets/redaction.h"

namespace grantscope {

std::string SettingsChange::preview() const {
    // Before comparing, since a hunk may hold only the middle of a key, which nothing would recognise.
    return replaceEvery(unifiedHunks(withoutSecrets(before.value_or("")), withoutSecrets(after), 2), "\r\n",
                        "\n");
}

SettingsChange beginSettingsChange(const std::string& file) {
    if (targetKind(file) == FileKind::Absent)
        return {file};
    const std::string text = readFile(file, settingsSizeLimit);
    return {file, text, text};
}

SettingsChange beginSettingsChange(const std::string& file, const Dialect& dialect) {
    SettingsChange change = beginSettingsChange(file);
    if (dialect.parse != nullptr)
        change.parse = [file, parse = dialect.parse](const std::string& text) { parse(text, file); };
    return change;
}

} // namespace grantscope
