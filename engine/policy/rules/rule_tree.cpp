#include "engine/policy/rules/rule_tree.h"

#include "engine/base/paths.h"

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

const Rule* weightier(const Rule* held, const Rule* rule) {
    return held == nullptr || outranks(rule->reason, held->reason) ? rule : held;
}

bool namesEntries(const Rule* pattern) {
    const std::string& text = pattern->pattern->text();
    return text.find('/') == std::string::npos && text.find("**") == std::string::npos;
}

bool isReadable(const Standing& standing) {
    return standing.reader != nullptr && standing.denial == nullptr && standing.readLimit == nullptr;
}

bool isWritable(const Standing& standing) {
    return isReadable(standing) && standing.writer != nullptr && standing.writeDenial == nullptr &&
           standing.writeLimit == nullptr;
}

bool reachesHost(const Rule* writer) {
    return writer != nullptr && writer->writes == PresetWrites::ToHost;
}

// Gives every node its standing, top down, and then learns from what lies beneath it.
class TreeSettler {
public:
    TreeSettler(std::string_view home, Platform platform, WallChoice wall)
        : home_(home), platform_(platform), masks_(abilitiesOf(wall).masks) {}

    struct Holes {
        bool read = false; ///< to be split out
        bool write = false;
        bool masked = false;
    };

    Holes settle(RuleNode& node, const Standing& above, std::vector<const Rule*> limits) const {
        node.standing = above;
        enterRegion(node, above);
        applyRoots(node);
        applyRefusals(node, limits);
        // Under a restrict file, even the workspace may be read-only.
        const bool mayStayWhole =
            node.standing.masksHoles || (node.standing.denial != nullptr && above.isLayered());
        node.standing.masksHoles =
            node.standing.isLayered() || (mayStayWhole && (masks_ || isWritable(node.standing)));
        Standing handedDown = node.standing;
        handedDown.masksHoles = mayStayWhole;

        Holes beneath;
        node.leadsToRoot = isReadable(node.standing) || (node.waypoint && node.standing.denial == nullptr);
        for (auto& [name, child] : node.children) {
            const Holes holes = withOwnHoles(settle(child, handedDown, limits), child, node.standing);
            beneath = {beneath.read || holes.read, beneath.write || holes.write,
                       beneath.masked || holes.masked};
            node.leadsToRoot = node.leadsToRoot || child.leadsToRoot;
        }
        // Splitting the directory of `~/t/*.pem` refuses later matches too, as it does a credential that
        // appears.
        beneath.read =
            beneath.read || (!node.standing.masksHoles && std::ranges::any_of(node.patterns, namesEntries));
        node.holdsMask = beneath.masked && masks_;
        node.split = platform_ == Platform::Linux && !node.standing.isPrivate && isReadable(node.standing) &&
                     (node.path == "/" || beneath.read || (beneath.write && isWritable(node.standing)));
        // Without masks, a directory cannot be split inside one that is admitted whole.
        beneath.read = beneath.read || (node.split && !masks_);
        // A layer hides a denied path as surely as a split does, and still takes new entries. The directories
        // above it are split as ever, since the host could put another directory in the layered one's place.
        if (node.standing.isLayered()) {
            node.split = false;
            beneath.read = beneath.read || (beneath.masked && !mayStayWhole);
        }
        node.gated = node.split && suitsGate(node);
        return beneath;
    }

private:
    // The gate refuses by whole paths, and cannot make one look absent. Home itself takes no new entries,
    // since too many of them are executed by something.
    bool suitsGate(const RuleNode& node) const {
        return isWritable(node.standing) && node.standing.writer->hasGate && !isWithin(home_, node.path) &&
               node.patterns.empty() && std::ranges::none_of(node.children, [](const auto& entry) {
                   const RuleNode& child = entry.second;
                   return (child.split && !child.gated) ||
                          (child.standing.denial != nullptr && child.standing.denial->hidden);
               });
    }

    void enterRegion(RuleNode& node, const Standing& above) const {
        Standing& standing = node.standing;
        if (node.path == home_)
            standing.masksHoles = false;
        const bool isRunsOwn =
            std::ranges::any_of(node.rules, [](const Rule* rule) { return rule->reason == Reason::Private; });
        // A home or a root under /tmp brings the host's directory there into the run's own /tmp.
        const bool island =
            above.isPrivate && parentPath(node.path) == "/tmp" && fileKind(node.path) != FileKind::Absent;
        if (island || isPrivateRoot(node.path) || isRunsOwn) {
            standing.reader = standing.writer = nullptr;
            standing.isPrivate = !island && isRunsOwn;
        }
    }

    void applyRoots(RuleNode& node) const {
        const Rule* reader = nullptr;
        const Rule* writer = nullptr;
        bool capped = false;
        bool isBusy = false; // a preset's directory, which needs masks only if a grant opens the real one
        for (const Rule* rule : node.rules) {
            if (!rule->admits())
                continue;
            reader = weightier(reader, rule);
            if (rule->kind == RuleKind::Write)
                writer = weightier(writer, rule);
            // On macOS the last matching rule wins.
            const bool cancels =
                platform_ == Platform::MacOs && rule->kind == RuleKind::Read && writer != nullptr;
            if (cancels)
                writer = node.standing.writer = nullptr;
            if (cancels || writer != nullptr)
                node.cancelsWrites = cancels ? rule : nullptr;
            capped = capped || rule->capsWrites;
            // Without masks, everything is split that can be.
            const bool staysWhole = rule->kind == RuleKind::Write &&
                                    (rule->reason == Reason::Workspace || rule->reason == Reason::Repository);
            (rule->writes == PresetWrites::ToHost ? node.standing.masksHoles : isBusy) |=
                rule->masksHoles && (masks_ || staysWhole);
        }
        if (reader != nullptr)
            node.standing.reader = reader;
        // A grant or a workspace around a preset's directory reaches the real one.
        if (writer != nullptr && writer->writes == PresetWrites::ToLayer && reachesHost(node.standing.writer))
            writer = node.standing.writer;
        if (writer != nullptr && (!capped || writer->reason == Reason::Workspace))
            node.standing.writer = writer;
        else if (capped)
            node.standing.writer = nullptr;
        node.standing.masksHoles = node.standing.masksHoles || (isBusy && reachesHost(node.standing.writer));
    }

    static void applyRefusals(RuleNode& node, std::vector<const Rule*>& limits) {
        Standing& standing = node.standing;
        for (const Rule* rule : node.rules) {
            if (rule->kind == RuleKind::Deny)
                standing.denial = weightier(standing.denial, rule);
            else if (rule->kind == RuleKind::DenyWrite)
                standing.writeDenial =
                    standing.writeDenial != nullptr && standing.writeDenial->waits && !rule->waits
                        ? rule
                        : weightier(standing.writeDenial, rule);
            else if (rule->kind == RuleKind::Remark)
                standing.remark = rule;
            else if (rule->kind == RuleKind::LimitRead || rule->kind == RuleKind::LimitWrite)
                limits.push_back(rule);
        }
        for (const Rule* rule : node.rules)
            std::erase_if(limits, [rule](const Rule* limit) {
                return limit->source == rule->source &&
                       (rule->kind == RuleKind::CeilingWrite ||
                        (rule->kind == RuleKind::CeilingRead && limit->kind == RuleKind::LimitRead));
            });
        standing.readLimit = standing.writeLimit = nullptr;
        if (!standing.isPrivate)
            for (const Rule* limit : limits)
                (limit->kind == RuleKind::LimitRead ? standing.readLimit : standing.writeLimit) = limit;
    }

    static Holes withOwnHoles(Holes holes, const RuleNode& node, const Standing& above) {
        const auto note = [&](const Rule* rule, bool& toSplit) {
            // A mask can vanish, which is too weak for the config home.
            (above.masksHoles && rule->reason != Reason::TrustedConfig ? holes.masked : toSplit) = true;
        };
        if (node.standing.denial != above.denial)
            note(node.standing.denial, holes.read);
        if (node.standing.writeDenial != above.writeDenial)
            note(node.standing.writeDenial, holes.write);
        if (node.anchor != nullptr)
            note(node.anchor, holes.write);
        return holes;
    }

    std::string_view home_;
    Platform platform_;
    bool masks_; ///< whether the wall has them
};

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
    hasPatterns_ = std::ranges::any_of(rules, &Rule::isPattern);
    for (const std::string& path : waypoints)
        nodeAt(root_, path).waypoint = true;
    nodeAt(root_, "/tmp");
    TreeSettler(home, platform, wall).settle(root_, {}, {});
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
    if (hasPatterns_)
        descend(root_, realPath, [&patterns](const RuleNode& node, std::string_view /*entry*/) {
            patterns.insert(patterns.end(), node.patterns.begin(), node.patterns.end());
        });
    return patterns;
}

// What matches now has a node of its own. This gives the same verdict to what does not exist yet.
const Rule* RuleTree::patternMatching(std::string_view realPath) const {
    for (const Rule* pattern : patternsOver(realPath))
        if (pattern->covers(realPath))
            return pattern;
    return nullptr;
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
    const auto alsoDenies = [&denial](const Rule* other) {
        return other->kind == RuleKind::Deny && other->real != denial.real;
    };
    const auto isOperators = [](const Rule* other) { return other->reason == Reason::Denied; };
    const std::vector<const Rule*> over = rulesOver(name);
    return standing.readLimit == nullptr &&
           (standing.reader != nullptr || denial.reason == Reason::Credential) &&
           std::ranges::none_of(over, alsoDenies) && std::ranges::none_of(over, isOperators) &&
           patternMatching(name) == nullptr;
}

Ruling RuleTree::judge(std::string_view realPath, Access access) const {
    const RuleNode& node = nearest(realPath);
    const Standing& standing = node.standing;
    const bool exact = node.path == realPath;
    const auto by = [](const Rule* rule) { return Ruling{rule->reason, rule}; };

    if (const Rule* denial = standing.denial) {
        const bool readsCopy =
            access == Access::Read && exact && denial->reason == Reason::Secret && showsCopyOf(*denial);
        return readsCopy ? Ruling{Reason::Redacted, denial} : by(denial);
    }
    if (const Rule* pattern = standing.isPrivate ? nullptr : patternMatching(realPath))
        return by(pattern);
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
        const bool waits = protection->waits && reachesHost(standing.writer) &&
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
