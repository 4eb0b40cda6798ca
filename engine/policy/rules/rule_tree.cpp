#include "engine/policy/rules/rule_tree.h"

#include "engine/base/paths.h"
#include "engine/policy/rules/devices.h"
#include "engine/policy/rules/pattern_index.h"
#include "engine/policy/rules/settle_tree.h"

#include <algorithm>

namespace grantscope {
namespace {

// Calls `step` on the root and on each node towards the path, and gives the last.
template <typename Step>
const RuleNode& descend(const RuleNode& root, std::string_view path, Step step) {
    const RuleNode* node = &root;
    for (std::size_t start = 1;;) {
        const std::size_t end = std::min(path.find('/', start), path.size());
        step(*node, path.substr(0, end));
        const auto child =
            start < end ? node->children.find(path.substr(start, end - start)) : node->children.end();
        if (child == node->children.end())
            return *node;
        node = &child->second;
        start = end + 1;
    }
}

RuleNode& nodeAt(RuleNode& root, std::string_view path) {
    RuleNode* node = &root;
    for (const std::string_view name : pathComponents(path)) {
        auto child = node->children.find(name);
        if (child == node->children.end())
            child = node->children.emplace(name, RuleNode{.path = joinPath(node->path, name)}).first;
        node = &child->second;
    }
    return *node;
}

void placeRule(RuleNode& root, const Rule& rule) {
    if (rule.isPattern())
        nodeAt(root, rule.patternBase()).patterns.push_back(&rule);
    else
        nodeAt(root, rule.real).rules.push_back(&rule);
    for (const FollowedLink& link : rule.links) {
        if (!rule.denies() && !rule.admits())
            continue;
        RuleNode& node = nodeAt(root, link.location);
        if (rule.admits())
            node.waypoint = true;
        else if (node.anchor == nullptr || rule.reason == Reason::TrustedConfig)
            node.anchor = &rule;
        if (rule.kind == RuleKind::Deny && link.last)
            node.rules.push_back(&rule);
    }
}

void keepPinned(RuleNode& root, std::string_view path) {
    RuleNode* node = &root;
    for (const std::string_view name : pathComponents(path)) {
        const auto child = node->children.find(name);
        if (child == node->children.end()) {
            if (node->gated)
                node->children.emplace(name, RuleNode{.path = joinPath(node->path, name),
                                                      .standing = node->standing,
                                                      .leadsToRoot = true});
            return;
        }
        node = &child->second;
    }
}

bool holdsHole(const RuleNode& node) {
    return std::ranges::any_of(node.patterns, namesEntries) ||
           std::ranges::any_of(node.children, [&node](const auto& entry) {
               const RuleNode& child = entry.second;
               return child.anchor != nullptr || child.standing.denial != node.standing.denial ||
                      child.standing.writeDenial != node.standing.writeDenial || holdsHole(child);
           });
}

// A restrict file spares a directory the splitting, but that must not turn a refusal into an admission.
bool keepsItsEntries(const RuleNode& directory, const Standing& atPath) {
    const Standing& standing = directory.standing;
    const auto limited = [](const Standing& s) { return s.readLimit != nullptr || s.writeLimit != nullptr; };
    return directory.split ||
           (limited(standing) && !limited(atPath) && standing.writer != nullptr && holdsHole(directory));
}

// Whether the access would add, remove or rename an entry directly in `directory`, which is split.
bool changesSplitEntry(const RuleNode& directory, std::string_view entry, std::string_view path,
                       Access access, const Standing& standing) {
    if (fileKind(directory.path) != FileKind::Directory)
        return false;
    if (directory.gated && !directory.children.contains(baseName(entry))) {
        // What is there at the start, but for files and links, is a mount point.
        const FileKind kind = directory.path != path && entry == path && access == Access::Entry
                                  ? fileKind(std::string(path))
                                  : FileKind::Absent;
        return kind == FileKind::Directory || kind == FileKind::Other;
    }
    if (directory.path == path)
        return standing.writer != nullptr && !directory.gated;
    if (entry == path && access == Access::Entry)
        return true;
    // A writable root that does not exist yet is admitted all the same, and marked as matching nothing.
    if (standing.writer != directory.standing.writer || (standing.writer == nullptr && entry != path))
        return false;
    return fileKind(std::string(entry)) == FileKind::Absent;
}

} // namespace

bool Standing::isLayered() const {
    return isWritable(*this) && !isPrivate && writer->writes == PresetWrites::ToLayer;
}

bool isPrivateRoot(std::string_view path) {
    return path == "/dev" || path == "/proc" || path == "/tmp";
}

RuleTree::RuleTree(const std::vector<Rule>& rules, const std::vector<std::string>& waypoints,
                   std::string_view home, Platform platform, WallChoice wall)
    : wall_(wall) {
    for (const Rule& rule : rules)
        if (rule.inForce())
            placeRule(root_, rule);
    if (std::ranges::any_of(rules, &Rule::isPattern))
        patterns_ = std::make_shared<const PatternIndex>(rules);
    for (const std::string& path : waypoints)
        nodeAt(root_, path).waypoint = true;
    nodeAt(root_, "/tmp");
    settleTree(root_, home, platform, wall);
}

void RuleTree::keepPinsOf(const std::vector<Rule>& shelved) {
    for (const Rule& rule : shelved) {
        if (!rule.inForce() || !rule.admits())
            continue;
        keepPinned(root_, rule.real);
        for (const FollowedLink& link : rule.links)
            keepPinned(root_, link.location);
    }
}

const RuleNode& RuleTree::nearest(std::string_view realPath) const {
    return descend(root_, realPath, [](const RuleNode& /*node*/, std::string_view /*entry*/) {});
}

std::vector<const Rule*> RuleTree::rulesOver(std::string_view realPath) const {
    std::vector<const Rule*> rules;
    descend(root_, realPath, [&rules](const RuleNode& node, std::string_view /*entry*/) {
        rules.insert(rules.end(), node.rules.begin(), node.rules.end());
    });
    return rules;
}

std::vector<const Rule*> RuleTree::patternsOver(std::string_view realPath) const {
    std::vector<const Rule*> patterns;
    if (patterns_)
        descend(root_, realPath, [&patterns](const RuleNode& node, std::string_view /*entry*/) {
            patterns.insert(patterns.end(), node.patterns.begin(), node.patterns.end());
        });
    return patterns;
}

// What matches now has a node of its own. This gives the same verdict to what does not exist yet.
const Rule* RuleTree::patternMatching(std::string_view realPath) const {
    return patterns_ ? patterns_->firstCovering(realPath) : nullptr;
}

std::vector<const Rule*> RuleTree::coversOf(const Rule& rule) const {
    std::vector<const Rule*> covers;
    // The region in which the rule lies begins anew at the run's own /tmp.
    const bool underTemp = isWithin(rule.real, "/tmp");
    for (const Rule* other : rulesOver(rule.real)) {
        if (other == &rule || other->reason == Reason::Private || (underTemp && other->real == "/"))
            continue;
        if (rule.kind == RuleKind::Write && reachesHost(&rule) && !reachesHost(other))
            continue;
        if (other->capsWrites && rule.kind == RuleKind::Write)
            covers.clear();
        else if (other->kind == rule.kind || (other->kind == RuleKind::Write && rule.admits()))
            covers.push_back(other);
    }
    return covers;
}

bool RuleTree::showsCopyOf(const Rule& denial) const {
    if (!denial.copy)
        return false;
    const auto link = std::ranges::find(denial.links, true, &FollowedLink::last);
    const std::string& name = link != denial.links.end() ? link->location : denial.real;
    const Standing& standing = nearest(name).standing;
    const bool isPublicFile = denial.reason == Reason::Redacted; // of a credential store, which stays denied
    const auto alsoDenies = [&](const Rule* other) {
        return other->kind == RuleKind::Deny && other->real != denial.real &&
               !(isPublicFile && other->reason == Reason::Credential);
    };
    const auto isOperators = [](const Rule* other) { return other->reason == Reason::Denied; };
    const std::vector<const Rule*> over = rulesOver(name);
    return standing.readLimit == nullptr &&
           (standing.reader != nullptr || denial.reason == Reason::Credential || isPublicFile) &&
           std::ranges::none_of(over, alsoDenies) && std::ranges::none_of(over, isOperators) &&
           patternMatching(name) == nullptr;
}

Ruling RuleTree::judge(std::string_view realPath, Access access) const {
    const RuleNode& node = nearest(realPath);
    const Standing& standing = node.standing;
    const bool exact = node.path == realPath;
    const auto by = [](const Rule* rule) { return Ruling{rule->reason, rule}; };

    if (const Rule* denial = standing.denial) {
        if (access == Access::Read && exact)
            for (const Rule* publicFile : node.rules)
                if (publicFile->reason == Reason::Redacted && showsCopyOf(*publicFile))
                    return by(publicFile);
        const bool readsCopy =
            access == Access::Read && exact && denial->reason == Reason::Secret && showsCopyOf(*denial);
        return readsCopy ? Ruling{Reason::Redacted, denial} : by(denial);
    }
    if (const Rule* pattern = standing.isPrivate ? nullptr : patternMatching(realPath))
        return by(pattern);
    // Beside the harmless devices, a run's own /dev holds only the way to those that are granted.
    if (standing.isPrivate && realPath.starts_with("/dev/") && !isInEveryRunsDev(realPath) &&
        !(exact && (node.waypoint || !node.children.empty())))
        return {};
    if (access == Access::Read) {
        // Without masks, the right to list a directory would hold for the denied ones beneath it too.
        if (exact && node.split && !wall().masks && fileKind(node.path) == FileKind::Directory)
            return {Reason::Ancestor};
        if (isReadable(standing))
            return by(standing.reader);
        if (exact && node.leadsToRoot && !node.children.empty())
            return {Reason::Ancestor};
        return standing.readLimit != nullptr ? by(standing.readLimit) : Ruling{};
    }

    if (const Rule* protection = standing.writeDenial) {
        // A layer lies over the whole protected directory or not at all, whatever is granted inside it.
        const Standing& atTop = nearest(protection->real).standing;
        const bool waits = protection->waits && reachesHost(atTop.writer) && reachesHost(standing.writer) &&
                           atTop.readLimit == nullptr && atTop.writeLimit == nullptr &&
                           standing.readLimit == nullptr && standing.writeLimit == nullptr &&
                           (access != Access::Entry || realPath != protection->real);
        return waits ? Ruling{Reason::Held, protection} : by(protection);
    }
    if (exact && access == Access::Entry && standing.writer != nullptr) {
        if (node.anchor != nullptr)
            return {node.anchor->reason == Reason::TrustedConfig ? Reason::TrustedConfig : Reason::Protected,
                    node.anchor};
        if (node.holdsMask)
            return {Reason::Protected};
    }
    const Rule* splitRoot = nullptr;
    descend(root_, realPath, [&](const RuleNode& directory, std::string_view entry) {
        if (!standing.isPrivate && keepsItsEntries(directory, standing) &&
            changesSplitEntry(directory, entry, realPath, access, standing))
            splitRoot = directory.standing.reader;
    });
    if (splitRoot != nullptr)
        return {Reason::Split, splitRoot};
    if (standing.readLimit != nullptr || standing.writeLimit != nullptr)
        return by(standing.writeLimit != nullptr ? standing.writeLimit : standing.readLimit);
    if (standing.writer != nullptr) {
        // The name of a root belongs to the directory that holds it. A layer there has no say over the
        // host's.
        if (exact && access == Access::Entry && !standing.isLayered() &&
            fileKind(node.path) != FileKind::Absent)
            if (const Standing& outer = nearest(parentPath(realPath)).standing; outer.isLayered())
                return {Reason::ReadOnly, outer.reader};
        const Ruling holder = exact && access == Access::Entry ? judge(parentPath(realPath), Access::Write)
                                                               : by(standing.writer);
        return holder.admitted() ? by(standing.writer) : holder;
    }
    return standing.reader != nullptr ? Ruling{Reason::ReadOnly, standing.reader} : Ruling{};
}

} // namespace grantscope
