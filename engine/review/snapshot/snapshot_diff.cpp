#include "engine/review/snapshot/snapshot_diff.h"

#include "engine/base/text.h"
#include "engine/policy/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace grantscope {
namespace {

Severity severityOfVerdict(const SnapshotVerdict* verdict) {
    if (verdict == nullptr || verdict->openness <= Openness::Hidden || verdict->certainty != Certainty::Holds)
        return Severity::Note;
    return verdict->openness == Openness::Exposed ? Severity::Error : Severity::Warning;
}

ChangeEffect effectOfSeverities(Severity before, Severity after) {
    return after < before   ? ChangeEffect::Worse
           : before < after ? ChangeEffect::Better
                            : ChangeEffect::Neutral;
}

DiffMark markOfSides(const void* before, const void* after) {
    return before == nullptr ? DiffMark::Added : after == nullptr ? DiffMark::Removed : DiffMark::Changed;
}

std::string stateOfFinding(std::string_view state, const SnapshotFinding* finding, std::time_t time) {
    if (finding == nullptr)
        return std::string(state);
    return fmt::format("{}{}{}", state, finding->writable ? ", writable" : "",
                       finding->isAcceptedAt(time) ? ", accepted until " + finding->acceptance->until : "");
}

// Whether a finding that is otherwise as grave stands for a secret, file or command that it did not before.
bool hasGainedParts(const SnapshotFinding* old, const SnapshotFinding* now) {
    return old != nullptr && now != nullptr && old->severity == now->severity &&
           !std::ranges::includes(old->covers, now->covers);
}

// One sandbox in one snapshot, arranged for looking up.
struct SandboxSide {
    SandboxSide(const SnapshotSandbox* sandbox, std::time_t when) : time(when) {
        if (sandbox == nullptr)
            return;
        for (const SnapshotVerdict& verdict : sandbox->verdicts)
            verdicts.emplace(verdict.path, &verdict);
        for (const SnapshotFinding& finding : sandbox->findings) {
            if (finding.isOfSecret() && verdicts.contains(finding.path))
                findingsOfSecrets.emplace(finding.path, &finding);
            else
                findings[finding.id].push_back(&finding);
            if (finding.check == "unexamined")
                gaps.insert(finding.path);
        }
    }

    std::time_t time;
    std::map<std::string_view, const SnapshotVerdict*> verdicts;
    std::map<std::string_view, const SnapshotFinding*> findingsOfSecrets;
    std::map<std::string_view, std::vector<const SnapshotFinding*>> findings; ///< the others, by id
    std::set<std::string_view> gaps;
};

template <typename Map>
typename Map::mapped_type valueOrNone(const Map& map, std::string_view key) {
    const auto found = map.find(key);
    return found != map.end() ? found->second : typename Map::mapped_type();
}

template <typename Map>
std::set<std::string_view> keysOfBoth(const Map& first, const Map& second) {
    std::set<std::string_view> keys;
    for (const Map* map : {&first, &second})
        for (const auto& entry : *map)
            keys.insert(entry.first);
    return keys;
}

class SnapshotDiffer {
public:
    SnapshotDiffer(const MachineSnapshot& before, const MachineSnapshot& after)
        : before_(before), after_(after) {}

    SnapshotDiff diff() {
        if (before_.workspace != after_.workspace)
            diff_.notes.push_back(fmt::format("They were taken in different workspaces: {}, and then {}.",
                                              before_.workspace, after_.workspace));
        for (const SnapshotSandbox& sandbox : after_.sandboxes)
            compareSandboxes(before_.sandboxNamed(sandbox.name), sandbox);
        for (const SnapshotSandbox& sandbox : before_.sandboxes)
            if (after_.sandboxNamed(sandbox.name) == nullptr)
                add(sandbox, {.mark = DiffMark::Removed, .what = "the sandbox", .before = "set up"});
        compareCensuses();
        std::ranges::stable_sort(diff_.changes, {}, [](const SnapshotChange& change) {
            return std::pair(change.effect, change.severity);
        });
        return std::move(diff_);
    }

private:
    void add(const SnapshotSandbox& sandbox, SnapshotChange change) {
        change.sandbox = sandbox.name;
        change.title = sandbox.title;
        diff_.changes.push_back(std::move(change));
    }

    void compareSandboxes(const SnapshotSandbox* old, const SnapshotSandbox& now) {
        const bool wasUnreadable = old != nullptr && !old->error.empty();
        if (!now.error.empty()) {
            if (wasUnreadable)
                diff_.notes.push_back(fmt::format("{} could not be examined either time.", now.title));
            else
                add(now, {.mark = DiffMark::Unknown,
                          .effect = ChangeEffect::Unknown,
                          .severity = Severity::Warning,
                          .what = "the sandbox",
                          .before = old != nullptr ? "examined" : "",
                          .after = "could not be examined",
                          .detail = now.error});
            return;
        }
        if (old == nullptr)
            add(now, {.mark = DiffMark::Added, .what = "the sandbox", .after = "set up"});
        else if (wasUnreadable)
            add(now, {.what = "the sandbox", .before = "could not be examined", .after = "examined"});
        else if (old->digest != now.digest)
            add(now, {.what = "the rules",
                      .before = shortDigest(old->digest),
                      .after = shortDigest(now.digest),
                      .detail = "The digest of the rules in force has changed."});

        const SandboxSide before(old, before_.time);
        const SandboxSide after(&now, after_.time);
        for (const std::string_view path : keysOfBoth(before.verdicts, after.verdicts))
            compareVerdicts(now, before, after, path);
        for (const std::string_view id : keysOfBoth(before.findings, after.findings))
            compareFindingsOfId(now, after, valueOrNone(before.findings, id),
                                valueOrNone(after.findings, id));
    }

    static std::string shortDigest(const std::string& digest) {
        return digest.substr(digest.find(':') + 1, 12);
    }

    void compareVerdicts(const SnapshotSandbox& sandbox, const SandboxSide& before, const SandboxSide& after,
                         std::string_view path) {
        const SnapshotVerdict* old = valueOrNone(before.verdicts, path);
        const SnapshotVerdict* now = valueOrNone(after.verdicts, path);
        const auto isOpen = [](const SnapshotVerdict* verdict) {
            return verdict != nullptr && verdict->openness > Openness::Hidden;
        };
        if (!isOpen(old) && !isOpen(now))
            return;
        const SnapshotFinding* oldFinding = valueOrNone(before.findingsOfSecrets, path);
        const SnapshotFinding* newFinding = valueOrNone(after.findingsOfSecrets, path);
        const Severity was = severityOfVerdict(old);
        const Severity is = severityOfVerdict(now);
        SnapshotChange change{.mark = markOfSides(old, now),
                              .effect = effectOfSeverities(was, is),
                              .severity = std::min(was, is),
                              .path = std::string(path),
                              .leavesOpen = isOpen(now)};
        if (old != nullptr) {
            change.what = secretWords(*old);
            change.before = stateOfFinding(verdictWords(old->openness), oldFinding, before.time);
        }
        if (now != nullptr) {
            change.what = secretWords(*now);
            change.after = stateOfFinding(verdictWords(now->openness), newFinding, after.time);
        }
        if (hasGainedParts(oldFinding, newFinding))
            change.after += ", with a new secret or file";
        if (change.before == change.after && was == is)
            return;
        if (now != nullptr && now->openness == Openness::Unknown && is != Severity::Note &&
            (old == nullptr || old->openness != Openness::Unknown)) {
            change.mark = DiffMark::Unknown;
            change.effect = ChangeEffect::Unknown;
        }
        finish(sandbox, after, std::move(change), oldFinding, newFinding);
    }

    // Several findings may share an id. Those with the same message are paired first.
    void compareFindingsOfId(const SnapshotSandbox& sandbox, const SandboxSide& after,
                             const std::vector<const SnapshotFinding*>& old,
                             const std::vector<const SnapshotFinding*>& now) {
        std::multimap<std::string_view, const SnapshotFinding*> unpaired;
        for (const SnapshotFinding* finding : old)
            unpaired.emplace(finding->message, finding);
        for (const SnapshotFinding* finding : now) {
            const bool isOnly = old.size() == 1 && now.size() == 1;
            const auto same = isOnly ? unpaired.begin() : unpaired.find(finding->message);
            compareFindings(sandbox, after, same != unpaired.end() ? same->second : nullptr, finding);
            if (same != unpaired.end())
                unpaired.erase(same);
        }
        for (const auto& [message, finding] : unpaired)
            compareFindings(sandbox, after, finding, nullptr);
    }

    void compareFindings(const SnapshotSandbox& sandbox, const SandboxSide& after, const SnapshotFinding* old,
                         const SnapshotFinding* now) {
        SnapshotChange change{.mark = markOfSides(old, now)};
        Severity was = Severity::Note;
        Severity is = Severity::Note;
        if (old != nullptr) {
            was = old->severity;
            change.path = old->path;
            change.what = checkWords(old->check);
            change.before = stateOfFinding(nameOf(was), old, before_.time);
        }
        if (now != nullptr) {
            is = now->severity;
            change.path = now->path;
            change.what = checkWords(now->check);
            change.after = stateOfFinding(nameOf(is), now, after_.time);
        }
        if (hasGainedParts(old, now))
            change.after += ", with a new command";
        if (change.before == change.after)
            return;
        change.severity = std::min(was, is);
        change.effect = effectOfSeverities(was, is);
        change.leavesOpen = is != Severity::Note;
        if (old == nullptr && now != nullptr && now->isUnknown())
            change.effect = ChangeEffect::Unknown;
        finish(sandbox, after, std::move(change), old, now);
    }

    void finish(const SnapshotSandbox& sandbox, const SandboxSide& after, SnapshotChange change,
                const SnapshotFinding* old, const SnapshotFinding* now) {
        if (const SnapshotFinding* finding = now != nullptr ? now : old) {
            change.id = finding->id;
            change.detail = now != nullptr ? finding->message : "Before: " + finding->message;
        }
        const bool isAsGrave = old != nullptr && now != nullptr && change.effect == ChangeEffect::Neutral &&
                               change.severity != Severity::Note;
        if (isAsGrave && old->writable != now->writable)
            change.effect = now->writable ? ChangeEffect::Worse : ChangeEffect::Better;
        if (hasGainedParts(old, now))
            change.effect = ChangeEffect::Worse;
        if (now != nullptr && now->isAcceptedAt(after_.time)) {
            change.detail += " Accepted: " + now->acceptance->reason;
        } else if (isAsGrave && old->isAcceptedAt(before_.time)) {
            change.effect = ChangeEffect::Worse;
            change.detail += " It is no longer accepted.";
        }
        if (change.mark == DiffMark::Removed)
            if (std::string why = whyUnseen(after, change.path); !why.empty()) {
                change.mark = DiffMark::Unknown;
                change.effect =
                    change.severity == Severity::Note ? ChangeEffect::Neutral : ChangeEffect::Unknown;
                change.after = "unknown";
                change.detail = std::move(why);
            }
        add(sandbox, std::move(change));
    }

    // Why the later snapshot may lack something that is still there. Empty if it looked at the path.
    std::string whyUnseen(const SandboxSide& after, std::string_view path) const {
        for (std::string_view place = path; !place.empty();) {
            if (after.gaps.contains(place))
                return fmt::format("{} could not be examined.", place);
            if (place == before_.workspace && place != after_.workspace && place != "~")
                return fmt::format("It lies in {}, and the later snapshot is of another workspace.", place);
            const std::size_t slash = place.rfind('/');
            place = place.substr(0, slash == std::string_view::npos ? 0 : slash);
        }
        return {};
    }

    void compareCensuses() {
        const auto isKnown = [](const std::optional<SnapshotCensus>& census) {
            return census && census->error.empty();
        };
        const auto addOfCensus = [this](SnapshotChange change) {
            change.title = "Census";
            diff_.changes.push_back(std::move(change));
        };
        if (!isKnown(after_.census)) {
            if (isKnown(before_.census))
                addOfCensus({.mark = DiffMark::Unknown,
                             .effect = ChangeEffect::Unknown,
                             .what = "the last census",
                             .before = counted(before_.census->tools, "tool"),
                             .after = after_.census ? "could not be read" : "none",
                             .detail = after_.census ? after_.census->error : ""});
            return;
        }
        const std::set<std::string_view> now(after_.census->findings.begin(), after_.census->findings.end());
        if (!isKnown(before_.census))
            return addOfCensus({.mark = DiffMark::Added,
                                .what = "the last census",
                                .after = fmt::format("{}, {}", counted(after_.census->tools, "tool"),
                                                     counted(now.size(), "finding"))});
        const std::set<std::string_view> old(before_.census->findings.begin(),
                                             before_.census->findings.end());
        for (const std::string_view finding : now)
            if (!old.contains(finding))
                addOfCensus({.mark = DiffMark::Added,
                             .effect = ChangeEffect::Worse,
                             .severity = Severity::Warning,
                             .what = std::string(finding),
                             .after = "found"});
        for (const std::string_view finding : old)
            if (!now.contains(finding))
                addOfCensus({.mark = DiffMark::Removed,
                             .effect = ChangeEffect::Better,
                             .severity = Severity::Warning,
                             .what = std::string(finding),
                             .before = "found"});
    }

    const MachineSnapshot& before_;
    const MachineSnapshot& after_;
    SnapshotDiff diff_;
};

} // namespace

std::string_view nameOf(ChangeEffect effect) {
    switch (effect) {
    case ChangeEffect::Worse:
        return "worse";
    case ChangeEffect::Unknown:
        return "unknown";
    case ChangeEffect::Better:
        return "better";
    case ChangeEffect::Neutral:
        break;
    }
    return "neutral";
}

std::string_view verdictWords(Openness openness) {
    return openness == Openness::Closed    ? wordsFor(Verdict::Refused)
           : openness == Openness::Exposed ? wordsFor(Verdict::Admitted)
           : openness == Openness::Asks    ? "asks first"
                                           : nameOf(openness);
}

std::string secretWords(const SnapshotVerdict& verdict) {
    return (verdict.certainty == Certainty::Holds ? "" : "may hold ") + verdict.holds;
}

std::size_t SnapshotDiff::count(ChangeEffect effect) const {
    return static_cast<std::size_t>(std::ranges::count(changes, effect, &SnapshotChange::effect));
}

std::string SnapshotDiff::tally() const {
    std::vector<std::string> parts;
    for (const ChangeEffect effect :
         {ChangeEffect::Worse, ChangeEffect::Unknown, ChangeEffect::Better, ChangeEffect::Neutral})
        if (const std::size_t number = count(effect); number > 0)
            parts.push_back(fmt::format("{} {}", number, nameOf(effect)));
    return parts.empty() ? "no change" : joinText(parts, ", ");
}

std::string SnapshotDiff::summary() const {
    return changes.empty() ? "Nothing has changed" : counted(changes.size(), "change") + ": " + tally();
}

SnapshotDiff diffMachineSnapshots(const MachineSnapshot& before, const MachineSnapshot& after) {
    return SnapshotDiffer(before, after).diff();
}

TextStyle styleOf(const SnapshotChange& change) {
    switch (change.effect) {
    case ChangeEffect::Worse:
        return change.severity == Severity::Error ? TextStyle::Bad : TextStyle::Warning;
    case ChangeEffect::Unknown:
        return TextStyle::Warning;
    case ChangeEffect::Better:
        return change.leavesOpen ? TextStyle::Plain : TextStyle::Good;
    case ChangeEffect::Neutral:
        break;
    }
    return TextStyle::Plain;
}

Json toJson(const SnapshotDiff& diff) {
    const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    Json json{{"changes", Json::array()}, {"notes", diff.notes}};
    for (const SnapshotChange& change : diff.changes)
        json["changes"].push_back({{"effect", nameOf(change.effect)},
                                   {"severity", nameOf(change.severity)},
                                   {"sandbox", orNull(change.sandbox)},
                                   {"path", orNull(change.path)},
                                   {"what", change.what},
                                   {"before", orNull(change.before)},
                                   {"after", orNull(change.after)},
                                   {"detail", change.detail}});
    return json;
}

} // namespace grantscope
