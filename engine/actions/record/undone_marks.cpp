#include "engine/actions/record/undone_marks.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

// The file has `+` or `-`, a path and a NUL for each mark.
namespace grantscope {

UndoneMarks::UndoneMarks(const ProjectState& project, const std::string& id) {
    const std::string stored =
        readRegularFile(joinPath(RecordStore::folderOf(project), id + ".undone"), 256 * mebibyte)
            .value_or("");
    for (const std::string_view mark : splitText(stored, '\0'))
        if (!mark.empty())
            marks_.emplace(mark.substr(1), mark.front() == '+');
}

bool UndoneMarks::covers(std::string path) const {
    for (; !marks_.empty(); path = parentPath(path)) {
        if (const auto found = marks_.find(path); found != marks_.end())
            return found->second;
        if (path == "/")
            break;
    }
    return false;
}

void UndoneMarks::saveAfter(const UndoRequest& request, const RunChanges& changes,
                            const std::vector<UndoStep>& steps, const RecordStore& store) {
    const auto rowOf = [&changes](const std::string& path) {
        const std::string_view repository = changes.repositoryOf(path);
        return repository.empty() ? path : std::string(repository);
    };
    for (const std::string& path : request.only.empty() ? std::vector<std::string>{"/"} : request.only) {
        const std::string top = rowOf(path);
        const std::string beneath = top == "/" ? top : top + '/';
        auto inner = marks_.lower_bound(beneath);
        while (inner != marks_.end() && inner->first.starts_with(beneath))
            inner = marks_.erase(inner);
        marks_[top] = !request.redo;
    }
    // A directory that merely stays has no row, and must not unmark the files that did leave it.
    for (const UndoStep& step : steps)
        if (step.action == UndoStep::Action::Leave && (!step.expected || rowOf(step.path) == step.path) &&
            !(step.now.isDirectory() && step.now.isKept()))
            marks_[rowOf(step.path)] = request.redo;
    std::string stored;
    for (const auto& [path, undone] : marks_)
        stored.append(undone ? "+" : "-").append(path).push_back('\0');
    try {
        store.save(request.id + ".undone", stored);
    } catch (const Error&) {
        store.remove(request.id + ".undone");
    }
}

} // namespace grantscope
