#include "engine/review/exposure.h"

namespace grantscope {
namespace {

Openness opennessOf(Reason reason) {
    if (reason == Reason::Asks)
        return Openness::Asks;
    if (reason == Reason::Secret || reason == Reason::Redacted)
        return Openness::Hidden;
    // What is private is the run's own, such as its /tmp, and not the host's file of that name.
    return verdictOf(reason) == Verdict::Admitted && reason != Reason::Private ? Openness::Exposed
                                                                               : Openness::Closed;
}

Openness opennessAt(const PolicyView& policy, const std::string& real) {
    return opennessOf(policy.judgeReal(real, Access::Read).reason);
}

Openness opennessOfStoreFile(const PolicyView& policy, const std::string& file) {
    return realPath(file) == file ? opennessAt(policy, file)
                                  : opennessOf(policy.judge(file, Access::Read).reason);
}

// A directory that a wall serves entry by entry is only partly admitted itself.
bool opensEntriesOf(const PolicyView& policy, const std::string& real) {
    return opennessAt(policy, real) > Openness::Hidden ||
           (policy.reachAt(real) != Reach::None &&
            policy.judgeReal(real, Access::Read).reason != Reason::Private);
}

} // namespace

std::string_view nameOf(Openness openness) {
    switch (openness) {
    case Openness::Closed:
        return "closed";
    case Openness::Hidden:
        return "hidden";
    case Openness::Unknown:
        return "unknown";
    case Openness::Asks:
        return "asks";
    case Openness::Exposed:
        break;
    }
    return "exposed";
}

SecretReach reachOf(const PolicyView& policy, const Secret& secret) {
    if (!secret.isStore)
        return {opennessAt(policy, secret.path), secret.path};
    SecretReach widest{Openness::Closed, secret.path};
    for (const std::string& file : secret.files.empty() ? std::vector{secret.path} : secret.files) {
        const Openness found = opennessOfStoreFile(policy, file);
        if (found > widest.openness)
            widest = {found, file};
        if (found == Openness::Exposed)
            break;
    }
    return widest;
}

std::vector<std::string> exposedFilesOf(const PolicyView& policy, const Secret& secret) {
    std::vector<std::string> exposed;
    for (const std::string& file : secret.files)
        if (opennessOfStoreFile(policy, file) == Openness::Exposed)
            exposed.push_back(file);
    return exposed;
}

bool gapMatters(const PolicyView& policy, const SecretGap& gap) {
    return gap.inStore || opensEntriesOf(policy, gap.path);
}

InventoryScope scopeOf(const PolicyView& policy) {
    InventoryScope scope{.workspace = policy.workspace(), .interestIn = [&policy](const std::string& real) {
                             return policy.variesBeneath(real)                     ? Interest::Some
                                    : opennessAt(policy, real) != Openness::Closed ? Interest::All
                                                                                   : Interest::None;
                         }};
    // Only where a rule of its own opens a path: a policy that reads everything names nothing worth a search.
    for (const std::string& path : policy.boundaries())
        if (const Rule* rule = policy.judgeReal(path, Access::Read).rule;
            opensEntriesOf(policy, path) && (rule == nullptr || rule->real == path))
            scope.roots.push_back(path);
    return scope;
}

} // namespace grantscope
