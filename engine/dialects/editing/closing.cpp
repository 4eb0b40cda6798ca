#include "engine/dialects/editing/closing.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/base/tree_walk.h"
#include "engine/dialects/editing/elsewhere.h"
#include "engine/dialects/reading/container_channel.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/regions.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>

// A denial names the real path: Codex cannot deny a link, and the other names are refused along with it.
namespace grantscope {
namespace {

using RealPaths = std::vector<std::string>;

// Each attempt reads the settings afresh in several directories.
constexpr int closingAttemptLimit = 200;

RealPaths outermostOf(const std::vector<std::string>& paths) {
    RealPaths reals(paths.size());
    std::ranges::transform(paths, reals.begin(), realPath);
    std::ranges::sort(reals, comesBeforeInTree);
    RealPaths kept;
    for (std::string& path : reals)
        if (kept.empty() || !isWithin(path, kept.back()))
            kept.push_back(std::move(path));
    return kept;
}

// The path, or a file or an unlistable directory in it, that the sandbox does not refuse.
std::optional<std::string> firstOpenIn(const ForeignPolicy& policy, const std::string& path) {
    const auto isOpen = [&policy](const std::string& real) {
        const Ruling ruling = policy.judgeReal(real, Access::Read);
        return ruling.admitted() || ruling.reason == Reason::Asks;
    };
    std::optional<std::string> found;
    bool holdsFile = false;
    TreeWalk walk;
    if (fileKind(path) == FileKind::Directory && policy.variesBeneath(path))
        walk.walk(path, [&](const TreeEntry& entry) {
            holdsFile = holdsFile || entry.kind == FileKind::Regular;
            if (entry.kind == FileKind::Regular && isOpen(entry.path())) {
                found = entry.path();
                walk.stop();
            }
            return entry.isDirectory() && (isOpen(entry.path()) || policy.variesBeneath(entry.path()));
        });
    for (const Gap& gap : walk.gaps())
        if (!found && isOpen(gap.path))
            found = gap.path;
    return !found && !holdsFile && isOpen(path) ? path : found;
}

// Whether any channel refuses something of the paths that it did not before.
bool closesAnything(const ForeignPolicy& before, const ForeignPolicy& after, const RealPaths& paths) {
    const auto refusals = [](const ForeignPolicy& policy, const std::string& file) {
        const std::vector<ChannelDecision> channels = policy.decideByChannel(file, Access::Read);
        return std::pair(-std::ssize(channels),
                         std::ranges::count(channels, Verdict::Refused, [](const ChannelDecision& each) {
                             return each.decision.verdict;
                         }));
    };
    return std::ranges::any_of(paths, [&](const std::string& path) {
        const std::optional<std::string> open = firstOpenIn(before, path);
        return open &&
               (firstOpenIn(after, path) != open || refusals(after, *open) > refusals(before, *open) ||
                after.shellReachAt(*open) < before.shellReachAt(*open));
    });
}

class Closer {
public:
    explicit Closer(const ForeignPolicy& policy)
        : policy_(policy), unchanged_(beginSettingsChange(policy.userFile(), policy.dialect())),
          elsewhere_(policy), change_(unchanged_) {}

    SettingsChange close(const std::vector<std::string>& paths) {
        const RealPaths wanted = outermostOf(paths);
        RealPaths nameable;
        for (const std::string& path : wanted)
            if (isUtf8Path(path) || policy_.dialect().parse == nullptr)
                nameable.push_back(path);
            else
                obstacles_[path] = "Its name is not UTF-8, which the settings cannot hold; rename it, or "
                                   "close the directory around it.";
        addAsManyAsPossible(nameable);

        ForeignPolicyPtr after = change_.after != unchanged_.after ? loadChanged(policy_, change_) : nullptr;
        if (!after || (!closesAnything(policy_, *after, accepted_) &&
                       !closesAnything(elsewhere_.before(), *elsewhere_.after(change_), accepted_))) {
            // A file that is absent stays so.
            change_.before = change_.after = unchanged_.after;
            change_.notes.clear();
            after = nullptr;
        }
        noteWhatIsLeft(after ? *after : policy_, wanted);
        for (const std::string& path : paths)
            if (const std::string real = realPath(path);
                after && (after->shellReachAt(real) == Reach::None || !firstOpenIn(*after, real)))
                change_.closed.push_back(path);
        for (std::string& note : change_.notes)
            note = withoutSecrets(note);
        return std::move(change_);
    }

private:
    // Takes the paths on if the change does no harm with them, and else says what harm.
    std::optional<std::string> tryAdding(std::span<const std::string> paths) {
        if (++attempts_ > closingAttemptLimit)
            return "too many others had to be tried one by one; run this again";
        RealPaths all = accepted_;
        all.insert(all.end(), paths.begin(), paths.end());
        SettingsChange change = unchanged_;
        policy_.dialect().close(policy_, change, all);
        std::optional<std::string> harm;
        try {
            harm = worseningOf(policy_, *loadChanged(policy_, change));
            harm = harm ? harm : elsewhere_.objectionTo(change);
        } catch (const Error& error) {
            harm = error.what();
        }
        if (!harm) {
            accepted_ = std::move(all);
            change_ = std::move(change);
        }
        return harm;
    }

    // Halves the paths until the one that does harm is found. Of such a directory, the entries are tried.
    void addAsManyAsPossible(std::span<const std::string> paths) {
        const std::optional<std::string> harm = paths.empty() ? std::nullopt : tryAdding(paths);
        if (!harm)
            return;
        // The edit may do the same harm with no denial in it at all.
        const bool isHopeless = attempts_ > closingAttemptLimit || (attempts_ == 1 && tryAdding({}) == harm);
        if (paths.size() > 1 && !isHopeless) {
            addAsManyAsPossible(paths.first(paths.size() / 2));
            return addAsManyAsPossible(paths.subspan(paths.size() / 2));
        }
        for (const std::string& path : paths)
            obstacles_[path] = fmt::format("No denial is added, since {}.", *harm);
        if (isHopeless || fileKind(paths.front()) != FileKind::Directory)
            return;
        RealPaths inside;
        for (const DirectoryEntry& entry : tryListDirectory(paths.front()).value_or(DirectoryEntries()))
            if (const std::string path = joinPath(paths.front(), entry.name);
                entry.kind != FileKind::Link && isUtf8Path(path) && firstOpenIn(policy_, path))
                inside.push_back(path);
        const std::size_t acceptedBefore = accepted_.size();
        addAsManyAsPossible(inside);
        if (accepted_.size() > acceptedBefore)
            closedByEntries_.push_back(policy_.machine().abbreviate(paths.front()));
    }

    void noteWhatIsLeft(const ForeignPolicy& after, const RealPaths& wanted) {
        if (!closedByEntries_.empty() && !change_.changesNothing())
            change_.notes.push_back(
                fmt::format("{} cannot be denied as a whole, so only what is there now is.",
                            joinText(closedByEntries_, ", ")));
        std::map<std::string, std::vector<std::string>> byCause;
        for (const std::string& path : wanted) {
            const std::optional<std::string> open = firstOpenIn(after, path);
            if (!open)
                continue;
            std::string cause = after.decideFile(*open, Access::Read).message;
            for (const Rule& rule : after.rules())
                if (rule.kind == RuleKind::Deny && rule.real == path && !rule.inForce() &&
                    rule.source == after.userFile() && after.shellReachAt(*open) != Reach::None)
                    cause = fmt::format("The denial has no effect: {}.", rule.whyIgnored);
            for (const auto& [place, obstacle] : obstacles_)
                if (isWithin(*open, place))
                    cause = obstacle;
            byCause[cause].push_back(policy_.machine().abbreviate(path));
        }
        for (const auto& [cause, paths] : byCause)
            change_.notes.push_back(fmt::format("Left open: {}. {}", joinText(paths, ", "), cause));
        if (!byCause.empty())
            std::ranges::move(after.warnings(), std::back_inserter(change_.notes));
        if (!byCause.empty() && after.overruledAt())
            change_.notes.push_back(
                closingAdvice(after, policy_.machine().locate(byCause.begin()->second.front())));
    }

    const ForeignPolicy& policy_;
    const SettingsChange unchanged_;
    const Elsewhere elsewhere_;
    SettingsChange change_;
    RealPaths accepted_;
    std::vector<std::string> closedByEntries_;
    std::map<std::string, std::string> obstacles_; ///< why a path has no denial
    int attempts_ = 0;
};

} // namespace

bool namesOneOf(const ForeignPolicy& policy, const std::string& spelling,
                const std::vector<std::string>& paths) {
    const std::string named =
        realPath(expandTilde(policy.machine(), withoutSubtreeSuffix(spelling), policy.startDirectory()));
    return std::ranges::any_of(paths, [&named](const std::string& path) { return isWithin(named, path); });
}

std::string inUserFile(const ForeignPolicy& policy, std::string_view what) {
    return fmt::format("In {}, {}.", policy.machine().abbreviate(policy.userFile()), what);
}

bool isFromAnotherFile(const ForeignPolicy& policy, const Rule& rule) {
    return rule.source.starts_with('/') && rule.source != policy.userFile();
}

std::string closingAdvice(const ForeignPolicy& policy, const std::string& path) {
    const std::string real = realPath(path);
    const Flaw* socket = containerSocketFlaw(policy.flaws());
    if (socket == nullptr)
        return policy.dialect().adviseClosing(policy, real);
    const std::string hide = fmt::format("Keep commands from {}, by hiding it or refusing Unix sockets.",
                                         policy.machine().abbreviate(socket->path));
    const bool isOpenBesides =
        std::ranges::any_of(policy.decideByChannel(real, Access::Read), [](const ChannelDecision& each) {
            const Decision& decision = each.decision;
            return decision.verdict != Verdict::Refused &&
                   !(decision.rule && isContainerRule(*decision.rule));
        });
    return isOpenBesides ? policy.dialect().adviseClosing(policy, real) + ' ' + hide : hide;
}

SettingsChange closingChange(const ForeignPolicy& policy, const std::vector<std::string>& paths) {
    return Closer(policy).close(paths);
}

} // namespace grantscope
