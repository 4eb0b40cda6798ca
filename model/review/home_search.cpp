#include "model/review/home_search.h"

#include "engine/base/tree_walk.h"
#include "model/common/text.h"

namespace grantscope {

std::vector<std::string> searchHome(const Machine& machine, const QString& text,
                                    const std::stop_token& stop) {
    std::vector<std::string> found;
    TreeWalk walk(untilStopped(stop));
    std::string directory;
    QString shown;
    walk.walk(machine.home(), [&](const TreeEntry& entry) {
        if (entry.directory != directory) {
            directory = entry.directory;
            shown = displayPath(machine, directory) + '/';
        }
        if (!(shown + displayText(entry.name)).contains(text, Qt::CaseInsensitive))
            return true;
        found.push_back(entry.path());
        if (found.size() == homeSearchLimit)
            walk.stop();
        return false;
    });
    return found;
}

} // namespace grantscope
