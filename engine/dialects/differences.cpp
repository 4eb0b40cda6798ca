#include "engine/dialects/differences.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// A sandbox's own /tmp is no access to the host's.
Reach reachOfHost(const PolicyView& policy, const std::string& path) {
    return policy.judgeReal(path, Access::Read).reason == Reason::Private ? Reach::None
                                                                          : policy.reachAt(path);
}

std::string_view reachInWords(Reach reach) {
    return reach == Reach::Write ? "writable" : reach == Reach::Read ? "read-only" : "refused";
}

// The program's own rule that narrows access there, in brackets. The operator never wrote it.
std::string builtInCause(const PolicyView& narrower, const std::string& path) {
    const auto found = std::ranges::find_if(narrower.rules(), [&path](const Rule& rule) {
        return rule.real == path && rule.denies() && !rule.note.empty() &&
               (rule.source == builtInSource || rule.reason == Reason::Credential);
    });
    return found == narrower.rules().end()
               ? ""
               : fmt::format(" ({})", found->reason == Reason::Credential ? "a credential" : found->note);
}

struct Enclosing {
    std::string path;
    Reach was = Reach::None;
    Reach is = Reach::None;
};

// Where nothing exists, what counts is whether it can be made, and whether it is refused once it appears.
bool mattersWhileAbsent(const Machine& machine, const Enclosing& here, const Enclosing& outer) {
    const bool isGrant = here.was > here.is ? here.was > outer.was : here.is > outer.is;
    const bool aboutWriting = std::max(here.was, here.is) == Reach::Write;
    return !isGrant && (aboutWriting || (here.is > here.was && outer.was != here.was &&
                                         isWithin(here.path, machine.realHome())));
}

} // namespace

void noteDifferences(const PolicyView& original, const PolicyView& copy, Export& exported) {
    std::vector<std::string> paths = original.boundaries();
    std::ranges::move(copy.boundaries(), std::back_inserter(paths));
    std::ranges::sort(paths, comesBeforeInTree);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());

    std::set<std::pair<ExportNote::Kind, std::string>> noted;
    for (const ExportNote& note : exported.notes)
        noted.emplace(note.kind, note.path);

    std::vector<Enclosing> above{{"/"}};
    for (const std::string& path : paths) {
        // What a link leads to is compared under its own name.
        if (isWithin(path, "/dev") || isWithin(path, "/proc") || realPath(path) != path)
            continue;
        while (!isWithin(path, above.back().path))
            above.pop_back();
        const Enclosing outer = above.back();
        const Reach was = reachOfHost(original, path);
        const Reach is = reachOfHost(copy, path);
        if (was == outer.was && is == outer.is)
            continue;
        above.push_back({path, was, is});
        const bool absent = fileKind(path) == FileKind::Absent;
        const auto kind = is > was ? ExportNote::Kind::Widened : ExportNote::Kind::Lost;
        if (was == is || (absent && !mattersWhileAbsent(original.machine(), above.back(), outer)) ||
            !noted.emplace(kind, path).second)
            continue;
        const bool partly = copy.judgeReal(path, Access::Read).reason == Reason::Ancestor;
        exported.notes.push_back(
            {kind, path,
             fmt::format("{} instead of {}{}{}", partly ? "admitted only in part" : reachInWords(is),
                         reachInWords(was),
                         absent && is == Reach::Read && is > was ? ", should it appear" : "",
                         builtInCause(is > was ? original : copy, path))});
    }
}

} // namespace grantscope
