#include "engine/review/grant_preview.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/secrets/secret_names.h"

#include <algorithm>
#include <deque>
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

// Breadth first, so that a list which reaches its limit holds the shallowest names.
class ExposureScan {
public:
    ExposureScan(const Policy& before, const Policy& after, const ScanOptions& options, GrantPreview& preview)
        : before_(before), after_(after), options_(options), preview_(preview) {}

    void scan(const std::string& root) {
        visit(root, fileKind(root), {});
        for (; !pending_.empty() && proceeds(); pending_.pop_front())
            for (const DirectoryEntry& entry :
                 tryListDirectory(pending_.front().path).value_or(DirectoryEntries())) {
                if (++seen_ % 1024 == 0 && !proceeds())
                    return;
                visit(joinPath(pending_.front().path, entry.name), entry.kind, pending_.front());
            }
    }

private:
    struct Directory {
        std::string path;
        std::optional<std::pair<Reach, Reach>> uniform; ///< no rule lies beneath, so this holds throughout
        bool quiet = false;                             ///< no name in it is reported as a secret
    };

    bool proceeds() {
        preview_.cancelled = preview_.cancelled || (options_.proceed && !options_.proceed(seen_));
        return !preview_.cancelled;
    }

    static Reach reachThroughLink(const Policy& policy, const std::string& link) {
        if (!policy.judge(link, Access::Read).admitted())
            return Reach::None;
        return policy.reachAt(realPath(link));
    }

    void visit(const std::string& path, FileKind kind, const Directory& parent) {
        std::pair<Reach, Reach> reach;
        if (kind == FileKind::Link)
            reach = {reachThroughLink(before_, path), reachThroughLink(after_, path)};
        else
            reach = parent.uniform ? *parent.uniform : std::pair(before_.reachAt(path), after_.reachAt(path));
        const bool gains = reach.second > reach.first;
        const std::string name = baseName(path);
        // Denying a directory that leads to a root, such as the workspace, would take that root away.
        const bool quiet = parent.quiet || (!parent.uniform &&
                                            before_.judgeReal(path, Access::Read).reason == Reason::Ancestor);
        const bool secret = gains && record({path, kind, reach.first, reach.second}, quiet ? "" : name);
        if (kind != FileKind::Directory)
            return;
        const auto rulesBeneath = [&path](const Policy& policy) {
            return policy.variesBeneath(path) && !isDenial(policy.judgeReal(path, Access::Read).reason);
        };
        const bool mixed = !parent.uniform && (rulesBeneath(before_) || rulesBeneath(after_));
        if (gains || mixed)
            pending_.push_back({path, mixed ? std::nullopt : std::optional(reach),
                                parent.quiet || secret || holdsPackages(name)});
    }

    // True if the name looks like a secret. A run has the operator's own rights at most.
    bool record(ExposedPath exposed, std::string_view name) {
        const bool readable = exposed.before == Reach::None && ::access(exposed.path.c_str(), R_OK) == 0;
        const bool writable = exposed.after == Reach::Write && ::access(exposed.path.c_str(), W_OK) == 0;
        if (!readable && !writable)
            return false;
        if (!writable)
            exposed.after = Reach::Read;
        if (readable)
            exposed.holds = secretInName(name).value_or("");
        ++preview_.exposedCount;
        preview_.newlyReadable += readable ? 1 : 0;
        preview_.newlyWritable += writable ? 1 : 0;
        if (!exposed.holds.empty()) {
            ++preview_.secretCount;
            keep(preview_.secrets, exposed);
        }
        keep(preview_.exposed, exposed);
        return !exposed.holds.empty();
    }

    void keep(std::vector<ExposedPath>& list, const ExposedPath& exposed) {
        if (list.size() < options_.listLimit)
            list.push_back(exposed);
    }

    const Policy& before_;
    const Policy& after_;
    const ScanOptions& options_;
    GrantPreview& preview_;
    std::deque<Directory> pending_;
    std::size_t seen_ = 0;
};

std::vector<Decision> refusalsInside(const Policy& granted, const std::string& root, Access access) {
    std::set<std::string> paths;
    for (const Rule& rule : granted.rules())
        if (rule.kind == RuleKind::Deny || (rule.kind == RuleKind::DenyWrite && access != Access::Read))
            for (const std::string* name : {&rule.path, &rule.real})
                if (isWithin(*name, root) && fileKind(*name) != FileKind::Absent)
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
                         .stillRefused = refusalsInside(*granted, root, access),
                         .diff = diffPolicies(policy, *granted, census)};
    ExposureScan(policy, *granted, options, preview).scan(root);
    for (std::vector<ExposedPath>* list : {&preview.exposed, &preview.secrets})
        std::ranges::sort(*list, {}, &ExposedPath::path);
    return preview;
}

LayerEntry denialOf(const Machine& machine, const ExposedPath& secret) {
    return {RootList::Deny, machine.abbreviate(secret.path), "Looks like " + std::string(secret.holds)};
}

std::string summaryOf(const GrantPreview& preview) {
    if (preview.obstacle)
        return *preview.obstacle;
    if (!preview.exists)
        return "It does not exist, so the grant opens nothing until it does.";
    if (preview.exposedCount == 0)
        return "The grant opens nothing new.";
    const auto becomes = [](std::size_t count, std::string_view what) {
        return fmt::format("{} {} {}", counted(count, "path"), count == 1 ? "becomes" : "become", what);
    };
    std::vector<std::string> parts;
    if (preview.newlyReadable > 0)
        parts.push_back(becomes(preview.newlyReadable, "readable"));
    if (preview.newlyWritable > 0)
        parts.push_back(becomes(preview.newlyWritable, "writable"));
    if (preview.secretCount > 0)
        parts.push_back(fmt::format("{} {}", counted(preview.secretCount, "name"),
                                    preview.secretCount == 1 ? "looks like a secret" : "look like secrets"));
    return joinText(parts, "; ") + '.';
}

} // namespace grantscope
