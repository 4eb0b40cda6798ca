#include "engine/sandbox/held/git_files.h"

#include "engine/base/paths.h"

#include <algorithm>

namespace grantscope {
namespace {

bool isListedSetting(const std::vector<std::string>& list, const std::string& name) {
    return std::ranges::any_of(list, [&name](std::string_view listed) {
        return listed == name ||
               (listed.ends_with('*') && name.starts_with(listed.substr(0, listed.size() - 1)));
    });
}

bool isSameSetting(const GitSetting& one, const GitSetting& other) {
    return one.name == other.name && one.subsection == other.subsection && one.value == other.value;
}

std::vector<GitSetting> riskySettings(const HeldLists& lists, std::string_view text,
                                      const CheckoutTest& isOwnCheckout) {
    std::vector<GitSetting> settings = parseGitConfig(text);
    std::erase_if(settings, [&](const GitSetting& setting) {
        if (setting.name == "core.worktree")
            return isOwnCheckout(setting.value);
        const bool namesHelper = setting.value.find("::") < setting.value.find('/'); // as in `ext::sh`
        return isListedSetting(lists.harmlessGitSettings, setting.name) && !namesHelper;
    });
    return settings;
}

std::vector<std::string_view> piecesOf(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;
         start += pieces.back().size())
        pieces.push_back(text.substr(start, text.find_first_of(separators, start) - start));
    return pieces;
}

std::uint32_t indexNumberAt(std::string_view bytes, std::size_t at, std::size_t size) {
    std::uint32_t number = 0;
    for (const char byte : bytes.substr(at, size))
        number = number << 8U | static_cast<unsigned char>(byte);
    return number;
}

// The layout is that of gitformat-index(5). With the wrong size of hash it stops early, or finds no submodule
// that exists.
void addIndexPaths(std::string_view index, std::size_t hashSize, bool all, std::vector<std::string>& paths) {
    constexpr std::size_t headerSize = 12;
    constexpr std::size_t modeAt = 24;
    constexpr std::size_t hashAt = 40;
    constexpr std::uint32_t submoduleType = 0160000;
    constexpr std::uint32_t lengthMask = 0xfff;
    if (index.size() < headerSize)
        return;
    const bool compressesPaths = indexNumberAt(index, 4, 4) == 4;
    std::string_view rest = index.substr(headerSize);
    std::string path;
    for (std::uint32_t left = indexNumberAt(index, 8, 4); left > 0 && rest.size() > hashAt + hashSize + 4;
         --left) {
        const std::uint32_t flags = indexNumberAt(rest, hashAt + hashSize, 2);
        std::size_t at = hashAt + hashSize + ((flags & 0x4000U) != 0 ? 4 : 2);
        std::size_t kept = 0;
        if (compressesPaths) {
            std::size_t dropped = 0;
            for (bool more = true; more && at < rest.size(); ++at) {
                more = (indexNumberAt(rest, at, 1) & 0x80U) != 0;
                dropped = (dropped << 7U | (indexNumberAt(rest, at, 1) & 0x7fU)) + (more ? 1 : 0);
            }
            kept = path.size() - std::min(dropped, path.size());
        }
        const std::size_t length =
            (flags & lengthMask) == lengthMask ? rest.find('\0', at) - at : (flags & lengthMask) - kept;
        if (length >= rest.size() - at)
            return;
        path.erase(kept).append(rest.substr(at, length));
        if (all || (indexNumberAt(rest, modeAt, 4) & S_IFMT) == submoduleType)
            paths.push_back(path.substr(0, path.find('\0')));
        rest.remove_prefix(
            std::min(rest.size(), compressesPaths ? at + length + 1 : (at + length + 8) / 8 * 8));
    }
}

} // namespace

std::optional<std::string> settingsMeanwhile(const HeldLists& lists, const std::string* before,
                                             const std::string& after, const CheckoutTest& isOwnCheckout) {
    const std::vector<GitSetting> risky = riskySettings(lists, after, isOwnCheckout);
    if (std::ranges::equal(risky, riskySettings(lists, before != nullptr ? *before : "", isOwnCheckout),
                           isSameSetting))
        return std::nullopt;
    if (before != nullptr)
        return *before;
    std::string text;
    std::size_t copied = 0;
    for (const GitSetting& setting : risky) {
        text.append(after, copied, setting.begin - copied);
        text.erase(text.find_last_not_of(" \t") + 1);
        text += text.ends_with('\n') ? "" : "\n";
        copied = setting.end;
    }
    text.append(after, copied);
    return riskySettings(lists, text, isOwnCheckout).empty() ? text : "";
}

std::optional<std::string> stepsMeanwhile(const HeldLists& lists, std::string_view before,
                                          std::string_view after) {
    std::vector<std::string_view> known = piecesOf(before, "\n");
    std::ranges::sort(known);
    std::string text;
    bool lostOne = false;
    for (const std::string_view line : piecesOf(after, "\n")) {
        const std::vector<std::string_view> words = piecesOf(line, " \t\r");
        if (words.empty() || words.front().starts_with('#') || std::ranges::binary_search(known, line) ||
            std::ranges::count(lists.harmlessRebaseWords, words.front()) > 0)
            text.append(line).append("\n");
        else
            lostOne = true;
    }
    return lostOne ? std::optional(text) : std::nullopt;
}

bool differOnlyInHooksPath(std::string_view settings, std::string_view other) {
    const auto rest = [](std::string_view text) {
        std::vector<GitSetting> parsed = parseGitConfig(text);
        std::erase_if(parsed, [](const GitSetting& setting) { return setting.name == "core.hookspath"; });
        return parsed;
    };
    return std::ranges::equal(rest(settings), rest(other), isSameSetting);
}

std::vector<std::string> commandWordsOf(const HeldLists& lists, const GitSetting& setting) {
    if (!isListedSetting(lists.gitCommandSettings, setting.name))
        return {};
    const std::vector<std::string_view> words = piecesOf(setting.value, " \t\n\"'!;&|()<>");
    return {words.begin(), words.end()};
}

std::optional<std::string> pathInPointer(std::string_view name, std::string_view content) {
    const std::string_view prefix = name == "commondir" ? "" : "gitdir: ";
    if (!content.starts_with(prefix) || content.find('\0') != std::string_view::npos)
        return std::nullopt;
    content.remove_prefix(prefix.size());
    return std::string(content.substr(0, content.find_last_not_of("\r\n") + 1));
}

std::vector<std::string> submodulesInIndex(const std::string& gitDirectory) {
    std::vector<std::string> paths;
    const auto addFrom = [&](const std::string& name, bool all) {
        const std::string index = readRegularFile(joinPath(gitDirectory, name), 1024 * mebibyte).value_or("");
        for (const std::size_t hashSize : {20U, 32U})
            addIndexPaths(index, hashSize, all, paths);
    };
    addFrom("index", false);
    // In a split index, an entry without a path replaces one of the shared file's.
    const bool replacesOne = std::erase(paths, "") > 0;
    for (const DirectoryEntry& entry : tryListDirectory(gitDirectory).value_or(DirectoryEntries()))
        if (entry.name.starts_with("sharedindex."))
            addFrom(entry.name, replacesOne);
    return paths;
}

} // namespace grantscope
