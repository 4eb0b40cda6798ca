#include "engine/actions/file_edit.h"

#include "engine/actions/backups.h"
#include "engine/base/paths.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr int mostEditAttempts = 20;

FileText presentText(const std::string& file, std::size_t sizeLimit) {
    if (targetKind(file) == FileKind::Absent)
        return std::nullopt;
    return readFile(file, sizeLimit);
}

FileEdit replacement(const std::string& file, const FileText& expected, const FileText& text) {
    return {.apply = [=](const FileText& present) {
        if (present != expected)
            throw ChangedMeanwhile(file);
        return text;
    }};
}

} // namespace

std::string SavedEdit::message(const Machine& machine) const {
    if (!changed())
        return machine.abbreviate(file) + " needs no change.";
    return fmt::format("Saved {}.{}", machine.abbreviate(file),
                       backup ? " Its former text is in " + machine.abbreviate(*backup) + '.' : "");
}

SavedEdit editFile(const Machine& machine, const OperatorFile& file, const FileEdit& edit) {
    const Descriptor lock = file.lock();
    for (int attempt = 0; attempt < mostEditAttempts; ++attempt) {
        SavedEdit saved{file.path(), presentText(file.target(), edit.sizeLimit)};
        saved.after = edit.apply(saved.before);
        if (!saved.changed())
            return saved;
        if (saved.after && saved.after->size() > edit.sizeLimit)
            throw Error(fmt::format("cannot save {}: it would pass the limit of {} MiB", file.path(),
                                    edit.sizeLimit / mebibyte));
        if (saved.after && edit.parse)
            edit.parse(*saved.after);
        file.requireReplaceable();
        if (saved.before)
            saved.backup = saveBackup(machine, file.path(), *saved.before);
        // An editor takes no lock. If it has saved meanwhile, start again from its text.
        if (presentText(file.target(), edit.sizeLimit) != saved.before)
            continue;
        saved.after ? file.save(*saved.after) : file.remove();
        return saved;
    }
    throw Error("cannot save " + file.path() + ": another program keeps rewriting it");
}

SavedEdit saveSettingsChange(const SettingsChange& change, const Policy& policy) {
    if (change.changesNothing())
        return {change.file, change.before, change.after};
    // Such as ~/.claude, before the program's first start.
    if (const std::string directory = parentPath(change.file);
        parentPath(directory) == policy.machine().home())
        createOperatorDirectories(policy, directory);
    FileEdit edit = replacement(change.file, change.before, change.after);
    edit.parse = change.parse;
    return editFile(policy.machine(), {policy, change.file}, edit);
}

SavedEdit undoEdit(const SavedEdit& saved, const Policy& policy) {
    return editFile(policy.machine(), {policy, saved.file},
                    replacement(saved.file, saved.after, saved.before));
}

} // namespace grantscope
