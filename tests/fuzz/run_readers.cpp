#include "engine/actions/record/file_state.h"
#include "engine/base/line_diff.h"
#include "engine/policy/git/git_index.h"
#include "engine/review/advice/complaints.h"
#include "engine/sandbox/network/run_resolver.h"
#include "engine/sandbox/terminal/escape_filter.h"
#include "engine/secrets/redaction.h"
#include "engine/secrets/secret_text.h"
#include "tests/fuzz/readers.h"

#include <algorithm>

namespace grantscope::test {
namespace {

bool exerciseNameQuery(std::string_view bytes) {
    RunResolver resolver;
    const std::optional<std::string> answer = resolver.answer(bytes);
    promise(!answer || answer->starts_with(bytes.substr(0, 2)), "an answer has its query's id");
    promise(resolver.answer(bytes) == answer, "a name keeps its address");
    return answer.has_value();
}

bool exerciseRecord(std::string_view bytes) {
    const std::optional<WorkspaceSnapshot> start = decodeSnapshot(bytes);
    promise(!start || encodeSnapshot(*start) == bytes, "a workspace's state is read whole");
    const std::optional<RunChanges> changes = decodeChanges(bytes);
    promise(!changes || encodeChanges(*changes) == bytes, "a run's changes are read whole");
    return start || changes;
}

void exerciseOutput(std::string_view bytes) {
    for (const EscapeFilter::Screen screen : {EscapeFilter::Screen::Window, EscapeFilter::Screen::Operator}) {
        const std::string whole = EscapeFilter(screen).pass(bytes);
        promise(whole.find("\x1b]52;") == std::string::npos, "no command reaches the clipboard");
        EscapeFilter filter(screen);
        std::string joined = filter.pass(bytes.substr(0, bytes.size() / 2));
        joined += filter.pass(bytes.substr(bytes.size() / 2));
        promise(joined == whole, "output passes the same in any pieces");
    }
    for (const Complaint& complaint : complaintsIn(bytes))
        pathsNamedIn(complaint.line);
}

void exerciseLineDiff(std::string_view before, std::string_view after) {
    std::string left, right;
    for (const ComparedLine& line : compareLines(before, after)) {
        left += line.change != ComparedLine::Change::Added ? line.text : "";
        right += line.change != ComparedLine::Change::Removed ? line.text : "";
    }
    promise(left == before && right == after, "a diff holds both of its texts");
}

} // namespace

bool exerciseRunData(std::string_view bytes) {
    exerciseOutput(bytes);
    exerciseLineDiff(bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2));
    const bool isIndex = parseGitIndex(bytes).has_value();
    const bool isQuery = exerciseNameQuery(bytes);
    return exerciseRecord(bytes) || isIndex || isQuery;
}

bool exerciseSecretText(std::string_view text) {
    for (const TextKind kind : {TextKind::File, TextKind::Shown}) {
        std::size_t done = 0;
        for (const TextSpan& span : secretValuesIn(text, kind)) {
            promise(done <= span.begin && span.begin <= span.end && span.end <= text.size(),
                    "secrets lie in the text, in order");
            done = span.end;
        }
    }
    const std::optional<SecretSighting> sighting = secretInText(text);
    promise(!sighting || (sighting->line >= 1 && sighting->line <= 1 + std::ranges::count(text, '\n')),
            "a secret is on a line of its file");
    promise(!sighting || !secretValuesIn(text, TextKind::File).empty(),
            "a secret that is found is left out of the file's copy");
    for (const NamedSecret& named : namesOfSecretsIn(text))
        promise(named.line >= 1 && named.name.find('\n') == std::string::npos,
                "a secret's name is on one line");
    copyWithoutSecrets(text);
    withoutSecrets(text);
    registryMappingsIn(text);
    return sighting.has_value();
}

} // namespace grantscope::test
