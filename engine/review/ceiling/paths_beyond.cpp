#include "engine/base/paths.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/rules/rule_collector.h"
#include "engine/policy/rules/writable_ground.h"
#include "engine/review/ceiling/beyond_ceiling.h"
#include "engine/review/ceiling/path_search.h"
#include "engine/toolchain/discovery.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// The runs of a kept specification's tools get its roots too.
PolicyPtr withKeptToolchains(const PolicyPtr& policy, Excess& excess) {
    const std::vector<std::string> files = specificationsInUse(policy->inputs(), {});
    if (files.empty())
        return policy;
    PolicyInputs inputs = policy->inputs();
    try {
        const Catalog catalog = loadCatalog(policy->machine(), files);
        for (const ProviderPtr& provider : catalog.providers())
            if (provider->source != builtInSource)
                for (ToolchainRoot& root : discoverProvider(*policy, provider, DiscoveryScope::Tools).roots)
                    inputs.toolchainRoots.push_back(std::move(root));
    } catch (const Error& error) {
        excess.doubt({}, fmt::format("What a kept specification opens is not known: {}", error.what()));
    }
    return std::make_shared<const Policy>(std::move(inputs));
}

// What a pattern matches today is sought only where something is admitted, and another sandbox may admit all.
PolicyInputs inputsThatSearchEverywhere(const Inspected& subject, const Ceiling& ceiling) {
    PolicyInputs inputs{.machine = subject.view()->machine(), .workspace = subject.startDirectory()};
    Layer& everywhere = inputs.layers.emplace_back();
    for (const Restriction& restriction : ceiling.restrictions)
        for (const LayerEntry& entry : restriction.layer.entries)
            if (const PatternParts parts = splitPattern(entry.path);
                entry.list == RootList::Deny && !parts.pattern.empty())
                everywhere.add({RootList::Read, parts.base});
    return inputs;
}

/// The ceiling's own rules, out of all those that a run under it would have.
class CeilingRules {
public:
    CeilingRules(PolicyInputs inputs, const Ceiling& ceiling, bool hasWorkspace)
        : presetsLimit_{RuleKind::LimitRead, Reason::Restricted, "presets", ceiling.source} {
        for (Restriction restriction : ceiling.restrictions) {
            // As for a file, `.` must not come to mean home.
            std::erase_if(restriction.layer.entries, [hasWorkspace](const LayerEntry& entry) {
                return !hasWorkspace && entry.list != RootList::Deny && fromWorkspace(entry.path);
            });
            inputs.restrictions.push_back(std::move(restriction));
        }
        CollectedRules collected = collectRules(inputs);
        obstacles = std::move(collected.obstacles);
        // A run is denied its restrict file so that it cannot change it, which is nothing that the file says.
        std::size_t ownDenials = ceiling.restrictions.size();
        for (Rule& rule : collected.rules) {
            const bool isOwn =
                rule.source == ceiling.source && !rule.admits() && rule.kind != RuleKind::DenyWrite;
            if (isOwn && rule.path == rule.source && rule.kind == RuleKind::Deny && ownDenials > 0)
                --ownDenials;
            else if (closesBlindSpot(rule))
                blindSpots.push_back(std::move(rule));
            else if (isOwn || (ceiling.hasDenylist && rule.reason == Reason::Credential) ||
                     (rule.reason == Reason::Private && !inputs.abilities().makesUpPaths))
                rules_.push_back(std::move(rule));
        }
        tree_ = RuleTree(rules_, {}, inputs.machine.realHome(), inputs.platform, inputs.wallInForce());
    }
    CeilingRules(const CeilingRules&) = delete;
    CeilingRules& operator=(const CeilingRules&) = delete;

    /// `withItsPresets` is the policy without the presets that the ceiling switches off, if there are any.
    PathSide side(const std::optional<PathSide>& withItsPresets) const {
        PathSide side = outlineOf(tree_);
        if (withItsPresets)
            std::ranges::copy(withItsPresets->boundaries, std::back_inserter(side.boundaries));
        side.answer = [this, &withItsPresets](const std::string& path, Access access) {
            const PathAnswer own = answer(path, access);
            if (own.opening != Opening::Open || !withItsPresets)
                return own;
            const PathAnswer left = withItsPresets->answer(path, access);
            return PathAnswer{
                std::max(left.opening, Opening::Aside), {Reason::Restricted, &presetsLimit_}, left.showsWay};
        };
        return side;
    }

    std::vector<std::string> obstacles;
    std::vector<Rule> blindSpots;

private:
    // A ceiling is about the host's files, so it has no quarrel with a question or a write that is kept
    // aside. The public files of a credential store, such as known_hosts, are no credentials.
    PathAnswer answer(const std::string& path, Access access) const {
        const Ruling ruling = tree_.judge(path, access);
        if (!isDenial(ruling.reason) && ruling.reason != Reason::Restricted)
            return {Opening::Open};
        const RuleNode& node = tree_.nearest(path);
        return {ruling.reason == Reason::Credential ? Opening::Copy : Opening::Aside, ruling,
                ruling.reason == Reason::Restricted && node.path == path && !node.children.empty()};
    }

    const Rule presetsLimit_;
    std::vector<Rule> rules_;
    RuleTree tree_;
};

std::optional<PathSide> sideWithPresetsOf(const Ceiling& ceiling, const Policy& policy) {
    PolicyInputs inputs = policy.inputs();
    const auto isOff = [&ceiling](const Preset& preset) {
        return std::ranges::any_of(ceiling.restrictions, [&preset](const Restriction& restriction) {
            const auto isIt = [&preset](const Preset& named) { return named.isSameAs(preset); };
            return restriction.layer.presets && std::ranges::none_of(restriction.presets, isIt);
        });
    };
    if (std::erase_if(inputs.presets, isOff) == 0)
        return std::nullopt;
    return sideOf(std::make_shared<const Policy>(std::move(inputs)));
}

bool deniesPaths(const Ceiling& ceiling) {
    return ceiling.hasDenylist ||
           std::ranges::any_of(ceiling.restrictions, [](const Restriction& restriction) {
               return std::ranges::count(restriction.layer.entries, RootList::Deny, &LayerEntry::list) > 0;
           });
}

} // namespace

bool limitsPaths(const Ceiling& ceiling) {
    return deniesPaths(ceiling) ||
           std::ranges::any_of(ceiling.restrictions, [](const Restriction& restriction) {
               return restriction.layer.hasReadRoots || restriction.layer.hasWriteRoots ||
                      restriction.layer.presets;
           });
}

Excess pathsBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines) {
    Excess excess;
    PolicyPtr own = subject.ownPolicy();
    if (own)
        own = withKeptToolchains(own, excess);
    const PathSide given = own ? sideOf(own) : sideOf(subject);
    const CeilingRules rules(own ? own->inputs() : inputsThatSearchEverywhere(subject, ceiling), ceiling,
                             subject.view()->workspace().has_value());
    const std::optional<PathSide> withItsPresets = own ? sideWithPresetsOf(ceiling, *own) : std::nullopt;
    excess.add(searchPaths(given, rules.side(withItsPresets), lines));
    const Machine& machine = subject.view()->machine();
    // The operator's own files matter more than the system's.
    std::stable_partition(excess.witnesses.begin(), excess.witnesses.end(),
                          [&machine](const Witness& witness) {
                              return witness.exists && isWithin(witness.subject, machine.realHome());
                          });
    for (const std::string& obstacle : rules.obstacles)
        excess.doubt({}, obstacle);
    // A link in there may be a match, whose target the ceiling would deny too.
    for (const Rule& spot : rules.blindSpots)
        if (deniesPaths(ceiling) && given.answer(spot.real, Access::Read).opening == Opening::Open)
            excess.doubt({}, fmt::format("{} is open. {}.", machine.abbreviate(spot.real), spot.note));
    return excess;
}

} // namespace grantscope
