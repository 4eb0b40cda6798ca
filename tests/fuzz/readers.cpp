#include "tests/fuzz/readers.h"

#include "engine/base/json_edit.h"
#include "engine/base/text.h"
#include "engine/census/report.h"
#include "engine/policy/files/layer.h"
#include "engine/policy/files/preset.h"
#include "engine/policy/git/git_config.h"
#include "engine/review/acceptances.h"
#include "engine/sandbox/trace/trace_parser.h"
#include "engine/toolchain/completion.h"
#include "engine/toolchain/specification.h"
#include "engine/toolchain/taskfile.h"
#include "tests/fuzz/proxy_reader.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <set>

namespace grantscope::test {
namespace {

void checkProblemPlaces(const std::vector<Problem>& problems, std::string_view text) {
    const auto lines = 1 + std::ranges::count_if(text, [](char c) { return c == '\n' || c == '\r'; });
    for (const Problem& problem : problems) {
        promise(!problem.message.empty(), "a problem has a cause");
        promise(problem.line >= 0 && problem.line <= lines && problem.column >= 0,
                "a problem lies in the text");
    }
}

// Nothing if the reader refuses the text in the one way that it may.
template <class Result>
std::optional<Result> unlessRefused(Result (*parse)(std::string_view, const std::string&),
                                    std::string_view text) {
    try {
        return parse(text, "input");
    } catch (const InputError& error) {
        promise(!error.problems().empty(), "a refusal has a cause");
        checkProblemPlaces(error.problems(), text);
        return std::nullopt;
    }
}

bool exerciseSpecification(std::string_view text) {
    suggestInSpecification(text);
    const Specification specification = parseSpecification(text, "input");
    checkProblemPlaces(specification.problems, text);
    return specification.problems.empty();
}

// Adds to one list of a sound policy, and removes from it the entries that the text's length picks.
void exercisePolicyEdits(std::string_view text, const Layer& layer, RootList list) {
    const JsonSource source(text, "input");
    const JsonNode* array =
        (layer.harn ? *source.root().member("process_sandbox") : source.root()).member(keyOf(list));
    if (array == nullptr || array->type != JsonNode::Type::Array)
        return;
    const auto first =
        std::ranges::find_if(layer.entries, [list](const LayerEntry& e) { return e.list >= list; }) -
        layer.entries.begin();

    Layer longer = layer;
    longer.entries.insert(longer.entries.begin() + first + std::ssize(array->children), {list, "/added"});
    const std::string key(keyOf(list));
    const JsonKeys keys = layer.harn ? JsonKeys{"process_sandbox", key} : JsonKeys{key};
    JsonEditor adding(std::string(text), "input");
    adding.append(keys, {"\"/added\""});
    promise(unlessRefused(parseLayer, adding.text()) == longer, "adding an entry changes nothing else");

    Layer shorter = layer;
    std::set<std::size_t> indexes;
    for (std::size_t index = array->children.size(); index-- > 0;) {
        if ((text.size() >> index % 4 & 1U) == 0)
            continue;
        indexes.insert(index);
        shorter.entries.erase(shorter.entries.begin() + first + static_cast<std::ptrdiff_t>(index));
    }
    JsonEditor removing(std::string(text), "input");
    removing.removeItems(
        keys, [&indexes](std::size_t index, const JsonNode& /*item*/) { return indexes.contains(index); });
    promise(unlessRefused(parseLayer, removing.text()) == shorter, "removing entries changes nothing else");
}

std::vector<Acceptance> parseAcceptancesAnywhere(std::string_view text, const std::string& file) {
    static const Machine machine({{"HOME", "/nonexistent/home"}}, "/");
    return parseAcceptances(machine, text, file);
}

bool exerciseAcceptances(std::string_view text) {
    const std::optional<std::vector<Acceptance>> acceptances = unlessRefused(parseAcceptancesAnywhere, text);
    for (const Acceptance& acceptance : acceptances.value_or(std::vector<Acceptance>())) {
        promise(isCalendarDay(acceptance.until), "an acceptance has a last day");
        promise(acceptance.gravity.severity != Severity::Note, "no note is accepted");
        promise(acceptance.sentence().find_first_of("\n\r\x1b") == std::string::npos,
                "an acceptance is one line of text");
    }
    return acceptances.has_value();
}

bool exercisePolicy(std::string_view text) {
    const bool hasSettings = !parseGitConfig(text).empty();
    const bool hasAcceptances = exerciseAcceptances(text);
    const std::optional<Layer> layer = unlessRefused(parseLayer, text);
    if (!layer)
        return unlessRefused(parsePreset, text).has_value() || hasSettings || hasAcceptances;
    Layer own = *layer;
    own.harn = false;
    own.role = {};
    own.ignoredKeys.clear();
    promise(unlessRefused(parseLayer, formatLayer(*layer)) == own, "a policy survives a round trip");
    for (const RootList list : {RootList::Read, RootList::Write, RootList::Deny})
        exercisePolicyEdits(text, *layer, list);
    return true;
}

bool exerciseReport(std::string_view text) {
    const std::optional<CensusReport> report = unlessRefused(parseCensusReport, text);
    if (!report)
        return false;
    promise(text.find('\0') == std::string_view::npos, "nothing after a NUL is passed over");
    promise(unlessRefused(parseCensusReport, formatCensusReport(*report)) == report,
            "a report survives a round trip");
    return true;
}

std::vector<std::string> pathsTraced(std::string_view text, std::size_t piece) {
    std::vector<std::string> paths;
    TraceParser parser("/start", [&paths](const TracedAccess& access) {
        promise(access.isAddress || access.path.starts_with('/'), "a traced path is absolute");
        paths.push_back(access.path);
    });
    for (std::size_t at = 0; at < text.size(); at += piece)
        parser.feed(text.substr(at, piece));
    parser.finish();
    return paths;
}

bool exerciseTrace(std::string_view text) {
    const std::vector<std::string> paths = pathsTraced(text, text.size());
    promise(paths == pathsTraced(text, 1 + text.size() % 61), "a trace reads the same in any pieces");
    return !paths.empty();
}

bool exerciseTaskfile(std::string_view text) {
    return unlessRefused(parseTaskfile, text).has_value();
}

} // namespace

void promise(bool kept, const char* what) {
    if (!kept)
        throw std::logic_error(std::string("broken promise: ") + what);
}

bool exerciseReader(std::string_view reader, std::string_view bytes) {
    static const std::map<std::string_view, bool (*)(std::string_view)> readers{
        {"specification", exerciseSpecification},
        {"policy", exercisePolicy},
        {"report", exerciseReport},
        {"sandbox", exerciseSandboxSettings},
        {"probe", exerciseProbeOutput},
        {"secrets", exerciseSecretText},
        {"run", exerciseRunData},
        {"snapshot", exerciseSnapshot},
        {"trace", exerciseTrace},
        {"proxy", exerciseProxy},
        {"taskfile", exerciseTaskfile}};
    return readers.at(reader)(bytes);
}

} // namespace grantscope::test

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it by this name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const reader = std::getenv("GRANTSCOPE_FUZZ_READER");
    grantscope::test::exerciseReader(reader != nullptr ? reader : "",
                                     {reinterpret_cast<const char*>(data), size});
    return 0;
}
