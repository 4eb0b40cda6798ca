#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/policy.h"
#include "engine/sandbox/plan/mount_plan.h"

#include <algorithm>

namespace grantscope {

MountPlan planLandlock(const Policy& policy) {
    MountPlan mounted = planMounts(policy);
    MountPlan plan{.notices = std::move(mounted.notices)};
    std::optional<std::string>
        writable; // the outermost such mount so far; each comes before those beneath it
    for (Mount& mount : mounted.mounts) {
        const bool inWritable = writable && isWithin(mount.path, *writable);
        if (mount.kind == MountKind::Writable && !inWritable)
            writable = mount.path;
        // The policy's obstacles rule this out. Were one missed, leaving the mask out would open what it
        // hides.
        const bool takesAway =
            mount.kind == MountKind::Mask || mount.kind == MountKind::Split ||
            (mount.kind == MountKind::ReadOnly && mount.file != FileKind::Link && inWritable);
        if (takesAway)
            throw Error("the Landlock wall cannot keep " + mount.path + " closed");
        if (mount.file != FileKind::Link)
            plan.mounts.push_back(std::move(mount));
    }
    for (const Rule& rule : policy.rules())
        if (rule.reason == Reason::Private && policy.judgeReal(rule.real, Access::Read).admitted())
            plan.mounts.push_back({rule.kind == RuleKind::Write ? MountKind::Writable : MountKind::ReadOnly,
                                   rule.real,
                                   isWithin(rule.real, "/dev") ? fileKind(rule.real) : FileKind::Directory});
    return plan;
}

} // namespace grantscope
