#include "engine/review/ceiling/excess.h"

#include "engine/review/ceiling/path_search.h"

#include <algorithm>

namespace grantscope {

std::string_view Witness::accessName() const {
    return kind == Kind::Host ? "connect" : kind == Kind::Variable ? "pass" : nameOf(access);
}

std::string_view nameOf(CheckResult result) {
    return result == CheckResult::Holds ? "holds" : result == CheckResult::Exceeds ? "exceeds" : "unknown";
}

CheckResult Excess::result() const {
    return !witnesses.empty() ? CheckResult::Exceeds
           : doubts.empty()   ? CheckResult::Holds
                              : CheckResult::Unknown;
}

void Excess::add(Excess more) {
    std::ranges::move(more.witnesses, std::back_inserter(witnesses));
    for (Doubt& other : more.doubts)
        doubt(std::move(other.place), std::move(other.message));
}

void Excess::doubt(Place place, std::string message) {
    constexpr std::size_t mostKept = 100;
    if (Doubt fresh{std::move(place), std::move(message)};
        doubts.size() < mostKept && std::ranges::count(doubts, fresh) == 0)
        doubts.push_back(std::move(fresh));
}

Excess pathsOpenedBeyond(const Inspected& after, const Inspected& before) {
    SourceLines lines(after.view()->machine(), after.view()->workspace().value_or(after.startDirectory()));
    PathSide earlier = sideOf(before);
    // A granted directory is split only to enforce a denial inside it. A further denial can make that
    // needless, and then nothing opens that was not granted already.
    if (const PolicyPtr own = before.ownPolicy())
        earlier.answer = [own, given = std::move(earlier.answer)](const std::string& path, Access access) {
            PathAnswer answer = given(path, access);
            if (answer.ruling.reason == Reason::Split && own->reachAt(path) == Reach::Write)
                answer.opening = Opening::Open;
            return answer;
        };
    return searchPaths(sideOf(after), earlier, lines);
}

} // namespace grantscope
