#include "engine/census/recorder.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/path_use.h"
#include "engine/policy/hosts/host_address.h"

#include <algorithm>
#include <climits>
#include <cstring>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::size_t recordedPathLimit = 100'000;
constexpr std::size_t recordedWordLimit = 150; // above the number of errors, and below what a report may hold
constexpr std::size_t keptOutput = 16 * 1024;

void noteWord(std::map<std::string, std::vector<std::string>>& paths, const std::string& path,
              std::string word) {
    if (paths.size() >= recordedPathLimit && !paths.contains(path))
        return;
    std::vector<std::string>& words = paths[path];
    if (!word.empty() && words.size() < recordedWordLimit && std::ranges::find(words, word) == words.end())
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

void CensusRecorder::addAccess(std::string_view path, Operation operation, int error,
                               std::string_view program) {
    const std::string normal = normalPath(path);
    if (!isWithin(normal, home_))
        return;
    constexpr std::string_view cache = "$HOME/.cache";
    const std::string whole = printable(rebasePath(normal, home_, "$HOME"));
    const bool cached = isWithin(whole, cache);
    // The kernel refuses a name that is too long before it looks at anything, and so do readers of reports.
    if (whole.size() >= PATH_MAX)
        return;
    const std::string listed = cached ? whole.substr(0, whole.find('/', cache.size() + 1)) : whole;
    noteWord(outcomes_, listed,
             error == 0 ? std::string(censusSuccess) : std::string("-1 ") + ::strerrorname_np(error));
    noteWord(operations_, whole, std::string(nameOf(operation)));
    // Making a directory that is there already is how many programs check for it.
    const PathUse use = error == EEXIST ? PathUse::LookUp : useOf(nameOf(operation));
    noteWord(use == PathUse::Read    ? readers_
             : use == PathUse::Write ? writers_
                                     : lookers_,
             listed, printable(program));
}

void CensusRecorder::addProgram(std::string_view name, std::string_view startedBy) {
    noteWord(programs_, printable(name), printable(startedBy));
}

void CensusRecorder::addHost(const Endpoint& endpoint, std::string_view program) {
    // A program that ignores the proxy gets only as far as this machine's resolver, whose address is private.
    constexpr int namePort = 53;
    const bool resolver = endpoint.port == namePort && canonicalAddress(endpoint.host);
    if (!endpoint.host.starts_with('@')) // an abstract socket is no host
        noteWord(hosts_, resolver ? "name-server:53" : printable(endpoint.text()), printable(program));
}

CensusBehaviour CensusRecorder::behaviour(bool watchedHosts) const {
    CensusBehaviour behaviour{listedWords(programs_), listedWords(readers_), listedWords(writers_),
                              listedWords(lookers_)};
    std::erase_if(behaviour.lookedUpBy, [this](const CensusPath& entry) {
        return readers_.contains(entry.path) || writers_.contains(entry.path);
    });
    if (watchedHosts)
        behaviour.hosts = listedWords(hosts_);
    return behaviour;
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
