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

std::string differenceAt(const PolicyView& copy, const std::string& path, Reach was, Reach is) {
    const Ruling ruling = copy.judgeReal(
        path, is == Reach::Write || (was > is && is == Reach::Read) ? Access::Write : Access::Read);
    const bool explains =
        ruling.rule != nullptr && ruling.rule->source == builtInSource && !ruling.rule->note.empty();
    return fmt::format("{}, not {}{}",
                       ruling.reason == Reason::Ancestor ? "listed only in part" : reachInWords(is),
                       reachInWords(was), explains ? " (" + ruling.rule->note + ')' : "");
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

    struct Enclosing {
        std::string path;
        Reach was = Reach::None;
        Reach is = Reach::None;
    };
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
        // Nothing is lost by leaving out a grant of what is absent.
        const bool idleGrant =
            fileKind(path) == FileKind::Absent && (was > is ? was > outer.was : is > outer.is);
        const auto kind = is > was ? ExportNote::Kind::Widened : ExportNote::Kind::Lost;
        if (was != is && !idleGrant && noted.emplace(kind, path).second)
            exported.notes.push_back({kind, path, differenceAt(copy, path, was, is)});
    }
}

} // namespace grantscope
