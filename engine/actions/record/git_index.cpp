#include "engine/actions/record/git_index.h"

#include <cstdint>
#include <optional>
#include <string>

// The layout is that of gitformat-index(5).
namespace grantscope {
namespace {

std::uint32_t bigEndianAt(std::string_view bytes, std::size_t at, std::size_t size) {
    std::uint32_t number = 0;
    for (const char byte : bytes.substr(at, size))
        number = number << 8U | static_cast<unsigned char>(byte);
    return number;
}

// Each entry without the status of its file. Nothing if the index does not parse with hashes of that size.
std::optional<std::string> stagedEntries(std::string_view index, std::size_t hashSize) {
    constexpr std::size_t headerSize = 12;
    constexpr std::size_t modeAt = 24;
    constexpr std::size_t hashAt = 40;
    if (index.size() < headerSize + hashSize || !index.starts_with("DIRC"))
        return std::nullopt;
    const bool compressesPaths = bigEndianAt(index, 4, 4) == 4;
    std::string_view rest = index.substr(headerSize, index.size() - headerSize - hashSize);
    std::string staged;
    for (std::uint32_t left = bigEndianAt(index, 8, 4); left > 0; --left) {
        std::size_t at = hashAt + hashSize + 2;
        if (rest.size() <= at)
            return std::nullopt;
        const bool hasMoreFlags = (bigEndianAt(rest, at - 2, 2) & 0x4000U) != 0;
        at += hasMoreFlags ? 2 : 0;
        // The path then follows a number, whose last byte has no high bit and may be zero.
        while (compressesPaths && at < rest.size() && (static_cast<unsigned char>(rest[at++]) & 0x80U) != 0) {
        }
        const std::size_t end = rest.find('\0', at);
        const std::size_t size = compressesPaths ? end + 1 : (end + 8) / 8 * 8;
        if (end == std::string_view::npos || size > rest.size())
            return std::nullopt;
        staged.append(rest.substr(modeAt, 4)).append(rest.substr(hashAt, end + 1 - hashAt));
        rest.remove_prefix(size);
    }
    while (rest.size() >= 8 && bigEndianAt(rest, 4, 4) <= rest.size() - 8) {
        const std::size_t size = std::size_t{8} + bigEndianAt(rest, 4, 4);
        if (rest.front() >= 'a') // Git must understand this extension; those in capitals are only caches
            staged.append(rest.substr(0, size));
        rest.remove_prefix(size);
    }
    return rest.empty() ? std::optional(staged) : std::nullopt;
}

} // namespace

bool stageTheSame(std::string_view index, std::string_view other) {
    for (const std::size_t hashSize : {20U, 32U})
        if (const std::optional<std::string> staged = stagedEntries(index, hashSize))
            return staged == stagedEntries(other, hashSize);
    return false;
}

} // namespace grantscope
