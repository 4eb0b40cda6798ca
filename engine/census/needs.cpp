#include "engine/census/needs.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/path_table.h"
#include "engine/census/stable_names.h"
#include "engine/sandbox/trace/trace_parser.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <span>

namespace grantscope {
namespace {

// `~/…`, without `..` or a trailing slash.
std::string plainSpelling(const Machine& machine, std::string_view path) {
    return machine.abbreviate(normalPath(machine.expand(path, machine.home())));
}

bool countsAsNeed(const PolicyView& policy, std::string_view path) {
    const std::string plain = plainSpelling(policy.machine(), path);
    const std::string absolute = policy.machine().locateForTool(plain);
    return plain != "~/.config" && plain != "~/.cache" && !policy.machine().isHomeOrAbove(absolute) &&
           policy.judge(absolute, Access::Read).reason != Reason::Credential;
}

std::span<const CensusPath> pathsBeneath(const std::vector<CensusPath>& sorted,
                                         const std::string& directory) {
    return {std::ranges::lower_bound(sorted, directory + '/', {}, &CensusPath::path),
            std::ranges::lower_bound(sorted, directory + static_cast<char>('/' + 1), {}, &CensusPath::path)};
}

bool onlyLookedUp(const CensusPath& operations) {
    return std::ranges::all_of(operations.words,
                               [](const std::string& word) { return word == lookupOperation; });
}

// Our own reports know enough to tell a directory that was used from one that was only passed through, and to
// follow a cache path one component further.
std::vector<std::string> refinedNeed(const CensusRecord& record, const CensusPath& need) {
    const std::span<const CensusPath> beneath = pathsBeneath(record.operations, need.path);
    const auto own = std::ranges::lower_bound(record.operations, need.path, {}, &CensusPath::path);
    const bool usedItself = own != record.operations.end() && own->path == need.path && !onlyLookedUp(*own);
    if (beneath.empty() || usedItself)
        return {need.path};
    if (!need.path.starts_with("$HOME/.cache/")) {
        const auto reached = [](const CensusPath& entry) { return entry.has(censusSuccess); };
        if (std::ranges::any_of(pathsBeneath(record.paths, need.path), reached))
            return {};
        return {need.path};
    }
    const std::string inner =
        beneath.front().path.substr(0, beneath.front().path.find('/', need.path.size() + 1));
    const bool holdsAll =
        beneath.back().path != inner && std::ranges::all_of(beneath, [&inner](const CensusPath& entry) {
            return isWithin(entry.path, inner);
        });
    return {holdsAll ? inner : need.path};
}

// Outside the two directories, tools mostly look for things or keep state that they made themselves.
bool readsWhatWasThere(const CensusRecord& record, const CensusPath& entry) {
    for (std::string path = entry.path; path.find('/', 1) != std::string::npos; path = parentPath(path))
        if (const CensusPath* done = findCensusPath(record.operations, path);
            done != nullptr && (done->has("create") || done->has("write")))
            return false;
    return record.read(entry);
}

std::vector<std::string> neededPaths(const PolicyView& policy, const CensusRecord& record) {
    std::vector<std::string> needs;
    for (const CensusPath& entry : record.paths) {
        const bool used = record.wholeHome && !inConfigOrCache(entry.path) ? readsWhatWasThere(record, entry)
                                                                           : entry.has(censusSuccess);
        if (!used || !countsAsNeed(policy, entry.path))
            continue;
        for (std::string& need : refinedNeed(record, entry))
            if (need == entry.path || countsAsNeed(policy, need))
                needs.push_back(std::move(need));
    }
    return needs;
}

// A name that changes by the run can only be granted through its directory.
std::string lastingRoot(std::string path) {
    while (stableCensusName(path))
        path = parentPath(path);
    return path;
}

using ToolsByPath = std::map<std::string, std::set<std::string>>;

ToolsByPath outermostOf(const ToolsByPath& users) {
    ToolsByPath roots;
    for (const auto& [path, tools] : users) {
        std::string outermost = path;
        for (std::string above = path; above.find('/', 1) != std::string::npos;)
            if (above = parentPath(above); users.contains(above))
                outermost = above;
        roots[outermost].insert(tools.begin(), tools.end());
    }
    return roots;
}

// Grants directories in place of the roots that crowd them. False if no directory may stand for two.
bool mergeCrowdedRoots(const PolicyView& policy, ToolsByPath& roots, std::set<std::string>& merged) {
    // The deepest directories go first, so that no more is opened than must be.
    std::map<std::string, std::size_t> crowds;
    for (const auto& [path, tools] : roots)
        for (std::string above = path; above.find('/', 1) != std::string::npos;)
            ++crowds[above = parentPath(above)];
    std::erase_if(crowds, [&policy](const auto& crowd) {
        return crowd.second < 2 || !countsAsNeed(policy, crowd.first);
    });
    const auto depthOf = [](const auto& crowd) { return std::ranges::count(crowd.first, '/'); };
    std::vector<std::pair<std::string, std::size_t>> order(crowds.begin(), crowds.end());
    if (order.empty())
        return false;
    const auto deepest = depthOf(std::ranges::max(order, {}, depthOf));
    std::erase_if(order, [&](const auto& crowd) { return depthOf(crowd) != deepest; });
    std::ranges::stable_sort(order, std::greater(), &std::pair<std::string, std::size_t>::second);
    std::size_t left = roots.size();
    for (const auto& [directory, size] : order) {
        if (left <= derivedEntryLimit)
            break;
        roots[directory];
        merged.insert(directory);
        left -= size - 1;
    }
    roots = outermostOf(roots);
    return true;
}

} // namespace

std::vector<UnmetNeed> unmetNeeds(const PolicyView& policy, const CensusReport& report) {
    std::vector<UnmetNeed> unmet;
    for (const ToolSummary& tool : summarizeTools(report)) {
        if (tool.dependence() != Dependence::Dependent)
            continue;
        for (const std::string& path : neededPaths(policy, *tool.records.of(CensusMode::Readable)))
            if (Decision decision = policy.decide(policy.machine().locateForTool(path), Access::Read);
                decision.verdict == Verdict::Refused)
                unmet.push_back({std::string(tool.name), path, std::move(decision)});
    }
    return unmet;
}

Preset derivePreset(const Policy& policy, const CensusReport& report) {
    ToolsByPath users;
    for (const ToolSummary& tool : summarizeTools(report)) {
        const CensusRecord* record = tool.records.of(CensusMode::Readable);
        if (record == nullptr)
            continue;
        std::vector<std::string> needs = neededPaths(policy, *record);
        // Such a tool, rustfmt for one, fails for not being allowed to look.
        if (needs.empty() && tool.dependence() == Dependence::Dependent)
            for (const CensusPath& entry : record->paths)
                if (inConfigOrCache(entry.path) && countsAsNeed(policy, entry.path))
                    needs.push_back(entry.path);
        for (const std::string& need : needs) {
            const std::string path = plainSpelling(policy.machine(), need);
            const std::string root = lastingRoot(path);
            users[root == path || countsAsNeed(policy, root) ? root : path].emplace(tool.name);
        }
    }

    ToolsByPath roots = outermostOf(users);
    std::set<std::string> merged;
    while (roots.size() > derivedEntryLimit)
        if (!mergeCrowdedRoots(policy, roots, merged))
            throw Error(fmt::format(
                "the tools need {} that share no directory short of ~, ~/.config and ~/.cache; a derived "
                "preset holds at most {}",
                counted(roots.size(), "path"), derivedEntryLimit));
    Preset preset{.name = "derived", .description = "What the tools of a census read in home"};
    for (const auto& [path, tools] : roots) {
        PresetEntry entry{.path = path, .tools = {tools.begin(), tools.end()}};
        entry.reason = "Used in the census by " + joinText(entry.tools, ", ");
        if (merged.contains(path))
            entry.reason += "; granted whole, as its paths are too many to list";
        preset.entries.push_back(std::move(entry));
    }
    return preset;
}

std::vector<Rule> unusedRules(const Policy& policy, const CensusReport& report) {
    const Machine& machine = policy.machine();
    const std::string cache = machine.xdgHome(XdgHome::Cache);
    std::set<std::string> tried;
    for (const CensusRecord& record : report.records)
        if (record.tool != censusControl)
            for (const CensusPath& entry : record.paths)
                tried.insert(machine.locateForTool(entry.path));

    std::vector<Rule> unused;
    for (const Rule& rule : policy.rules()) {
        const bool cached = isWithin(rule.path, cache);
        if (!rule.admits() || rule.reason == Reason::Workspace ||
            (!cached && !isWithin(rule.path, machine.xdgHome(XdgHome::Config))))
            continue;
        // Reports cut a cache path at its first component.
        const std::string root =
            cached ? rule.path.substr(0, rule.path.find('/', cache.size() + 1)) : rule.path;
        const auto beneath = tried.lower_bound(root + '/');
        if (!tried.contains(root) && (beneath == tried.end() || !isWithin(*beneath, root)))
            unused.push_back(rule);
    }
    return unused;
}

std::string formatDerivedPreset(const Preset& preset) {
    Json json{{"version", 1},
              {"name", preset.name},
              {"description", preset.description},
              {"entries", Json::array()}};
    for (const PresetEntry& entry : preset.entries)
        json["entries"].push_back({{"path", entry.path},
                                   {"access", nameOf(entry.access)},
                                   {"tools", entry.tools},
                                   {"reason", entry.reason}});
    for (const PresetOmission& omission : preset.omitted)
        json["omitted"].push_back({{"paths", omission.paths}, {"reason", omission.reason}});
    std::string text = dumpJson(json) + '\n';
    if (text.size() > policySizeLimit)
        throw Error(fmt::format("the derived preset would be larger than the {} MiB that a preset may have",
                                policySizeLimit / mebibyte));
    return text;
}

} // namespace grantscope
