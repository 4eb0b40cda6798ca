#include "engine/review/open_paths.h"

#include "engine/base/paths.h"
#include "engine/policy/why.h"

#include <algorithm>

namespace grantscope {

std::vector<OpenPath> openPaths(const PolicyView& policy) {
    std::vector<OpenPath> open;
    for (const std::string& path : policy.boundaries()) {
        Reach reach = policy.reachAt(path);
        const Ruling write = policy.judgeReal(path, Access::Write);
        Ruling ruling = write.admitted() ? write : policy.judgeReal(path, Access::Read);
        // A file that a rule names is still open where a run reads a copy of it.
        if (ruling.reason == Reason::Redacted)
            for (const Rule& opener : policy.rules())
                if (opener.admits() && opener.real == path) {
                    reach = Reach::Read;
                    ruling = {opener.reason, &opener};
                }
        if (reach == Reach::None || ruling.reason == Reason::Private)
            continue;
        const Rule* rule = ruling.rule;
        const bool ownRule = rule != nullptr && rule->real == path;
        if (!ownRule && path != "/" && reach <= policy.reachAt(parentPath(path)))
            continue;
        OpenPath& entry = open.emplace_back(OpenPath{.path = ownRule ? rule->path : path,
                                                     .reach = reach,
                                                     .exists = fileKind(path) != FileKind::Absent,
                                                     .layered = writesToLayer(write)});
        if (rule != nullptr) {
            entry.source = rule->source;
            entry.why = rule->reason == Reason::Workspace && rule->note.empty() ? "The project's directory"
                                                                                : rule->note;
            entry.tools = rule->tools;
        }
    }
    const Machine& machine = policy.machine();
    std::ranges::stable_sort(open, {}, [&machine](const OpenPath& entry) {
        return std::pair(!entry.exists, !machine.abbreviate(entry.path).starts_with('~'));
    });
    return open;
}

std::vector<Decision> closedInside(const PolicyView& policy) {
    std::vector<Decision> closed;
    for (const std::string& path : policy.boundaries()) {
        const Reach reach = policy.reachAt(path);
        if (reach >= policy.reachAt(parentPath(path)) || fileKind(path) == FileKind::Absent)
            continue;
        Decision decision = policy.decide(path, reach == Reach::None ? Access::Read : Access::Write);
        if (decision.reason == Reason::Secret || decision.reason == Reason::Redacted)
            continue; // the report lists those among the secrets
        // On the way to a workspace in the host's /tmp, only the run's own /tmp ends.
        if (policy.judgeReal(parentPath(path), Access::Read).reason != Reason::Private)
            closed.push_back(std::move(decision));
    }
    return closed;
}

PolicyPtr presetAlone(const Policy& policy, Preset preset) {
    const PolicyInputs& whole = policy.inputs();
    PolicyInputs inputs{.machine = whole.machine,
                        .platform = whole.platform,
                        .workspace = whole.machine.realHome(), // which stands for none
                        .presets = {std::move(preset)},
                        .otherProjects = whole.otherProjects,
                        .wall = whole.wall};
    for (const Layer& layer : whole.layers) {
        Layer& denials = inputs.layers.emplace_back(Layer{.source = layer.source});
        for (const LayerEntry& entry : layer.entries)
            if (entry.list == RootList::Deny)
                denials.entries.push_back(
                    {entry.list, whole.machine.expand(entry.path, whole.workspace), entry.note});
    }
    return std::make_shared<const Policy>(std::move(inputs));
}

} // namespace grantscope
