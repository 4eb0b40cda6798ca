#include "engine/base/text.h"
#include "engine/census/diff.h"
#include "engine/census/words.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// A sentence must be taken in at a glance. The rows beneath it have the rest.
constexpr std::size_t mostActors = 3;
constexpr std::size_t mostSubjects = 2;

struct StoryClause {
    std::string_view verb;
    std::vector<std::string> subjects;
    std::size_t more = 0;
};

struct StoryActor {
    std::string name;
    std::vector<StoryClause> clauses;
};

std::string listedWithAnd(std::vector<std::string> parts) {
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return parts.empty() ? last : fmt::format("{} and {}", joinText(parts, ", "), last);
}

std::string textOfActor(const StoryActor& actor) {
    std::vector<std::string> parts;
    parts.reserve(actor.clauses.size());
    for (const StoryClause& clause : actor.clauses)
        parts.push_back(fmt::format("{} {}{}", clause.verb, joinText(clause.subjects, ", "),
                                    clause.more > 0 ? fmt::format(" (and {} more)", clause.more) : ""));
    return fmt::format("{} {}", actor.name, listedWithAnd(std::move(parts)));
}

// False if the story has no room for another actor.
bool addToStory(std::vector<StoryActor>& actors, const CensusChange& change) {
    const std::vector<std::string> programs = change.programs();
    const std::string name = programs.empty() ? "it" : programs.front();
    const auto known = std::ranges::find(actors, name, &StoryActor::name);
    if (known == actors.end() && actors.size() == mostActors)
        return false;
    std::vector<StoryClause>& clauses =
        (known != actors.end() ? *known : actors.emplace_back(StoryActor{name})).clauses;
    const bool fails = change.risk == CensusRisk::NewFailure;
    const std::string_view verb = fails ? "now fails" : change.verb();
    const auto same = std::ranges::find(clauses, verb, &StoryClause::verb);
    StoryClause& clause = same != clauses.end() ? *same : clauses.emplace_back(StoryClause{verb});
    if (clause.subjects.size() == mostSubjects)
        ++clause.more;
    else
        clause.subjects.push_back(fails ? std::string(wordsFor(change.command->mode)) : change.subject());
    return true;
}

} // namespace

std::vector<CensusChange> entriesOf(const ToolDiff& tool) {
    std::vector<CensusChange> entries;
    entries.reserve(tool.deeds.size());
    for (const DeedDiff& deed : tool.deeds)
        entries.push_back({.kind = deed.change, .risk = deed.risk, .tool = &tool, .deed = &deed});
    for (const CommandDiff& command : tool.commands) {
        entries.push_back({command.change,
                           command.newlyFails()       ? CensusRisk::NewFailure
                           : isChange(command.change) ? CensusRisk::Ordinary
                                                      : CensusRisk::None,
                           &tool, &command});
        for (const PathDiff& path : command.paths)
            if (!path.repeat)
                entries.push_back({path.change, path.risk, &tool, &command, &path});
    }
    std::ranges::stable_sort(entries, {}, &CensusChange::risk);
    return entries;
}

std::string storyOf(const ToolDiff& tool) {
    if (tool.risk >= CensusRisk::Ordinary)
        return {};
    std::vector<StoryActor> actors;
    std::size_t untold = 0;
    for (const CensusChange& change : entriesOf(tool))
        if (change.risk < CensusRisk::Ordinary && !addToStory(actors, change))
            ++untold;
    // Causes come before effects: a program is started, and then does something.
    std::ranges::stable_sort(actors, {}, [](const StoryActor& actor) {
        return std::ranges::count(actor.clauses, "starts", &StoryClause::verb) == 0;
    });
    std::vector<std::string> parts;
    std::ranges::transform(actors, std::back_inserter(parts), textOfActor);
    if (untold > 0)
        parts.push_back("and " + counted(untold, "more change"));
    return (tool.change == CensusChangeKind::ToolAdded ? "it is new; " : "") + joinText(parts, "; ");
}

} // namespace grantscope
