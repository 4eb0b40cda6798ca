#include "engine/dialects/reading/container_channel.h"

#include <algorithm>

namespace grantscope {

const Flaw* containerSocketFlaw(const std::vector<Flaw>& flaws) {
    const auto found = std::ranges::find_if(flaws, &Flaw::startsContainers);
    return found != flaws.end() ? &*found : nullptr;
}

void addContainerChannel(Reading& reading, Channels& channels) {
    const Flaw* flaw = containerSocketFlaw(reading.flaws);
    if (flaw == nullptr || reading.options.alone || channels.back()->name() == "unsandboxed" ||
        !channels.front()->judgeFile(reading, flaw->path, Access::Read).admitted())
        return;
    channels.push_back(std::make_unique<UnsandboxedChannel>(
        reading.add(RuleKind::Remark, "/", Place(flaw->place), containerSocketName),
        "A command can start a container that reads any file, through {}."));
}

bool isContainerRule(const Rule& rule) {
    return rule.kind == RuleKind::Remark && rule.note == containerSocketName;
}

} // namespace grantscope
