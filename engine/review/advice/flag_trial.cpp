#include "engine/review/advice/flag_trial.h"

#include "engine/policy/hosts/host_explanation.h"
#include "engine/policy/rules/public_files.h"
#include "engine/review/grant_preview.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <set>
#include <span>

namespace grantscope {
namespace {

bool admitsHostsFile(const Policy& tried, const GrantTrial& trial) {
    if (isSocketFile(trial.path))
        return !isUngrantedSocket(tried, trial.path);
    // A directory that does not exist yet is made before the run, which then need not make it.
    const bool madeBefore = trial.path == trial.grant && fileKind(trial.grant) == FileKind::Absent;
    const Ruling ruling = tried.judge(trial.path, madeBefore ? Access::Write : trial.access);
    const bool listsWhole = ruling.reason == Reason::Ancestor && tried.reachAt(trial.path) != Reach::None;
    return listsWhole || readsPublicCopy(ruling) || (ruling.admitted() && ruling.reason != Reason::Private);
}

void tryTogether(const Policy& policy, std::span<const GrantTrial> trials, std::vector<bool>& verdicts) {
    std::set<std::pair<std::string, bool>> grants;
    std::vector<LayerEntry> entries;
    for (const GrantTrial& trial : trials)
        if (LayerEntry entry{trial.writes ? RootList::Write : RootList::Read, trial.grant};
            grants.emplace(trial.grant, trial.writes).second && !entry.spellingProblem())
            entries.push_back(std::move(entry));
    const PolicyPtr tried = withEntries(policy, std::move(entries));
    const bool stopsRuns = tried->obstacles().size() > policy.obstacles().size();
    if (stopsRuns && grants.size() > 1) {
        tryTogether(policy, trials.first(trials.size() / 2), verdicts);
        return tryTogether(policy, trials.subspan(trials.size() / 2), verdicts);
    }
    // An ignored grant must not pass because another one covers its path.
    for (const Rule& rule : tried->rules())
        if (rule.reason == Reason::Grant && !rule.inForce())
            grants.erase({rule.path, rule.kind == RuleKind::Write});
    for (const GrantTrial& trial : trials)
        verdicts.push_back(!stopsRuns && grants.contains({trial.grant, trial.writes}) &&
                           admitsHostsFile(*tried, trial));
}

} // namespace

std::vector<bool> grantsThatAdmit(const Policy& policy, const std::vector<GrantTrial>& trials) {
    std::vector<bool> verdicts;
    if (!trials.empty())
        tryTogether(policy, trials, verdicts);
    return verdicts;
}

bool grantAdmits(const Policy& policy, const GrantTrial& trial) {
    return grantsThatAdmit(policy, {trial}).front();
}

bool hostEntryAdmits(const Policy& policy, const std::string& entry, const std::string& endpoint) {
    const LayerEntry allowed{RootList::AllowHost, entry};
    if (allowed.spellingProblem())
        return false;
    PolicyInputs inputs = policy.inputs();
    inputs.layers.emplace_back(Layer{.source = std::string(commandLineSource)}).add(allowed);
    const Endpoint wanted = Endpoint::parse(endpoint);
    return collectHostRules(inputs).judge(wanted, !wanted.address.empty()).admitted();
}

bool workspaceAdmits(const Policy& policy, const std::string& top, const std::string& path, Access access) {
    PolicyInputs inputs = policy.inputs();
    inputs.workspace = top;
    const Policy tried(std::move(inputs));
    return tried.workspace() && tried.obstacles().empty() && tried.judge(path, access).admitted();
}

} // namespace grantscope
