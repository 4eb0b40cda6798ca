#include "engine/review/widening.h"

#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/hosts/host_changes.h"
#include "engine/review/ceiling/ceiling_check.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <map>
#include <re2/re2.h>
#include <set>

namespace grantscope {
namespace {

template <typename Element>
std::vector<Element> gainedIn(const std::set<Element>& after, const std::set<Element>& before) {
    std::vector<Element> gained;
    std::ranges::set_difference(after, before, std::back_inserter(gained));
    return gained;
}

void addOpenedHosts(HostRules before, HostRules after, bool areOurs, Widening& widening) {
    // The policy also serves machines whose wall gives a network.
    if (areOurs)
        before.offline = after.offline = false;
    for (const HostChange& change : compareHosts(before, after))
        if (change.gains())
            widening.opened.push_back(fmt::format("The host {}: {}.", change.pattern.text(), change.words()));
}

// What presets would open on another machine, though here it may come to nothing.
std::set<std::string> reachOfPresetsElsewhere(const PolicyInputs& inputs) {
    std::set<std::string> reach;
    for (const Preset& preset : inputs.presets) {
        for (const std::string& computation : preset.computed)
            reach.insert(fmt::format(R"(what it computes as "{}")", computation));
        for (const PresetEntry& entry : preset.entries) {
            std::vector<std::string> places;
            if (pathSpellingProblem(entry.path)) // it lies under a variable
                places.push_back(entry.path);
            for (const Platform platform : entry.platforms)
                if (platform != inputs.platform)
                    places.push_back(fmt::format("{} on {}", entry.path, nameOf(platform)));
            for (const std::string& place : places) {
                reach.insert(place);
                if (entry.access != Access::Read)
                    reach.insert(place + " for writing");
            }
        }
    }
    return reach;
}

// A grant that names a file gives the real one where a run would get a copy or nothing. That shows in no
// verdict until the file is there and holds a secret.
bool wouldRevealSecret(const Policy& policy, const Rule& grant) {
    return fileKind(grant.real) != FileKind::Directory &&
           policy.judgeReal(grant.real, Access::Read).reason != Reason::Denied &&
           std::ranges::any_of(policy.tree().rulesOver(grant.real), [](const Rule* rule) {
               return rule->reason == Reason::Credential ||
                      (rule->admits() && rule->reason != Reason::Grant && rule->reason != Reason::Private);
           });
}

void addDormantGrants(const Policy& before, const Policy& after, Widening& widening) {
    std::map<std::string_view, bool> writesByPath;
    for (const Rule& rule : before.rules())
        if (rule.reason == Reason::Grant && rule.admits())
            writesByPath[rule.path] |= rule.kind == RuleKind::Write;
    for (const Rule& rule : after.rules()) {
        if (rule.reason != Reason::Grant || !rule.admits())
            continue;
        const auto earlier = writesByPath.find(rule.path);
        const std::string path = after.machine().abbreviate(rule.path);
        if (!rule.inForce() &&
            (earlier == writesByPath.end() || (rule.kind == RuleKind::Write && !earlier->second)))
            widening.unknown.push_back(
                fmt::format("The new grant of {} cannot be judged here, since {}.", path, rule.whyIgnored));
        else if (earlier == writesByPath.end() && wouldRevealSecret(after, rule))
            widening.opened.push_back(fmt::format(
                "A grant names {}, so a run gets that file even if it is kept as a secret.", path));
    }
}

bool stillDenies(const Policy& policy, const Rule& denial) {
    return std::ranges::all_of(std::array{"", "any-name/any-name/"}, [&](const char* directories) {
        const std::string sample =
            replaceEvery(replaceEvery(denial.real, "**/", directories), "*", "any-name");
        const Reason reason = policy.judgeReal(sample, Access::Read).reason;
        return reason == Reason::Denied || reason == Reason::Credential;
    });
}

// A denial of what nothing admits here changes no verdict. It is there for other machines' PATH, and for
// flags.
void addDroppedGuards(const Policy& before, const Policy& after, Widening& widening) {
    const auto note = [&widening](const std::string& denied) {
        widening.opened.push_back(fmt::format(
            "{} is no longer denied, so a flag or another machine's presets could open it.", denied));
    };
    for (const Rule& rule : before.rules())
        if (rule.kind == RuleKind::Deny && rule.reason == Reason::Denied && rule.source.starts_with('/') &&
            rule.matchOf.empty() &&
            std::ranges::none_of(
                before.tree().rulesOver(rule.isPattern() ? rule.patternBase() : rule.real),
                [](const Rule* over) { return over->admits() && over->reason != Reason::Private; }) &&
            !stillDenies(after, rule))
            note(before.machine().abbreviate(rule.path));
    for (const HostRule& rule : before.hosts().rules) {
        const auto deniesIt = [&rule](const HostRule& other) {
            return other.kind == HostRule::Kind::Deny && other.pattern.covers(rule.pattern);
        };
        const auto allowsItsHost = [&rule](const HostRule& other) {
            HostPattern onItsPort = rule.pattern;
            onItsPort.port = other.pattern.port;
            return other.kind == HostRule::Kind::Allow && other.pattern.covers(onItsPort);
        };
        if (rule.kind == HostRule::Kind::Deny && std::ranges::none_of(after.hosts().rules, deniesIt) &&
            std::ranges::none_of(before.hosts().rules, allowsItsHost))
            note(rule.written);
    }
}

void addOwnOpenings(const Policy& before, const Policy& after, Widening& widening) {
    const PolicyInputs& from = before.inputs();
    const PolicyInputs& to = after.inputs();
    if (to.abilities().isWeaker() && !from.abilities().isWeaker())
        widening.opened.push_back(fmt::format("Runs are under {}, which is weaker.", to.abilities().title));
    if (std::ranges::any_of(to.layers, &Layer::harn) && std::ranges::none_of(from.layers, &Layer::harn))
        widening.opened.emplace_back(
            "It is now a Harn policy, under which files that hold secrets are not hidden.");
    for (const std::string& reach : gainedIn(reachOfPresetsElsewhere(to), reachOfPresetsElsewhere(from)))
        widening.opened.push_back(fmt::format("A preset admits {}.", reach));
    addDormantGrants(before, after, widening);
    addDroppedGuards(before, after, widening);
}

// Each under a key that has no line number or name of the settings file, since the two sides share neither.
std::map<std::string, std::string> waysOutOf(const ForeignPolicy& policy) {
    static const RE2 lineNumber(R"((:| line )\d+)");
    std::map<std::string, std::string> ways;
    for (const Flaw& flaw : policy.flaws()) {
        if (flaw.kind != Flaw::Kind::WayOut || flaw.showsInHosts || flaw.path == policy.userFile())
            continue;
        std::string key = replaceEvery(flaw.message, policy.machine().abbreviate(policy.userFile()), "");
        RE2::GlobalReplace(&key, lineNumber, "");
        ways.emplace(flaw.path.empty() ? key : flaw.path, flaw.message);
    }
    return ways;
}

// Settings can single out only a variable that they spell, or that a pattern of theirs matches. So each word
// of theirs is taken for a name, beside some that only the programs' own patterns match.
void addVariablesSpeltIn(const ForeignPolicy& policy, Environment& environment) {
    static const RE2 word(R"(([\w*?]+))", RE2::Latin1);
    for (const char* name : {"EXAMPLE", "EXAMPLE_KEY", "EXAMPLE_SECRET", "EXAMPLE_TOKEN"})
        environment.emplace(name, "");
    for (const SettingsFile& file : policy.files()) {
        re2::StringPiece rest(file.text);
        for (std::string name; RE2::FindAndConsume(&rest, word, &name);)
            environment.emplace(replaceEvery(replaceEvery(name, "*", "EXAMPLE"), "?", "X"), "");
    }
}

std::set<std::string> variablesPassedBy(const ForeignPolicy& policy, const Environment& environment) {
    const ForeignPolicyPtr probed =
        loadSandbox(Machine(environment, policy.machine().currentDirectory()), policy.options());
    std::set<std::string> names;
    for (const auto& [name, place] : probed->variables())
        names.insert(name);
    return names;
}

void addOthersOpenings(const ForeignPolicy& before, const ForeignPolicy& after, Widening& widening) {
    const std::map<std::string, std::string> known = waysOutOf(before);
    for (const auto& [key, message] : waysOutOf(after))
        if (!known.contains(key))
            widening.opened.push_back(message);
    std::ranges::move(after.warnings(), std::back_inserter(widening.unknown));

    Environment environment = after.machine().environment();
    addVariablesSpeltIn(before, environment);
    addVariablesSpeltIn(after, environment);
    const std::vector<std::string> names =
        gainedIn(variablesPassedBy(after, environment), variablesPassedBy(before, environment));
    // A word of the settings may be a secret's value, so one is shown only if it is written as variables are.
    static const RE2 usualName("[A-Z_]+[0-9]{0,2}[A-Z_]*");
    const auto named =
        std::ranges::find_if(names, [](const std::string& name) { return RE2::FullMatch(name, usualName); });
    if (!names.empty())
        widening.opened.push_back(
            fmt::format("Commands get more variables{}.", named != names.end() ? ", such as " + *named : ""));
}

} // namespace

ReviewOutcome Widening::outcome() const {
    return !opened.empty()   ? ReviewOutcome::Failing
           : unknown.empty() ? ReviewOutcome::Clear
                             : ReviewOutcome::Unexamined;
}

Widening wideningOf(const Inspected& before, const Inspected& after) {
    const Machine& machine = after.view()->machine();
    Widening widening;
    const Excess paths = pathsOpenedBeyond(after, before);
    for (const Witness& witness : paths.witnesses) {
        const bool wasRefused =
            witness.boundRule.kind.starts_with("deny") || witness.boundRule.kind == "limit";
        widening.opened.push_back(fmt::format(
            "A run can {}, by the rule {}.{}", witnessWords(machine, witness),
            citedWords(machine, witness.rule),
            wasRefused ? " The old policy has " + citedWords(machine, witness.boundRule) + '.' : ""));
    }
    for (const Doubt& doubt : paths.doubts)
        widening.unknown.push_back(doubtWords(machine, doubt));

    const PolicyPtr from = before.ownPolicy();
    const PolicyPtr to = after.ownPolicy();
    addOpenedHosts(before.view()->hosts(), after.view()->hosts(), from && to, widening);
    if (from && to) {
        for (const PolicyTerm& term : gainedIn(after.terms().value_or(std::set<PolicyTerm>()),
                                               before.terms().value_or(std::set<PolicyTerm>())))
            widening.opened.push_back(fmt::format("A run gets the {} {}.", term.kind, term.text));
        addOwnOpenings(*from, *to, widening);
    } else if (before.name() == after.name()) {
        addOthersOpenings(*before.otherSettings(), *after.otherSettings(), widening);
    } else {
        widening.unknown.push_back(fmt::format("Of {} and {}, only paths and hosts can be compared.",
                                               before.title(), after.title()));
    }
    for (std::string& sentence : widening.opened)
        sentence = withoutSecrets(machine, sentence);
    return widening;
}

} // namespace grantscope
