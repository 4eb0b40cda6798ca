#include "engine/sandbox/ask/question.h"

#include "engine/base/text.h"
#include "engine/policy/files/entries.h"
#include "engine/sandbox/plan/notices.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

std::vector<LayerEntry> Question::entriesFor(std::size_t choice) const {
    std::vector<LayerEntry> entries;
    const std::string note = "Asked for by " + printable(attempts.front().program);
    for (const std::string& subject : grantsOf(choice))
        entries.push_back(isAboutHost() ? LayerEntry{RootList::AllowHost, subject, note}
                                        : grantOf(policy->machine(), subject, access, note));
    return entries;
}

std::string Question::headline() const {
    const AccessEvent& first = attempts.front();
    std::vector<std::string> subjects;
    for (const AccessEvent& attempt : attempts)
        if (std::ranges::find(subjects, attempt.subject()) == subjects.end())
            subjects.push_back(attempt.subject());
    const std::string_view verb = isAboutHost()                             ? "connect to"
                                  : first.operation == Operation::TestRead  ? "read"
                                  : first.operation == Operation::TestWrite ? "write"
                                                                            : nameOf(first.operation);
    return fmt::format("{}{} wants to {} {}", first.program,
                       first.startedBy.empty() ? "" : " (from " + joinText(first.startedBy, " > ") + ')',
                       verb, listedPaths(policy->machine(), subjects, subjects.size()));
}

} // namespace grantscope
