#include "engine/dialects/reading/container_channel.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::string_view containerSocketName = "Docker's socket";

} // namespace

const Flaw* containerSocketFlaw(const std::vector<Flaw>& flaws) {
    const std::string lead = "A command can connect to " + std::string(containerSocketName);
    const auto found = std::ranges::find_if(flaws, [&lead](const Flaw& flaw) {
        return flaw.kind == Flaw::Kind::WayOut && flaw.message.starts_with(lead);
    });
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
