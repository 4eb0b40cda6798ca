#include "engine/secrets/secret_ledger.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace grantscope {

ExaminedText textToExamine(const std::string& path, Suspicion suspicion) {
    // It may have become a pipe since it was listed, and must not hang us.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat status {};
    if (!file || ::fstat(file.get(), &status) != 0)
        return {.failure = errno == ENOENT ? 0 : errno};
    const auto size = S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0;
    constexpr std::size_t largestOrdinaryFile = mebibyte / 4; // a larger one is data, not settings
    if (suspicion == Suspicion::Slight && size > largestOrdinaryFile)
        return {};
    // The start tells a program or a database from text, and spares reading the rest.
    constexpr std::size_t start = 4096;
    std::string text;
    for (const std::size_t wanted : {std::min(size, start), std::min(size, secretReadLimit)}) {
        const std::size_t had = text.size();
        if (wanted == had)
            break;
        text.resize(wanted);
        const ssize_t got = TEMP_FAILURE_RETRY(::read(file.get(), text.data() + had, wanted - had));
        if (got < 0)
            return {.failure = errno};
        text.resize(had + static_cast<std::size_t>(got));
        if (had == 0 && text.find('\0') != std::string::npos)
            return {};
    }
    return {std::move(text), size <= secretReadLimit};
}

FileExamination examineFile(const std::string& path, Suspicion suspicion) {
    const ExaminedText read = textToExamine(path, suspicion);
    return {read.text.empty() ? std::nullopt : secretInText(read.text, suspicion), read.whole, read.failure};
}

bool operatorCouldRead(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           (status.st_uid == ::geteuid() || ::access(path.c_str(), R_OK) == 0);
}

void SecretLedger::record(Secret secret) {
    const auto weight = [](const Secret& each) {
        return std::tuple(each.isStore, each.certainty == Certainty::Holds, !each.linkedFrom.empty());
    };
    const auto [known, added] = secrets_.try_emplace(secret.path, secret);
    if (!added && weight(secret) > weight(known->second))
        known->second = std::move(secret);
}

void SecretLedger::recordGap(Gap gap, bool inStore) {
    // What is closed may be a directory further up.
    while (gap.cause == EACCES && gap.path != "/" && fileKind(gap.path) == FileKind::Unknown)
        gap.path = parentPath(gap.path);
    const bool searchable =
        fileKind(gap.path) == FileKind::Directory && ::access(gap.path.c_str(), X_OK) == 0;
    if (gap.cause == EACCES && !isOwnedByUs(gap.path) && !searchable)
        return;
    const std::string path = gap.path;
    SecretGap& known = gaps_.try_emplace(path, SecretGap{std::move(gap)}).first->second;
    known.inStore = known.inStore || inStore;
}

bool SecretLedger::isInStore(std::string_view realPath) const {
    for (; !stores.empty() && !realPath.empty(); realPath = realPath.substr(0, realPath.rfind('/')))
        if (stores.contains(std::string(realPath)))
            return true;
    return false;
}

Inventory SecretLedger::finish() {
    Inventory inventory{.stopped = walk.stopped()};
    for (auto& [path, secret] : secrets_)
        inventory.secrets.push_back(std::move(secret));
    std::ranges::stable_sort(inventory.secrets, {}, &Secret::certainty);
    for (auto& [path, gap] : gaps_)
        inventory.gaps.push_back(std::move(gap));
    return inventory;
}

} // namespace grantscope
