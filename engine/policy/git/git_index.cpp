#include "engine/policy/git/git_index.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <fmt/format.h>
#include <sha1.h>
#include <sha2.h>

// The layout is that of gitformat-index(5).
namespace grantscope {
namespace {

constexpr std::size_t gitIndexSizeLimit = 512 * mebibyte;

std::uint32_t bigEndianAt(std::string_view bytes, std::size_t at, std::size_t size) {
    std::uint32_t number = 0;
    for (const char byte : bytes.substr(at, size))
        number = number << 8U | static_cast<unsigned char>(byte);
    return number;
}

std::string hexOf(std::string_view bytes) {
    std::string hex;
    for (const char byte : bytes)
        hex += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return hex;
}

// Version 4 gives each path as a number of bytes to drop from the one before, and a new ending.
std::size_t takeDroppedLength(std::string_view rest, std::size_t& at) {
    std::size_t length = 0;
    while (at < rest.size()) {
        const auto byte = static_cast<unsigned char>(rest[at++]);
        length = length << 7U | (byte & 0x7FU);
        if ((byte & 0x80U) == 0)
            break;
        ++length;
    }
    return length;
}

std::optional<GitIndex> parseIndexWith(std::string_view bytes, std::size_t hashSize) {
    constexpr std::size_t headerSize = 12;
    constexpr std::size_t modeAt = 24;
    constexpr std::size_t hashAt = 40;
    constexpr std::size_t longestPath = 65'536;
    if (bytes.size() < headerSize + hashSize || !bytes.starts_with("DIRC"))
        return std::nullopt;
    const bool compressesPaths = bigEndianAt(bytes, 4, 4) == 4;
    std::string_view rest = bytes.substr(headerSize, bytes.size() - headerSize - hashSize);
    GitIndex index;
    std::string path;
    std::size_t pathBytes = 0;
    for (std::uint32_t left = bigEndianAt(bytes, 8, 4); left > 0; --left) {
        const std::size_t flagsAt = hashAt + hashSize;
        if (rest.size() <= flagsAt + 2)
            return std::nullopt;
        const std::size_t flagsSize = (bigEndianAt(rest, flagsAt, 2) & 0x4000U) != 0 ? 4 : 2;
        std::size_t at = flagsAt + flagsSize;
        const std::size_t dropped = compressesPaths ? takeDroppedLength(rest, at) : path.size();
        const std::size_t end = rest.find('\0', at);
        const std::size_t size = compressesPaths ? end + 1 : (end + 8) / 8 * 8;
        if (end == std::string_view::npos || size > rest.size() || dropped > path.size())
            return std::nullopt;
        path.resize(path.size() - dropped);
        path.append(rest.substr(at, end - at));
        if (pathBytes += path.size(); path.size() > longestPath || pathBytes > gitIndexSizeLimit)
            return std::nullopt;
        index.entries.push_back({path, std::string(rest.substr(modeAt, 4)),
                                 std::string(rest.substr(hashAt, hashSize)),
                                 std::string(rest.substr(flagsAt, flagsSize))});
        rest.remove_prefix(size);
    }
    while (rest.size() >= 8 && bigEndianAt(rest, 4, 4) <= rest.size() - 8) {
        const std::string_view extension = rest.substr(0, std::size_t{8} + bigEndianAt(rest, 4, 4));
        if (extension.front() >= 'a')
            index.requiredExtensions.append(extension);
        if (extension.starts_with("link"))
            index.sharedIndexHash = extension.substr(8, hashSize);
        rest.remove_prefix(extension.size());
    }
    return rest.empty() ? std::optional(std::move(index)) : std::nullopt;
}

GitIndex readGitIndex(const std::string& file) {
    return parseGitIndex(readRegularFile(file, gitIndexSizeLimit).value_or("")).value_or(GitIndex());
}

} // namespace

std::optional<GitIndex> parseGitIndex(std::string_view bytes) {
    // An index does not say whether its repository uses SHA-1 or SHA-256, but parses with only one of them.
    std::optional<GitIndex> index = parseIndexWith(bytes, SHA1_DIGEST_LENGTH);
    return index ? index : parseIndexWith(bytes, SHA256_DIGEST_LENGTH);
}

std::vector<GitIndex::Entry> stagedEntriesIn(const std::string& gitDirectory) {
    GitIndex index = readGitIndex(joinPath(gitDirectory, "index"));
    if (!index.sharedIndexHash.empty())
        std::ranges::move(
            readGitIndex(joinPath(gitDirectory, "sharedindex." + hexOf(index.sharedIndexHash))).entries,
            std::back_inserter(index.entries));
    return std::move(index.entries);
}

bool isBlobOf(std::string_view hash, std::string_view content) {
    const std::string blob = fmt::format("blob {}{}{}", content.size(), '\0', content);
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    const auto digest = hash.size() == SHA1_DIGEST_LENGTH ? SHA1Data : SHA256Data;
    return hexOf(hash) == digest(reinterpret_cast<const std::uint8_t*>(blob.data()), blob.size(), hex.data());
}

} // namespace grantscope
