#include "model/file_sorting.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/census/report.h"
#include "engine/dialects/sandboxes.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "engine/review/snapshot/snapshot_folder.h"

#include <QRegularExpression>

namespace grantscope {
namespace {

// In JSON a key is quoted, which sets it apart from the same word in a note.
bool hasKey(std::string_view text, bool json, const QString& key) {
    constexpr std::size_t head = 65536;
    const QRegularExpression pattern(
        QString(json ? R"([\s{,]"%1"\s*:)" : R"((^|[\s{,])["']?%1["']?\s*:)").arg(key));
    return pattern.match(QString::fromUtf8(QByteArrayView(text.substr(0, head)))).hasMatch();
}

} // namespace

SortedFiles sortFiles(const std::vector<std::string>& paths) {
    SortedFiles sorted;
    for (const std::string& path : paths) {
        if (targetKind(path) == FileKind::Directory) {
            (looksLikeSnapshotFolder(path) ? sorted.snapshotFolders : sorted.directories).push_back(path);
            continue;
        }
        const std::string bytes = readFile(path, censusSizeLimit);
        const std::string_view text = trimmed(withoutByteOrderMark(bytes));
        const bool json = text.find_first_of("{[/") == 0 || path.ends_with(".json");
        if (json && looksLikeMachineSnapshot(text))
            sorted.snapshots.push_back(path);
        else if (json && looksLikeCensusReport(text))
            sorted.reports.push_back(path);
        else if (hasKey(text, json, "toolchains") || path.ends_with(".yaml") || path.ends_with(".yml"))
            sorted.specifications.push_back(path);
        else if (const Dialect* dialect = dialectOfFile(path, bytes))
            sorted.sandboxes.emplace_back(dialect, path);
        else if (json)
            (hasKey(text, json, "entries") ? sorted.presets : sorted.policies).push_back(path);
        else
            throw Error(
                path +
                ": not a census report, a snapshot, a policy, a preset, a toolchain specification or a "
                "sandbox's settings");
    }
    return sorted;
}

} // namespace grantscope
