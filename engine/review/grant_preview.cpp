#include "engine/review/grant_preview.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/rules/public_files.h"
#include "engine/review/advice/shell_places.h"
#include "engine/review/review.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <unistd.h>

namespace grantscope {
namespace {

constexpr std::string_view previewSource = "this change";

LayerEntry grantEntry(const std::string& path, Access access) {
    return {access == Access::Read ? RootList::Read : RootList::Write, path};
}

std::optional<std::string> obstacleIn(const Policy& granted, const std::string& path, Access access) {
    for (const Rule& rule : granted.rules())
        if (rule.source == previewSource && !rule.inForce())
            return "The grant would be ignored: " + rule.whyIgnored + '.';
    const Decision decision = granted.decide(path, access);
    const bool reaches =
        granted.reachAt(decision.resolved) >= (access == Access::Read ? Reach::Read : Reach::Write);
    if (reaches || decision.verdict == Verdict::Partial)
        return std::nullopt;
    return decision.message;
}

// The shallowest first, so that a list which reaches its limit holds those.
class ExposureScan {
public:
    ExposureScan(const Policy& before, const Policy& after, const ScanOptions& options, GrantPreview& preview)
        : before_(before), after_(after), options_(options), preview_(preview) {}

    void scan(const std::string& root) {
        TreeWalk walk(options_.proceed);
        if (const std::optional<Directory> top = visit(root, fileKind(root), {}))
            walk.walk(root, *top, [this](const TreeEntry& entry, const Directory& parent) {
                return visit(entry.path(), entry.kind, parent);
            });
        preview_.cancelled = preview_.cancelled || walk.stopped();
    }

private:
    struct Directory {
        std::optional<std::pair<Reach, Reach>> uniform; ///< no rule lies beneath, so this holds throughout
    };

    static Reach reachThroughLink(const Policy& policy, const std::string& link) {
        if (!policy.judge(link, Access::Read).admitted())
            return Reach::None;
        return policy.reachAt(realPath(link));
    }

    std::optional<Directory> visit(const std::string& path, FileKind kind, const Directory& parent) {
        std::pair<Reach, Reach> reach;
        if (kind == FileKind::Link)
            reach = {reachThroughLink(before_, path), reachThroughLink(after_, path)};
        else
            reach = parent.uniform ? *parent.uniform : std::pair(before_.reachAt(path), after_.reachAt(path));
        if (kind != FileKind::Directory && !parent.uniform &&
            readsPublicCopy(after_.judge(path, Access::Read)) &&
            !readsPublicCopy(before_.judge(path, Access::Read)))
            reach.second = Reach::Read;
        const bool gains = reach.second > reach.first;
        if (gains)
            record({path, kind, reach.first, reach.second});
        if (kind != FileKind::Directory)
            return std::nullopt;
        const auto rulesBeneath = [&path](const Policy& policy) {
            return policy.variesBeneath(path) && !isDenial(policy.judgeReal(path, Access::Read).reason);
        };
        if (!parent.uniform && (rulesBeneath(before_) || rulesBeneath(after_)))
            return Directory{};
        return gains ? std::optional(Directory{reach}) : std::nullopt;
    }

    // A run has the operator's own rights at most.
    void record(ExposedPath exposed) {
        const bool readable = exposed.before == Reach::None && ::access(exposed.path.c_str(), R_OK) == 0;
        const bool writable = exposed.after == Reach::Write && ::access(exposed.path.c_str(), W_OK) == 0;
        if (!readable && !writable)
            return;
        if (!writable)
            exposed.after = Reach::Read;
        ++preview_.exposedCount;
        preview_.newlyReadable += readable ? 1 : 0;
        preview_.newlyWritable += writable ? 1 : 0;
        if (preview_.exposed.size() < options_.listLimit)
            preview_.exposed.push_back(std::move(exposed));
    }

    const Policy& before_;
    const Policy& after_;
    const ScanOptions& options_;
    GrantPreview& preview_;
};

// For a policy that its caller keeps alive.
InspectedPtr inspectBorrowed(const Policy& policy) {
    return inspect(PolicyPtr(PolicyPtr(), &policy));
}

Inventory inventoryOfGrant(const Policy& granted, const std::string& root, const WalkProgress& progress,
                           const std::vector<std::string>& spared = {}) {
    InventoryScope scope = scopeOf(granted);
    scope.interestIn = [&root, &spared, admitted = scope.interestIn](const std::string& real) {
        if (std::ranges::any_of(spared, [&real](const std::string& each) { return isWithin(real, each); }))
            return Interest::None;
        return isWithin(real, root) ? admitted(real) : isWithin(root, real) ? Interest::Some : Interest::None;
    };
    return takeInventory(granted.machine(), scope, progress);
}

Findings newFindings(const Policy& before, const Policy& after, const Inventory& inventory) {
    Findings findings = reviewSecrets(inspectBorrowed(after), inventory).findings;
    std::erase_if(findings, [&before](const Finding& finding) {
        return finding.gap
                   ? gapMatters(before, *finding.gap)
                   : finding.hidden || reachOf(before, finding.secret.value()).openness == Openness::Exposed;
    });
    std::ranges::stable_sort(findings, {}, &Finding::severity);
    return findings;
}

std::vector<Decision> refusalsInside(const Policy& granted, const std::string& root, Access access) {
    std::set<std::string> paths;
    for (const Rule& rule : granted.rules())
        if (rule.kind == RuleKind::Deny || (rule.kind == RuleKind::DenyWrite && access != Access::Read))
            for (const std::string* name : {&rule.path, &rule.real})
                if (isWithin(*name, root) && fileKind(*name) != FileKind::Absent &&
                    !readsPublicCopy(granted.judge(*name, access)))
                    paths.insert(*name);
    std::vector<Decision> refusals;
    for (const std::string& path : paths)
        if (refusals.empty() || !isWithin(path, refusals.back().path))
            refusals.push_back(granted.decide(path, access));
    return refusals;
}

} // namespace

std::vector<GrantChoice> grantChoices(const Policy& policy, std::string_view absolutePath) {
    std::vector<GrantChoice> choices;
    // Where the host has something of that name it is meant, and not what a run sees in its place.
    const std::string named(absolutePath);
    const bool onHost = fileKind(named) != FileKind::Absent && !isWithin(named, "/proc");
    for (std::string path = onHost ? realPath(named) : policy.decide(named, Access::Read).resolved;;
         path = parentPath(path)) {
        choices.push_back({path, policy.machine().isHomeOrAbove(path)});
        if (path == "/")
            return choices;
    }
}

PolicyPtr withEntries(const Policy& policy, std::vector<LayerEntry> entries) {
    PolicyInputs inputs = policy.inputs();
    Layer& layer = inputs.layers.emplace_back(Layer{.source = std::string(previewSource)});
    for (LayerEntry& entry : entries)
        layer.add(std::move(entry));
    return std::make_shared<const Policy>(std::move(inputs));
}

std::optional<std::string> grantObstacle(const Policy& policy, const std::string& path, Access access) {
    return obstacleIn(*withEntries(policy, {grantEntry(path, access)}), path, access);
}

GrantPreview previewGrant(const Policy& policy, const std::string& path, Access access,
                          const CensusReport& census, const ScanOptions& options) {
    const PolicyPtr granted = withEntries(policy, {grantEntry(path, access)});
    const std::string root = realPath(path);
    GrantPreview preview{.path = path,
                         .access = access,
                         .obstacle = obstacleIn(*granted, path, access),
                         .exists = fileKind(root) != FileKind::Absent,
                         .needsConfirmation = policy.machine().isHomeOrAbove(root),
                         .changesShell = access != Access::Read && ShellPlaces(policy).areOpenedBy(root),
                         .stillRefused = refusalsInside(*granted, root, access),
                         .diff = diffPolicies(*inspectBorrowed(policy), *inspect(granted), census)};
    const Inventory inventory = inventoryOfGrant(*granted, root, options.proceed);
    preview.findings = newFindings(policy, *granted, inventory);
    preview.cancelled = inventory.stopped;
    ExposureScan(policy, *granted, options, preview).scan(root);
    std::ranges::sort(preview.exposed, {}, &ExposedPath::path);
    return preview;
}

Findings findingsOfGrant(const Policy& policy, const std::string& path, Access access) {
    const PolicyPtr granted = withEntries(policy, {grantEntry(path, access)});
    return newFindings(policy, *granted, inventoryOfGrant(*granted, realPath(path), {}));
}

std::optional<Findings> searchBeforeGranting(const Policy& policy, const std::string& path,
                                             const std::vector<std::string>& spared,
                                             const std::function<bool(std::size_t)>& proceed) {
    const PolicyPtr granted = withEntries(policy, {grantEntry(path, Access::Read)});
    const Inventory inventory = inventoryOfGrant(*granted, realPath(path), proceed, spared);
    return inventory.stopped ? std::nullopt : std::optional(newFindings(policy, *granted, inventory));
}

std::vector<LayerEntry> denialsOf(const Machine& machine, Findings findings) {
    std::ranges::sort(findings, comesBeforeInTree, &Finding::path);
    std::vector<LayerEntry> denials;
    const Finding* last = nullptr;
    for (const Finding& finding : findings)
        if (finding.isClosable() && (last == nullptr || !isWithin(finding.path, last->path))) {
            denials.push_back(denialOf(machine, finding.path, denialNote(finding)));
            last = &finding;
        }
    return denials;
}

std::string summaryOf(const GrantPreview& preview) {
    if (preview.obstacle)
        return *preview.obstacle;
    if (!preview.exists)
        return "It does not exist, so the grant opens nothing until it does.";
    if (preview.exposedCount == 0 && preview.findings.empty())
        return "The grant opens nothing new.";
    const auto becomes = [](std::size_t count, std::string_view what) {
        return fmt::format("{} {} {}", counted(count, "path"), count == 1 ? "becomes" : "become", what);
    };
    std::vector<std::string> parts;
    if (preview.newlyReadable > 0)
        parts.push_back(becomes(preview.newlyReadable, "readable"));
    if (preview.newlyWritable > 0)
        parts.push_back(becomes(preview.newlyWritable, "writable"));
    const std::size_t certain = countSecrets(preview.findings, Certainty::Holds);
    const std::size_t possible = countSecrets(preview.findings, Certainty::MayHold);
    if (certain > 0)
        parts.push_back(fmt::format("{} {}", certain, certain == 1 ? "holds a secret" : "hold secrets"));
    if (possible > 0)
        parts.push_back(fmt::format("{} {}", possible, certain > 0 ? "more may" : "may hold a secret"));
    if (const std::size_t gaps = preview.findings.size() - certain - possible; gaps > 0)
        parts.push_back(counted(gaps, "place") + " could not be examined");
    return joinText(parts, "; ") + '.' +
           (preview.changesShell ? fmt::format(" It would {}.", changesTheShell) : "");
}

} // namespace grantscope
