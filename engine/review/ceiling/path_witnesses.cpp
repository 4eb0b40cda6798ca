#include "engine/review/ceiling/path_witnesses.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

bool liesBeneathFile(std::string path) {
    FileKind kind = FileKind::Absent;
    while (kind == FileKind::Absent)
        kind = fileKind(path = parentPath(path));
    return kind == FileKind::Regular || kind == FileKind::Other;
}

CitedRule citationOf(const Rule* rule, const PathSide& side, SourceLines& lines) {
    if (rule == nullptr)
        return {};
    if (rule->kind == RuleKind::LimitRead || rule->kind == RuleKind::LimitWrite) {
        const std::string key(
            rule->path != "/" ? std::string_view(rule->path)
                              : keyOf(rule->kind == RuleKind::LimitRead ? RootList::Read : RootList::Write));
        return {"limit", key, lines.placeOfKey(rule->source, key)};
    }
    return {std::string(nameOf(rule->kind)), rule->matchOf.empty() ? rule->path : rule->matchOf,
            lines.placeOf(*rule), side.tree == nullptr ? rule->note : ""};
}

std::string caveatOn(const PathAnswer& given) {
    switch (given.ruling.reason) {
    case Reason::Split:
        return "A run cannot create it, but can write it once it exists.";
    case Reason::Redacted:
        return "A run reads a copy without the secrets.";
    case Reason::Toolchain:
        return "Only the runs of its specification's tools get it.";
    case Reason::Asks:
        return given.opening == Opening::Open
                   ? "Any command that you approve can do so, with no further question."
                   : "You are asked first.";
    case Reason::Held:
        return "The write waits to be accepted.";
    default:
        return given.opening == Opening::Aside ? "The write goes to a private layer." : "";
    }
}

} // namespace

// The best witness is one that `explain` confirms on both sides, and that the reader can go and look at.
int PathWitnesses::Found::merit() const {
    return (given.ruling.admitted() ? 8 : 0) + (isBeneathFile ? 0 : 4) + (allowed.showsWay ? 0 : 2) +
           (kind == FileKind::Absent ? 0 : 1);
}

// A pattern and its matches are one rule to the reader, and so are a file's limits on reading and writing.
PathWitnesses::RuleName PathWitnesses::nameOfRule(const Ruling& ruling) {
    const Rule* rule = ruling.rule;
    return rule == nullptr ? RuleName()
                           : RuleName(rule->source, rule->matchOf.empty() ? rule->path : rule->matchOf);
}

std::optional<PathWitnesses::Found> PathWitnesses::examine(const std::string& path, Outcome& outcome) const {
    std::optional<Found> found;
    for (const Access access : {Access::Read, Access::Write}) {
        const Found asked{path, access, subject_.answer(path, access), bound_.answer(path, access)};
        outcome.opens = outcome.opens || asked.given.opening != Opening::Closed;
        outcome.isLimited = outcome.isLimited || asked.allowed.opening != Opening::Open;
        if (asked.given.opening <= asked.allowed.opening)
            continue;
        outcome.readExceeds = outcome.readExceeds || access == Access::Read;
        // Writing says more, except against a denial, which is first of all about reading.
        if (!found || (asked.given.ruling.admitted() && asked.given.opening == Opening::Open &&
                       !isDenial(asked.allowed.ruling.reason)))
            found = asked;
    }
    if (!found)
        return found;
    // A link gives nothing by itself, and what it leads to is judged under its own name.
    if (const Resolution resolution = resolvePath(path); !resolution.links.empty()) {
        outcome.isPlanted = resolution.links.front().location.find(filler_) != std::string::npos;
        return std::nullopt;
    }
    outcome.exceeds = true;
    found->kind = fileKind(path);
    found->isBeneathFile = found->kind == FileKind::Absent && liesBeneathFile(path);
    return found;
}

void PathWitnesses::keep(const Found& found) {
    Found& best = best_.try_emplace({nameOfRule(found.given.ruling), nameOfRule(found.allowed.ruling)}, found)
                      .first->second;
    if (found.merit() > best.merit())
        best = found;
}

PathWitnesses::Outcome PathWitnesses::offer(const std::string& path) {
    Outcome outcome;
    const std::optional<Found> found = examine(path, outcome);
    if (!found)
        return outcome;
    keep(*found);
    // In a split directory, only an entry that is there already can be written today.
    if (found->given.ruling.reason == Reason::Split && baseName(path) == filler_)
        for (const DirectoryEntry& entry : tryListDirectory(parentPath(path)).value_or(DirectoryEntries())) {
            Outcome unused;
            if (const std::optional<Found> present = examine(joinPath(parentPath(path), entry.name), unused))
                keep(*present);
        }
    return outcome;
}

// The filler was chosen to match no pattern, and not to be read. A plain word takes its place if it does as
// well.
std::string PathWitnesses::readable(const Found& found) const {
    if (found.path.find(filler_) == std::string::npos)
        return found.path;
    for (const char* word : {"example", "any", "x"}) {
        Outcome unused;
        const std::optional<Found> other = examine(replaceEvery(found.path, filler_, word), unused);
        if (other && other->access == found.access && other->merit() == found.merit() &&
            other->given.ruling.rule == found.given.ruling.rule &&
            other->allowed.ruling.rule == found.allowed.ruling.rule)
            return other->path;
    }
    return found.path;
}

std::vector<Witness> PathWitnesses::chosen(SourceLines& lines) const {
    std::vector<const Found*> all;
    all.reserve(best_.size());
    for (const auto& [rules, found] : best_)
        all.push_back(&found);
    // A directory would have to take the file's place, so such a witness is the last resort.
    if (std::ranges::count(all, false, &Found::isBeneathFile) > 0)
        std::erase_if(all, [](const Found* found) { return found->isBeneathFile; });
    std::ranges::sort(all, [](const Found* one, const Found* other) {
        return one->merit() != other->merit() ? one->merit() > other->merit()
                                              : comesBeforeInTree(one->path, other->path);
    });
    std::set<RuleName> givers;
    std::set<RuleName> refusers;
    std::vector<Witness> witnesses;
    for (const Found* found : all) {
        const bool exists = found->kind != FileKind::Absent;
        // One denial closes a pattern's future matches in all of a preset's directories, so one of those will
        // do.
        RuleName giver = nameOfRule(found->given.ruling);
        const Rule* refuser = found->allowed.ruling.rule;
        if (!exists && found->given.ruling.reason == Reason::Preset && refuser != nullptr &&
            refuser->isPattern())
            giver.second = {};
        const bool isNewGiver = givers.insert(giver).second;
        // Most of the denylist is absent on any one machine, and would bury the part that is not.
        const bool isNewRefuser = refusers.insert(nameOfRule(found->allowed.ruling)).second &&
                                  (exists || found->allowed.ruling.reason != Reason::Credential);
        if (isNewGiver || isNewRefuser)
            witnesses.push_back({.subject = readable(*found),
                                 .access = found->access,
                                 .exists = exists,
                                 .rule = citationOf(found->given.ruling.rule, subject_, lines),
                                 .boundRule = citationOf(found->allowed.ruling.rule, bound_, lines),
                                 .caveat = found->isBeneathFile
                                               ? "A directory would first have to take the place of a file."
                                               : caveatOn(found->given)});
    }
    return witnesses;
}

} // namespace grantscope
