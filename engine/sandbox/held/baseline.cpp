#include "engine/sandbox/held/baseline.h"

#include "engine/base/paths.h"
#include "engine/sandbox/held/stored_form.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::string_view baselineHeading = "grantscope baseline 1\n";
constexpr std::string_view acceptedHeading = "accepted 1\n";
constexpr std::string_view mountedHeading = "mounted 1\n";

void takeAccepted(Baseline& baseline, WatchedFile accepted) {
    const auto known = std::ranges::find(baseline.files, accepted.path, &WatchedFile::path);
    if (known != baseline.files.end())
        known->image = std::move(accepted.image);
    else if (baseline.scope.groundOf(accepted.path) != nullptr)
        baseline.files.push_back(std::move(accepted));
}

} // namespace

const Ground* WatchScope::groundOf(std::string_view path) const {
    const Ground* outermost = nullptr;
    for (const Ground& each : ground)
        if (isWithin(path, each.path) && (outermost == nullptr || isWithin(outermost->path, each.path)))
            outermost = &each;
    return outermost;
}

bool WatchScope::isClosed(const std::string& path) const {
    for (std::string above = path; !closed.empty() && above != "/"; above = parentPath(above))
        if (std::ranges::binary_search(closed, above))
            return true;
    return false;
}

std::string journalOf(Baseline& baseline) {
    return storedForm(baselineHeading, baseline);
}

std::string journalEntryOf(WatchedFile accepted) {
    return storedForm(acceptedHeading, accepted);
}

std::string journalEntryOf(HeldLayer mounted) {
    return storedForm(mountedHeading, mounted);
}

std::optional<Baseline> readJournal(int journal) {
    // Opened anew, since other processes share the descriptor's position.
    const std::string bytes =
        readRegularFile("/proc/self/fd/" + std::to_string(journal), 1024 * mebibyte).value_or("");
    std::string_view rest = bytes;
    std::optional<Baseline> baseline = takeStored<Baseline>(baselineHeading, rest);
    while (baseline) {
        if (std::optional<WatchedFile> accepted = takeStored<WatchedFile>(acceptedHeading, rest))
            takeAccepted(*baseline, std::move(*accepted));
        else if (std::optional<Baseline> wider = takeStored<Baseline>(baselineHeading, rest))
            baseline = std::move(wider);
        else if (const std::optional<HeldLayer> mounted = takeStored<HeldLayer>(mountedHeading, rest))
            for (HeldLayer& layer : baseline->layers)
                layer.mounted = layer.mounted || layer.path == mounted->path;
        else
            break;
    }
    return baseline;
}

} // namespace grantscope
