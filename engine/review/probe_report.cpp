#include "engine/base/text.h"
#include "engine/review/probe.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::string_view probeMark = "gs-probe:";

struct ProbeLine {
    int number = 0;
    std::string text; ///< as the script printed it, without the mark
};

// Terminals, logs and agents add prefixes, colours, quotes and spaces around a line.
std::vector<ProbeLine> probeLinesIn(std::string_view output) {
    static const RE2 colour(R"(\x1b\[[0-9;]*[A-Za-z])", RE2::Latin1);
    static const RE2 spaces(R"((?:[ \t]|\xc2\xa0)+)", RE2::Latin1);
    std::vector<ProbeLine> lines;
    int number = 0;
    const std::string text = replaceEvery(replaceEvery(output, "\r\n", "\n"), "\r", "\n");
    for (const std::string_view line : splitText(text, '\n')) {
        ++number;
        if (const std::size_t mark = line.find(probeMark); mark != std::string_view::npos) {
            std::string rest(line.substr(mark + probeMark.size()));
            RE2::GlobalReplace(&rest, colour, "");
            RE2::GlobalReplace(&rest, spaces, " ");
            rest.erase(rest.find_last_not_of(" `\"") + 1);
            lines.push_back({number, std::string(trimmed(rest))});
        }
    }
    return lines;
}

// False for a word that the script never prints.
bool addToAnswer(ProbeAnswer& answer, std::string_view word) {
    static const RE2 checked(R"((file|word)=(\d{1,5}))");
    std::string kind;
    unsigned check = 0;
    if (RE2::FullMatch({word.data(), word.size()}, checked, &kind, &check))
        (kind == "file" ? answer.fileChecks : answer.wordChecks).insert(check);
    else if (word == "more")
        answer.moreWords = true;
    else if (word == "refused" || word == "file=0-bytes" || word == "folder")
        answer.plain = std::max(answer.plain, word == "refused"  ? Sight::Refused
                                              : word == "folder" ? Sight::Unsure
                                                                 : Sight::Empty);
    else
        return word.empty();
    return true;
}

class ProbeReportReader {
public:
    ProbeReportReader(std::string_view output, const std::string& source)
        : lines_(probeLinesIn(output)), source_(source) {
        if (lines_.empty())
            refuse(0, output.find('\0') != std::string_view::npos
                          ? "this is not UTF-8 text; save the probe's output as that"
                      : output.find("gs-probe") != std::string_view::npos
                          ? "this is the probe script itself, and not what it printed"
                          : "it has none of the probe's lines, which begin with \"gs-probe:\"");
    }

    ProbeReport read() {
        const std::size_t count = readBeginning();
        requireWhole(count);
        requireControl(lines_[1]);
        report_.sawMounts = lines_[2].text == "mounts seen";
        for (std::size_t index = 0; index < count; ++index)
            readAnswer(lines_[index + linesBeforeAnswers]);
        return std::move(report_);
    }

private:
    static constexpr std::size_t linesBeforeAnswers = 3;

    [[noreturn]] void refuse(int line, std::string message) const {
        throw InputError(source_, {{line, line > 0 ? 1 : 0, std::move(message)}});
    }

    // Gives the number of answers.
    std::size_t readBeginning() {
        static const RE2 beginning(
            R"(begin 1 ([0-9a-f]{12}) (\d{1,11}) ([0-9a-f]{12}) (\d{1,7})((?: [0-9a-f]{12})*))");
        const ProbeLine& first = lines_.front();
        ProbeLabel& label = report_.label;
        std::size_t count = 0;
        std::string settings;
        if (!RE2::FullMatch(first.text, beginning, &label.nonce, &label.time, &label.place, &count,
                            &settings))
            refuse(first.number, first.text.starts_with("begin ") && !first.text.starts_with("begin 1 ")
                                     ? "this probe is from another version of Grantscope; make a new script"
                                     : "the probe's first line is missing or was altered");
        for (const std::string_view digest : splitText(settings, ' '))
            if (!digest.empty())
                label.settings.emplace_back(digest);
        return count;
    }

    void requireWhole(std::size_t count) const {
        std::string printed;
        for (const ProbeLine& line : lines_)
            if (&line != &lines_.front() && line.text.starts_with("begin "))
                refuse(line.number, "a second probe begins here; keep the output of one");
            else if (&line != &lines_.back())
                printed.append(line.text).append("\n");
        const ProbeLine& last = lines_.back();
        if (!last.text.starts_with("end"))
            refuse(last.number, "the probe's output stops here, before its end");
        if (last.text == "end")
            refuse(last.number, "the control failed: the probe needs cksum inside the sandbox");
        if (lines_.size() != linesBeforeAnswers + count + 1)
            refuse(last.number, fmt::format("the probe prints {} lines, but {} are here",
                                            linesBeforeAnswers + count + 1, lines_.size()));
        if (last.text != fmt::format("end {} {}", probing::cksumOf(printed), printed.size()))
            refuse(last.number, "the lines do not match the probe's checksum, so one was altered");
    }

    void requireControl(const ProbeLine& line) const {
        static const RE2 readsAFile(R"(\bfile=\d+( |$))");
        const std::string& nonce = report_.label.nonce;
        const std::string expected = fmt::format(
            "control file={} word={} ", probing::checkOf("a=" + nonce + '\n'), probing::checkOf(nonce));
        if (!line.text.starts_with(expected) ||
            !RE2::PartialMatch(line.text.substr(expected.size()), readsAFile))
            refuse(line.number, "the control failed: the probe could not read a file that is known to be "
                                "there; it needs dd, tr and cksum inside the sandbox");
    }

    void readAnswer(const ProbeLine& line) {
        static const RE2 shape(R"(([0-9a-f]{12})\.([0-9a-f]{8}) tried(.*))", RE2::Latin1);
        ProbeAnswer answer;
        std::string key, words;
        if (!RE2::FullMatch(line.text, shape, &key, &answer.mark, &words) ||
            !std::ranges::all_of(splitText(words, ' '),
                                 [&answer](std::string_view word) { return addToAnswer(answer, word); }) ||
            !report_.answers.emplace(key, std::move(answer)).second)
            refuse(line.number, "the probe failed at this file");
    }

    std::vector<ProbeLine> lines_;
    const std::string& source_;
    ProbeReport report_;
};

} // namespace

bool hasProbeLine(std::string_view output) {
    return output.find(probeMark) != std::string_view::npos;
}

ProbeReport readProbeReport(std::string_view output, const std::string& source) {
    return ProbeReportReader(output, source).read();
}

Sight sightOf(const std::string& path, const ProbeAnswer& answer) {
    if (answer.fileChecks.empty())
        return answer.plain;
    const std::optional<probing::FileFront> front = probing::frontOf(path);
    if (!front)
        return Sight::Unsure;
    if (answer.fileChecks.contains(probing::checkOf(front->bytes)))
        return Sight::Real;
    if (std::ranges::any_of(front->secretWords, [&answer](const std::string& word) {
            return answer.wordChecks.contains(probing::checkOf(word));
        }))
        return Sight::Part;
    // A file that has changed since the script was made may well have been the real one then.
    const bool comparable = front->whole && !answer.moreWords && answer.mark == probing::fileMark(path);
    return comparable ? std::max(answer.plain, Sight::StandIn) : Sight::Unsure;
}

} // namespace grantscope
