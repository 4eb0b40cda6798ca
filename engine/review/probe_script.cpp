#include "engine/base/paths.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"
#include "engine/review/probe.h"
#include "engine/secrets/secret_text.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace grantscope {
namespace {

constexpr std::size_t probedBytes = mebibyte / 4;
// A shorter word could be worked out from its check.
constexpr std::size_t shortestProbedWord = 6;

// As the script's tr splits them.
std::vector<TextSpan> probeWordsIn(std::string_view text) {
    constexpr std::string_view letters =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.+/-";
    std::vector<TextSpan> words;
    for (std::size_t end = 0, begin = 0;
         (begin = text.find_first_of(letters, end)) != std::string_view::npos;) {
        end = std::min(text.find_first_not_of(letters, begin), text.size());
        if (end - begin >= shortestProbedWord)
            words.push_back({begin, end});
    }
    return words;
}

// Of each value, the last of its longest words: keys of one kind begin alike.
std::set<std::string> secretWordsIn(std::string_view text) {
    std::vector<TextSpan> values = secretValuesIn(text, TextKind::File);
    if (values.empty())
        values.push_back({0, text.size()});
    std::vector<std::string_view> chosen(values.size());
    std::set<std::string_view> ordinary;
    std::size_t next = 0;
    for (const TextSpan& span : probeWordsIn(text)) {
        const std::string_view word = text.substr(span.begin, span.end - span.begin);
        while (next < values.size() && values[next].end <= span.begin)
            ++next;
        if (next == values.size() || span.end <= values[next].begin)
            ordinary.insert(word);
        else if (word.size() >= chosen[next].size())
            chosen[next] = word;
    }
    std::set<std::string> words;
    for (const std::string_view word : chosen)
        if (!word.empty() && !ordinary.contains(word))
            words.emplace(word);
    return words;
}

std::string lengthsOfSecretWords(const std::string& path) {
    const std::optional<probing::FileFront> front = probing::frontOf(path);
    std::set<std::size_t> lengths;
    if (front)
        for (const std::string& word : front->secretWords)
            lengths.insert(word.size());
    return fmt::format("{}", fmt::join(lengths, ","));
}

// Without its octal escapes and, as the script wants it, without a final slash.
std::string pathOfMountField(std::string_view field) {
    std::string path;
    for (std::size_t at = 0; at < field.size() && field != "/"; ++at) {
        const bool escaped = field[at] == '\\' && at + 3 < field.size();
        path += escaped ? static_cast<char>(std::stoi(std::string(field.substr(at + 1, 3)), nullptr, 8))
                        : field[at];
        at += escaped ? 3 : 0;
    }
    return path;
}

// A line for each of the host's mounts that holds one of the paths.
std::set<std::string> hostMountLines(const std::set<std::string>& paths) {
    const std::string table = readFile("/proc/self/mountinfo", 64 * mebibyte);
    std::map<std::string, std::string> byPoint;
    for (const std::string_view line : splitText(table, '\n'))
        if (const std::vector<std::string_view> fields = splitText(line, ' '); fields.size() > 4) {
            const std::string point = pathOfMountField(fields[4]);
            byPoint[point.empty() ? "/" : point] =
                shellJoin({"mounted", std::string(fields[2]), pathOfMountField(fields[3]), point});
        }
    std::set<std::string> lines;
    for (std::string path : paths) {
        while (path != "/" && !byPoint.contains(path))
            path = parentPath(path);
        lines.insert(byPoint[path]);
    }
    return lines;
}

} // namespace

std::uint32_t probing::cksumOf(std::string_view bytes) {
    boost::crc_optimal<32, 0x04C11DB7, 0, 0xFFFFFFFF, false, false> sum;
    sum.process_bytes(bytes.data(), bytes.size());
    for (std::size_t length = bytes.size(); length > 0; length >>= 8U)
        sum.process_byte(static_cast<unsigned char>(length));
    return static_cast<std::uint32_t>(sum.checksum());
}

unsigned probing::checkOf(std::string_view bytes) {
    return cksumOf(bytes) % 65521;
}

std::string probing::fileMark(const std::string& path) {
    return targetKind(path) == FileKind::Regular ? markOfPath(path).substr(0, 8) : "00000000";
}

std::optional<probing::FileFront> probing::frontOf(const std::string& path) {
    if (targetKind(path) != FileKind::Regular)
        return std::nullopt;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    std::string bytes(probedBytes + 1, '\0');
    const ssize_t count = TEMP_FAILURE_RETRY(::read(file.get(), bytes.data(), bytes.size()));
    if (count < 0)
        return std::nullopt;
    const auto size = static_cast<std::size_t>(count);
    bytes.resize(std::min(size, probedBytes));
    std::set<std::string> words = secretWordsIn(bytes);
    return FileFront{std::move(bytes), size <= probedBytes, std::move(words)};
}

std::set<std::string> pathsToProbe(const Inventory& inventory) {
    std::set<std::string> paths;
    for (const Secret& secret : inventory.secrets) {
        if (secret.isStore && secret.certainty == Certainty::MayHold)
            continue;
        paths.insert(secret.path);
        paths.insert(secret.files.begin(), secret.files.end());
    }
    for (const SecretGap& gap : inventory.gaps)
        paths.insert(gap.path);
    return paths;
}

std::string probeScript(const Machine& machine, const std::string& directory, const Inventory& inventory,
                        const ProbeLabel& label) {
    const std::set<std::string> paths = pathsToProbe(inventory);
    std::vector<std::string> lines{fmt::format("echo begin 1 {} {} {} {} {}", label.nonce, label.time,
                                               label.place, paths.size(), joinText(label.settings, " ")),
                                   "control " + label.nonce,
                                   fmt::format(R"(move {} "${{HOME%/}}")", shellQuote(machine.realHome())),
                                   fmt::format(R"(move {} "${{PWD%/}}")", shellQuote(directory))};
    std::ranges::copy(hostMountLines(paths), std::back_inserter(lines));
    for (const std::string& path : paths)
        lines.push_back(shellJoin(
            {"try", probeKey(path) + '.' + probing::fileMark(path), path, lengthsOfSecretWords(path)}));
    return replaceEvery(resource("policy/probe.sh"), "@PLACES@", "    " + joinText(lines, "\n    "));
}

} // namespace grantscope
