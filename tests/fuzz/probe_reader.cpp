#include "engine/base/error.h"
#include "engine/review/probe.h"
#include "tests/fuzz/readers.h"

#include <fmt/format.h>
#include <stdexcept>

namespace grantscope::test {
namespace {

// Gives nothing if it is refused, which it may be only with an InputError.
std::optional<ProbeReport> probeReportOf(std::string_view output) {
    try {
        return readProbeReport(output, "input");
    } catch (const InputError&) {
        return std::nullopt;
    }
}

// No mutation keeps the checksum right, so the lines get a new one, and the reader goes on past it.
std::string withProbeChecksumMended(std::string_view output) {
    std::string lines, printed;
    for (std::size_t at = 0, end = 0; (end = output.find('\n', at)) != std::string_view::npos; at = end + 1)
        if (const std::string_view line = output.substr(at, end + 1 - at);
            line.starts_with("gs-probe: ") && !line.starts_with("gs-probe: end")) {
            lines += line;
            printed += line.substr(line.find(' ') + 1);
        }
    return fmt::format("{}gs-probe: end {} {}\n", lines, probing::cksumOf(printed), printed.size());
}

} // namespace

bool exerciseProbeOutput(std::string_view output) {
    static const ScratchDirectory home("grantscope-fuzz");
    static const std::string secret = home.write(".netrc", "machine a.example password Nv5xCz8bMq2w\n");
    if (const std::optional<ProbeReport> mended = probeReportOf(withProbeChecksumMended(output)))
        for (const auto& [key, answer] : mended->answers)
            if (!answer.fileChecks.empty() && sightOf(secret, answer) < Sight::StandIn)
                throw std::logic_error(
                    "broken promise: a file that was read is not absent, refused or empty");
    if (!probeReportOf(output))
        return false;
    if (probeReportOf(output.substr(0, output.rfind("gs-probe:"))))
        throw std::logic_error("broken promise: output without its end is refused");
    return true;
}

} // namespace grantscope::test
