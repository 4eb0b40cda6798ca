#include "engine/review/every_sandbox.h"

#include "engine/dialects/installed_version.h"
#include "engine/dialects/sandboxes.h"
#include "engine/review/measurement.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

bool isAudited(const Audit& audit, const ForeignPolicy& policy) {
    return std::ranges::any_of(audit.sandboxes, [&policy](const AuditedSandbox& sandbox) {
        return sandbox.policy && sandbox.dialect == &policy.dialect() &&
               sandbox.policy->userFile() == policy.userFile() &&
               sandbox.policy->startDirectory() == policy.startDirectory();
    });
}

template <typename Item>
void addNewPaths(std::vector<Item>& items, std::vector<Item> more) {
    std::set<std::string> known;
    for (const Item& item : items)
        known.insert(item.path);
    for (Item& item : more)
        if (!known.contains(item.path))
            items.push_back(std::move(item));
}

} // namespace

Audit auditEverySandbox(const PolicyPtr& own, const std::vector<std::string>& specifications,
                        const ForeignPolicyPtr& opened, const WalkProgress& progress) {
    const Machine& machine = own->machine();
    const SandboxOptions options{.workspace = own->inputs().workspace};
    const std::string& directory = own->inputs().workspace;
    Audit audit =
        sandboxesSetUp(machine, options).empty() && keptWrapperNames(machine, directory).empty()
            ? Audit{.inventory = takeInventory(machine, scopeOf(*own), progress), .directory = directory}
            : auditSandboxes(machine, options, own, progress);
    const bool oneMore = opened && !isAudited(audit, *opened);
    if (oneMore) {
        Inventory more = takeInventory(machine, scopeOf(*opened), progress);
        addNewPaths(audit.inventory.secrets, std::move(more.secrets));
        addNewPaths(audit.inventory.gaps, std::move(more.gaps));
        audit.inventory.stopped |= more.stopped;
        const Dialect& dialect = opened->dialect();
        audit.sandboxes.push_back({.dialect = &dialect,
                                   .policy = opened,
                                   .name = std::string(dialect.name),
                                   .title = std::string(dialect.title),
                                   .installedVersion = installedVersionOf(machine, dialect)});
        reviewAgain(machine, audit);
    }
    if (!audit.own || oneMore || !specifications.empty())
        audit.own = reviewAgainst(inspect(own, specifications), audit.inventory);
    return audit;
}

} // namespace grantscope
