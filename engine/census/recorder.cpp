#include "engine/census/recorder.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::size_t recordedPathLimit = 100'000;
constexpr std::size_t keptOutput = 16 * 1024;

void noteWord(std::map<std::string, std::vector<std::string>>& paths, const std::string& path,
              std::string word) {
    if (paths.size() >= recordedPathLimit && !paths.contains(path))
        return;
    std::vector<std::string>& words = paths[path];
    if (std::ranges::find(words, word) == words.end())
        words.push_back(std::move(word));
}

std::vector<CensusPath> listedWords(const std::map<std::string, std::vector<std::string>>& paths) {
    std::vector<CensusPath> list;
    list.reserve(paths.size());
    for (const auto& [path, words] : paths)
        list.push_back({path, words});
    return list;
}

} // namespace

void CensusRecorder::addAccess(std::string_view path, std::string_view operation, int error) {
    const std::string normal = normalPath(path);
    if (!isWithin(normal, home_))
        return;
    constexpr std::string_view cache = "$HOME/.cache";
    const std::string whole = printable(rebasePath(normal, home_, "$HOME"));
    const bool cached = isWithin(whole, cache);
    // The kernel refuses a name that is too long before it looks at anything, and so do readers of reports.
    if (whole.size() >= PATH_MAX)
        return;
    noteWord(outcomes_, cached ? whole.substr(0, whole.find('/', cache.size() + 1)) : whole,
             error == 0 ? std::string(censusSuccess) : std::string("-1 ") + ::strerrorname_np(error));
    noteWord(operations_, whole, std::string(operation));
}

void CensusRecorder::addOutput(std::string_view bytes) {
    output_ += bytes;
    if (output_.size() > 2 * keptOutput)
        output_.erase(0, output_.size() - keptOutput);
}

std::vector<CensusPath> CensusRecorder::paths() const {
    return listedWords(outcomes_);
}

std::vector<CensusPath> CensusRecorder::operations() const {
    return listedWords(operations_);
}

std::string diagnosticOf(std::string output, std::size_t characters) {
    static const RE2 styling(R"(\x1b\[[0-9;?]*[A-Za-z]|\r)", RE2::Latin1);
    RE2::GlobalReplace(&output, styling, "");
    std::ranges::replace(output, '\t', ' ');
    const std::string text = printableLines(output);
    std::size_t start = text.size();
    while (start > 0 && characters > 0)
        characters -= (static_cast<unsigned char>(text[--start]) & 0xC0U) == 0x80U ? 0 : 1;
    return text.substr(start);
}

} // namespace grantscope
