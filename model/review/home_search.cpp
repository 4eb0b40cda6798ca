#include "model/review/home_search.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "model/common/text.h"

#include <deque>

namespace grantscope {

std::vector<std::string> searchHome(const Machine& machine, const QString& text,
                                    const std::stop_token& stop) {
    std::vector<std::string> found;
    for (std::deque<std::string> pending{machine.home()}; !pending.empty() && !stop.stop_requested();
         pending.pop_front()) {
        const QString shown = displayPath(machine, pending.front()) + '/';
        for (const DirectoryEntry& entry : visibleEntries(pending.front())) {
            if ((shown + displayText(entry.name)).contains(text, Qt::CaseInsensitive))
                found.push_back(joinPath(pending.front(), entry.name));
            else if (entry.kind == FileKind::Directory)
                pending.push_back(joinPath(pending.front(), entry.name));
            if (found.size() == homeSearchLimit)
                return found;
        }
    }
    return found;
}

} // namespace grantscope
