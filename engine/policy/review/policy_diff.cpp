#include "engine/policy/review/policy_diff.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

// Access can change only where one of the two policies has a rule, so those paths are all that is compared.
class PathComparer {
public:
    PathComparer(const Policy& before, const Policy& after) : before_(before), after_(after) {}

    std::vector<PathChange> compare() {
        visit(&before_.tree().root(), &after_.tree().root(), {Reach::None, Reach::None}, std::nullopt);
        return std::move(changes_);
    }

private:
    using Reaches = std::pair<Reach, Reach>;

    static const RuleNode* childOf(const RuleNode* node, const std::string& name) {
        if (node == nullptr)
            return nullptr;
        const auto child = node->children.find(name);
        return child != node->children.end() ? &child->second : nullptr;
    }

    void visit(const RuleNode* old, const RuleNode* now, Reaches outer,
               std::optional<std::size_t> enclosing) {
        const std::string& path = old != nullptr ? old->path : now->path;
        if (before_.aliases().contains(path) || after_.aliases().contains(path))
            return;
        const Reaches reach(reachAt(before_, path), reachAt(after_, path));
        if (reach != outer) {
            if (enclosing && reach.second != outer.second)
                changes_[*enclosing].except.push_back(path);
            enclosing.reset();
        }
        if (reach != outer && reach.first != reach.second) {
            enclosing = changes_.size();
            const bool aboutWriting = std::min(reach.first, reach.second) == Reach::Read;
            const Ruling writer = after_.tree().judge(path, Access::Write);
            const Access access = aboutWriting || (reach.second == Reach::Write && writer.admitted())
                                      ? Access::Write
                                      : Access::Read;
            changes_.push_back({path, reach.first, reach.second, fileKind(path) != FileKind::Absent,
                                after_.decide(path, access).message});
        }
        std::set<std::string> names;
        for (const RuleNode* node : {old, now})
            if (node != nullptr)
                for (const auto& [name, child] : node->children)
                    names.insert(name);
        for (const std::string& name : names)
            visit(childOf(old, name), childOf(now, name), reach, enclosing);
    }

    const Policy& before_;
    const Policy& after_;
    std::vector<PathChange> changes_;
};

std::vector<ToolChange> compareTools(const Policy& before, const Policy& after, const CensusReport& census) {
    std::vector<ToolChange> changes;
    for (const ToolTable& table : buildPathTable(before, census))
        for (const PathRow& row : table.rows)
            if (const Verdict now = after.judge(row.absolute, Access::Read).verdict();
                now != row.decision.verdict)
                changes.push_back({table.tool, row.path, row.decision.verdict, now});
    return changes;
}

} // namespace

PolicyDiff diffPolicies(const Policy& before, const Policy& after, const CensusReport& census) {
    return {PathComparer(before, after).compare(), compareTools(before, after, census)};
}

PolicyPtr loadPolicyFile(const Host& host, PolicyOptions options, std::string file) {
    options.policyFile = std::move(file);
    return loadPolicy(host, options);
}

} // namespace grantscope
