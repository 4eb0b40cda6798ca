#include "engine/policy/rules/settle_tree.h"

#include "engine/base/paths.h"

#include <algorithm>

namespace grantscope {
namespace {

const Rule* weightier(const Rule* held, const Rule* rule) {
    return held == nullptr || outranks(rule->reason, held->reason) ? rule : held;
}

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
        // So does the grant of a device into its /dev.
        const auto grantsDevice = [](const Rule* rule) {
            return rule->admits() && rule->real.starts_with("/dev/");
        };
        const bool island = above.isPrivate &&
                            ((parentPath(node.path) == "/tmp" && fileKind(node.path) != FileKind::Absent) ||
                             std::ranges::any_of(node.rules, grantsDevice));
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

} // namespace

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

void settleTree(RuleNode& root, std::string_view home, Platform platform, WallChoice wall) {
    TreeSettler(home, platform, wall).settle(root, {}, {});
}

} // namespace grantscope
