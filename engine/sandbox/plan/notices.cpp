#include "engine/sandbox/plan/notices.h"

#include "engine/base/text.h"

#include <fmt/format.h>
#include <map>

namespace grantscope {
namespace {

using NoticesByKind = std::map<PlanNotice::Kind, std::vector<const PlanNotice*>>;

std::string summaryOfKind(const Machine& machine, const std::vector<const PlanNotice*>& notices,
                          std::size_t shown) {
    const PlanNotice& first = *notices.front();
    if (notices.size() == 1)
        return first.message;
    std::vector<std::string> paths;
    paths.reserve(notices.size());
    for (const PlanNotice* notice : notices)
        paths.push_back(notice->path);
    const std::string list = listedPaths(machine, paths, shown);
    switch (first.kind) {
    case PlanNotice::Kind::Masked:
        return fmt::format("{} denied paths are not safe from something outside the run replacing them: {}",
                           paths.size(), list);
    case PlanNotice::Kind::Unenforced:
        return fmt::format("{} paths cannot be kept closed in this run, as when they do not exist yet: {}",
                           paths.size(), list);
    case PlanNotice::Kind::MatchesNothing:
        return fmt::format("{} granted paths do not exist, so they admit nothing in this run: {}",
                           paths.size(), list);
    default:
        return fmt::format("{} (and {}; run --dry-run lists them)", first.message,
                           counted(notices.size() - 1, "more warning"));
    }
}

} // namespace

std::string listedPaths(const Machine& machine, const std::vector<std::string>& paths, std::size_t shown) {
    std::vector<std::string> names;
    names.reserve(std::min(shown, paths.size()));
    for (std::size_t i = 0; i < std::min(shown, paths.size()); ++i)
        names.push_back(machine.abbreviate(paths[i]));
    return joinText(names, ", ") +
           (paths.size() > shown ? fmt::format(" and {} more", paths.size() - shown) : "");
}

std::vector<std::string> noticesBeforeRun(const Policy& policy, const MountPlan& plan) {
    constexpr std::size_t few = 3;
    NoticesByKind kinds;
    for (const PlanNotice& notice : plan.notices)
        if (!notice.routine)
            kinds[notice.kind].push_back(&notice);
    std::vector<std::string> lines;
    for (const auto& [kind, notices] : kinds) {
        // A few lines say more than a summary would, except of masks, which are all alike.
        if (notices.size() > few || kind == PlanNotice::Kind::Masked)
            lines.push_back(summaryOfKind(policy.machine(), notices, few));
        else
            for (const PlanNotice* notice : notices)
                lines.push_back(notice->message);
    }
    return lines;
}

std::vector<std::string> standingNotices(const Policy& policy, const MountPlan& plan) {
    NoticesByKind kinds;
    for (const PlanNotice& notice : plan.notices)
        if (notice.routine && (notice.kind == PlanNotice::Kind::Masked ||
                               (notice.kind == PlanNotice::Kind::Unenforced &&
                                policy.judge(notice.path, Access::Read).reason == Reason::Credential)))
            kinds[notice.kind].push_back(&notice);
    std::vector<std::string> lines;
    lines.reserve(kinds.size());
    for (const auto& [kind, notices] : kinds)
        lines.push_back(summaryOfKind(policy.machine(), notices, notices.size()));
    return lines;
}

} // namespace grantscope
