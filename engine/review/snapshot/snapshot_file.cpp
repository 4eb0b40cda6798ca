#include "engine/review/snapshot/snapshot_file.h"

#include "engine/base/json_source.h"
#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Every key that could say that something is exposed is required, so that a damaged file is never a clean
// one.
class SnapshotReader {
public:
    SnapshotReader(std::string_view text, const std::string& file) : source_(text, file) {}

    MachineSnapshot read() {
        const JsonNode& root = source_.root();
        expectFormat(root);
        MachineSnapshot snapshot{.machine = name(root, "machine"),
                                 .user = name(root, "user"),
                                 .time = time(root),
                                 .workspace = optionalText(root, "workspace")};
        if (const JsonNode* signOff = optionalObject(root, "sign_off"))
            snapshot.signOff = SignOff{name(*signOff, "name"), optionalText(*signOff, "note")};
        const JsonNode& sandboxes = required(root, "sandboxes", Type::Array);
        if (sandboxes.children.empty() || sandboxes.children.size() > snapshotSandboxLimit)
            fail(sandboxes, fmt::format("a snapshot has 1 to {} sandboxes", snapshotSandboxLimit));
        for (const JsonNode& node : sandboxes.children) {
            SnapshotSandbox next = sandbox(object(node, "a sandbox"));
            if (snapshot.sandboxNamed(next.name) != nullptr)
                fail(node, fmt::format("the sandbox \"{}\" is given twice", next.name));
            snapshot.sandboxes.push_back(std::move(next));
        }
        if (const JsonNode* node = optionalObject(root, "census"))
            snapshot.census = census(*node);
        return snapshot;
    }

private:
    using Type = JsonNode::Type;

    static constexpr std::size_t dayLength = std::string_view("2026-12-31").size();

    // Only the first problem is told: a program wrote the file, so nobody mends it line by line.
    void fail(const JsonNode& node, std::string message) {
        source_.report(node, std::move(message));
        source_.throwProblems();
    }

    const JsonNode& typed(const JsonNode& node, Type type, std::string_view what) {
        source_.expect(node, type, what);
        source_.throwProblems();
        return node;
    }

    const JsonNode& object(const JsonNode& node, std::string_view what) {
        source_.expectNoRepeats(typed(node, Type::Object, what));
        source_.throwProblems();
        return node;
    }

    const JsonNode& required(const JsonNode& parent, std::string_view key, Type type) {
        const JsonNode* node = parent.member(key);
        if (node == nullptr)
            fail(parent, fmt::format("\"{}\" is missing", key));
        return typed(node != nullptr ? *node : parent, type, key);
    }

    static const JsonNode* given(const JsonNode& parent, std::string_view key) {
        const JsonNode* node = parent.member(key);
        return node != nullptr && node->type != Type::Null ? node : nullptr;
    }

    const JsonNode* optionalObject(const JsonNode& parent, std::string_view key) {
        const JsonNode* node = given(parent, key);
        return node != nullptr ? &object(*node, key) : nullptr;
    }

    const std::string& bounded(const JsonNode& node, std::string_view what, std::size_t limit) {
        if (typed(node, Type::String, what).text.size() > limit)
            fail(node, fmt::format("{} is longer than the limit of {} bytes", what, limit));
        return node.text;
    }

    const std::string& text(const JsonNode& parent, std::string_view key,
                            std::size_t limit = snapshotTextLimit) {
        return bounded(required(parent, key, Type::String), key, limit);
    }

    std::string optionalText(const JsonNode& parent, std::string_view key,
                             std::size_t limit = snapshotTextLimit) {
        const JsonNode* node = given(parent, key);
        return node != nullptr ? bounded(*node, key, limit) : std::string();
    }

    const std::string& name(const JsonNode& parent, std::string_view key) {
        const JsonNode& node = required(parent, key, Type::String);
        if (trimmed(node.text).empty())
            fail(node, fmt::format("{} is empty", key));
        return bounded(node, key, snapshotNameLimit);
    }

    template <typename Choice>
    Choice choice(const JsonNode& parent, std::string_view key, std::initializer_list<Choice> choices) {
        const JsonNode& node = required(parent, key, Type::String);
        for (const Choice each : choices)
            if (nameOf(each) == node.text)
                return each;
        std::vector<std::string> names;
        for (const Choice each : choices)
            names.emplace_back(nameOf(each));
        fail(node, fmt::format("{} must be one of {}", key, joinText(names, ", ")));
        return *choices.begin();
    }

    std::size_t count(const JsonNode& parent, std::string_view key) {
        const JsonNode& node = required(parent, key, Type::Number);
        std::size_t number = 0;
        const char* const end = node.text.data() + node.text.size();
        if (const auto [stop, error] = std::from_chars(node.text.data(), end, number);
            stop != end || error != std::errc())
            fail(node, fmt::format("{} must be a whole number", key));
        return number;
    }

    void expectFormat(const JsonNode& root) {
        if (const JsonNode* format = root.member("format");
            format == nullptr || format->text != snapshotFormat)
            fail(root, fmt::format(R"(not a snapshot: it lacks "format": "{}")", snapshotFormat));
        if (const std::size_t version = count(root, "version"); version != snapshotVersion)
            fail(required(root, "version", Type::Number),
                 fmt::format("version {} is {}; this Grantscope reads version {}", version,
                             version == 0 ? "unknown" : "from a newer release", snapshotVersion));
        object(root, "the file");
    }

    std::time_t time(const JsonNode& root) {
        const JsonNode& node = required(root, "time", Type::String);
        const std::optional<std::time_t> parsed = parseSnapshotTime(node.text);
        if (!parsed || node.text.size() == dayLength)
            fail(node, "time must be written like 2026-12-31T14:05:00Z");
        return parsed.value_or(0);
    }

    SnapshotFinding finding(const JsonNode& node) {
        SnapshotFinding result{
            .id = text(node, "id"),
            .severity = choice(node, "severity", {Severity::Error, Severity::Warning, Severity::Note}),
            .check = name(node, "check"),
            .path = text(node, "path"),
            .message = text(node, "message"),
            .writable = given(node, "writable") != nullptr &&
                        required(node, "writable", Type::Boolean).text == "true"};
        if (given(node, "covers") != nullptr)
            for (const JsonNode& mark : required(node, "covers", Type::Array).children)
                result.covers.insert(bounded(mark, "a mark", snapshotNameLimit));
        if (const JsonNode* accepted = optionalObject(node, "acceptance")) {
            const JsonNode& until = required(*accepted, "until", Type::String);
            if (until.text.size() != dayLength || !parseSnapshotTime(until.text))
                fail(until, "until must be a day, written like 2026-12-31");
            result.acceptance = SnapshotAcceptance{text(*accepted, "reason"), until.text,
                                                   optionalText(*accepted, "by", snapshotNameLimit)};
        }
        return result;
    }

    SnapshotVerdict verdict(const JsonNode& node) {
        return {.path = text(node, "path"),
                .holds = text(node, "holds"),
                .certainty = choice(node, "certainty", {Certainty::Holds, Certainty::MayHold}),
                .openness = choice(node, "verdict",
                                   {Openness::Closed, Openness::Hidden, Openness::Unknown, Openness::Asks,
                                    Openness::Exposed})};
    }

    SnapshotSandbox sandbox(const JsonNode& node) {
        SnapshotSandbox result{.name = name(node, "name"),
                               .title = name(node, "title"),
                               .evidence = optionalText(node, "evidence", snapshotNameLimit),
                               .digest = optionalText(node, "digest", snapshotNameLimit),
                               .error = optionalText(node, "error")};
        for (const JsonNode& item : required(node, "verdicts", Type::Array).children)
            result.verdicts.push_back(verdict(object(item, "a verdict")));
        for (const JsonNode& item : required(node, "findings", Type::Array).children)
            result.findings.push_back(finding(object(item, "a finding")));
        return result;
    }

    SnapshotCensus census(const JsonNode& node) {
        SnapshotCensus result{.date = optionalText(node, "date", snapshotNameLimit),
                              .tools = count(node, "tools"),
                              .error = optionalText(node, "error")};
        for (const JsonNode& item : required(node, "findings", Type::Array).children)
            result.findings.push_back(bounded(item, "a finding of the census", snapshotTextLimit));
        return result;
    }

    JsonSource source_;
};

Json snapshotTextOrNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json snapshotSandboxToJson(const SnapshotSandbox& sandbox) {
    Json json{{"name", sandbox.name},
              {"title", sandbox.title},
              {"evidence", sandbox.evidence},
              {"digest", snapshotTextOrNull(sandbox.digest)},
              {"error", snapshotTextOrNull(sandbox.error)},
              {"verdicts", Json::array()},
              {"findings", Json::array()}};
    for (const SnapshotVerdict& verdict : sandbox.verdicts)
        json["verdicts"].push_back({{"path", verdict.path},
                                    {"holds", verdict.holds},
                                    {"certainty", nameOf(verdict.certainty)},
                                    {"verdict", nameOf(verdict.openness)}});
    for (const SnapshotFinding& finding : sandbox.findings)
        json["findings"].push_back(toJson(finding));
    return json;
}

} // namespace

Json toJson(const SnapshotFinding& finding) {
    Json json{{"id", finding.id},     {"severity", nameOf(finding.severity)}, {"check", finding.check},
              {"path", finding.path}, {"message", finding.message},           {"writable", finding.writable}};
    if (!finding.covers.empty())
        json["covers"] = finding.covers;
    if (finding.acceptance)
        json["acceptance"] = {{"reason", finding.acceptance->reason},
                              {"until", finding.acceptance->until},
                              {"by", finding.acceptance->by}};
    return json;
}

Json toJson(const MachineSnapshot& snapshot) {
    Json json{{"format", snapshotFormat},
              {"version", snapshotVersion},
              {"machine", snapshot.machine},
              {"user", snapshot.user},
              {"time", snapshotTimeText(snapshot.time)},
              {"workspace", snapshot.workspace},
              {"sign_off", nullptr},
              {"sandboxes", Json::array()},
              {"census", nullptr}};
    if (snapshot.signOff)
        json["sign_off"] = {{"name", snapshot.signOff->name}, {"note", snapshot.signOff->note}};
    for (const SnapshotSandbox& sandbox : snapshot.sandboxes)
        json["sandboxes"].push_back(snapshotSandboxToJson(sandbox));
    if (const std::optional<SnapshotCensus>& census = snapshot.census)
        json["census"] = {{"date", snapshotTextOrNull(census->date)},
                          {"tools", census->tools},
                          {"findings", census->findings},
                          {"error", snapshotTextOrNull(census->error)}};
    return json;
}

std::string formatMachineSnapshot(const MachineSnapshot& snapshot) {
    std::string text = dumpJson(toJson(snapshot)) + '\n';
    if (text.size() > snapshotSizeLimit || snapshot.sandboxes.size() > snapshotSandboxLimit)
        throw Error(fmt::format("the snapshot would pass the limit of {} MiB or {} sandboxes; `grantscope "
                                "audit` shows what is open",
                                snapshotSizeLimit / mebibyte, snapshotSandboxLimit));
    return text;
}

MachineSnapshot parseMachineSnapshot(std::string_view text, const std::string& file) {
    return SnapshotReader(text, file).read();
}

MachineSnapshot readMachineSnapshot(const std::string& file) {
    return parseMachineSnapshot(readFile(file, snapshotSizeLimit), file);
}

bool looksLikeMachineSnapshot(std::string_view text) {
    static const RE2 mark(R"("format"\s*:\s*"grantscope\.snapshot")", RE2::Latin1);
    return RE2::PartialMatch({text.data(), text.size()}, mark);
}

} // namespace grantscope
