#include "engine/sandbox/held/journals.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/sandbox/held/held_store.h"
#include "engine/sandbox/held/hold_back.h"

#include <chrono>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace grantscope {
namespace {

std::string journalsFolder(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::State), "held/journals");
}

// An empty journal may be one whose run is about to lock it. Its command has not begun in any case.
template <typename Visit>
void forEachJournal(const Machine& machine, Visit visit) {
    const std::string folder = journalsFolder(machine);
    for (const DirectoryEntry& entry : tryListDirectory(folder).value_or(DirectoryEntries())) {
        const std::string file = joinPath(folder, entry.name);
        const Descriptor journal(::open(file.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
        struct stat status {};
        if (!journal || ::fstat(journal.get(), &status) != 0 || status.st_size == 0)
            continue;
        const bool underWay = ::flock(journal.get(), LOCK_EX | LOCK_NB) != 0;
        if (fileKind(file) == FileKind::Regular) // its run may have ended just now
            visit(file, journal, underWay);
    }
}

} // namespace

std::string heldFolderOf(const Machine& machine, const std::string& workspace) {
    return joinPath(machine.ownHome(XdgHome::State), "held/" + projectSlug(workspace));
}

protocol::HoldBackAtTheEnd startJournal(const Machine& machine, Baseline& baseline) {
    const std::string bytes = journalOf(baseline);
    const std::string folder = journalsFolder(machine);
    std::string file = fmt::format("{}/{}-{}", folder,
                                   std::chrono::system_clock::now().time_since_epoch().count(), ::gettid());
    Descriptor journal(
        makePrivateDirectory(folder)
            ? ::open(file.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR)
            : -1);
    if (journal && ::flock(journal.get(), LOCK_EX) == 0 && writeAll(journal.get(), bytes))
        return {std::move(journal), std::move(file)};
    ::unlink(file.c_str());
    journal = memoryFile(bytes);
    ::fcntl(journal.get(), F_SETFL, O_APPEND);
    return {std::move(journal), {}};
}

std::vector<Baseline> baselinesUnderWay(const Machine& machine) {
    std::vector<Baseline> baselines;
    forEachJournal(machine, [&](const std::string& /*file*/, const Descriptor& journal, bool underWay) {
        if (std::optional<Baseline> baseline = underWay ? readJournal(journal.get()) : std::nullopt)
            baselines.push_back(std::move(*baseline));
    });
    return baselines;
}

std::vector<std::string> finishKilledRuns(const Machine& machine) {
    std::vector<std::string> lines;
    forEachJournal(machine, [&](const std::string& file, const Descriptor& journal, bool underWay) {
        if (underWay)
            return;
        if (const std::optional<Baseline> baseline = readJournal(journal.get()))
            for (const std::string& line :
                 describeHeldBack(machine, "/", holdBack(*baseline), baseName(baseline->folder)))
                lines.push_back("of an earlier run that was killed, " + line);
        ::unlink(file.c_str());
    });
    return lines;
}

void tellRunsUnderWay(const Machine& machine, const WatchedFile& accepted) {
    forEachJournal(machine, [&](const std::string& /*file*/, const Descriptor& journal, bool /*underWay*/) {
        writeAll(journal.get(), journalEntryOf(accepted));
    });
}

std::vector<std::string> describeHeldBack(const Machine& machine, const std::string& workspace,
                                          const protocol::HeldBack& held, const std::string& id) {
    constexpr std::size_t mostNamed = 6;
    const auto shown = [&](const std::string& path) {
        return workspace != "/" && isWithin(parentPath(path), workspace) ? path.substr(workspace.size() + 1)
                                                                         : machine.abbreviate(path);
    };
    std::vector<std::string> lines;
    lines.reserve(held.problems.size() + 1);
    for (const protocol::HeldProblem& problem : held.problems)
        lines.push_back(shown(problem.path) + ' ' + problem.what);
    if (held.count == 0)
        return lines;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(mostNamed, held.paths.size()); ++i)
        names.push_back(shown(held.paths[i]));
    const std::size_t more = static_cast<std::size_t>(held.count) - names.size();
    lines.push_back(fmt::format("{} that would run later {} for `grantscope runs accept{}`: {}{}",
                                counted(static_cast<std::size_t>(held.count), "change"),
                                held.count == 1 ? "waits" : "wait", id.empty() ? "" : ' ' + id,
                                joinText(names, ", "), more > 0 ? fmt::format(" and {} more", more) : ""));
    return lines;
}

bool namesWaitingChanges(std::string_view notice) {
    return notice.find(" for `grantscope runs accept`: ") != std::string_view::npos;
}

} // namespace grantscope
