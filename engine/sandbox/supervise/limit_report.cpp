#include "engine/sandbox/supervise/limit_report.h"

#include "engine/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>

namespace grantscope {

void sacrificeWhenMemoryRunsOut(pid_t launcher) {
    const std::string file = fmt::format("/proc/{}/oom_score_adj", launcher);
    // Some containers forbid this. It confines nothing, so the run may go on without it.
    if (const Descriptor score(::open(file.c_str(), O_WRONLY | O_CLOEXEC)); score)
        writeAll(score.get(), "1000");
}

long killsForMemory() {
    constexpr std::string_view key = "\noom_kill ";
    const std::string counts = readRegularFile("/proc/vmstat", mebibyte).value_or("");
    const std::size_t at = counts.find(key);
    return at == std::string::npos ? 0 : std::strtol(&counts[at + key.size()], nullptr, 10);
}

void LimitReport::explain(RunResult& result) const {
    for (const protocol::ReachedLimit& limit : reached_) {
        const std::string words =
            limit.place.empty()
                ? fmt::format("its limit of {} processes and threads; --max-processes raises it",
                              limits_.processes)
                : fmt::format("its limit of {} MiB in {}; --max-temp raises it", limits_.temporaryMebibytes,
                              limit.place);
        if (limit.endsTheRun)
            result.message = "the run was ended at " + words;
        else
            result.hints.push_back("the run reached " + words);
    }
    if (result.succeeded() || killsForMemory() <= killsBefore_)
        return;
    const std::string words = "memory ran out during the run, and the kernel ends a run's processes first";
    if (result.end == RunResult::End::SetupFailed)
        result.message += "; " + words;
    else
        result.hints.push_back(words);
}

} // namespace grantscope
