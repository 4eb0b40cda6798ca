#include "engine/cli/review_output.h"

#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/policy/words.h"

#include <fmt/format.h>

namespace grantscope::cli {

Json toJson(const PolicyDiff& diff) {
    Json json{{"paths", Json::array()}, {"tools", Json::array()}, {"hosts", Json::array()}};
    for (const HostChange& change : diff.hosts)
        json["hosts"].push_back({{"host", change.pattern.text()},
                                 {"old", nameOf(change.before)},
                                 {"new", nameOf(change.after)},
                                 {"except", change.except}});
    json["variables"] = Json::array();
    json["terms"] = Json::array();
    for (const auto& [term, gains] : diff.terms) {
        json["terms"].push_back({{"kind", term.kind}, {"text", term.text}, {"gained", gains}});
        if (term.kind == kindOf(RootList::Variable).label)
            json["variables"].push_back({{"name", term.text}, {"passed", gains}});
    }
    for (const PathChange& change : diff.paths)
        json["paths"].push_back({{"path", change.path},
                                 {"old", nameOf(change.before)},
                                 {"new", nameOf(change.after)},
                                 {"exists", change.exists},
                                 {"message", change.cause},
                                 {"except", change.except}});
    for (const ToolChange& change : diff.tools)
        json["tools"].push_back({{"tool", change.tool},
                                 {"path", change.path},
                                 {"old", nameOf(change.before)},
                                 {"new", nameOf(change.after)}});
    return json;
}

void printToolChanges(const std::vector<ToolChange>& changes) {
    std::vector<TableRow> rows;
    rows.reserve(changes.size());
    for (const ToolChange& change : changes)
        rows.push_back({change.gains() ? "  +" : "  -", change.tool, change.path,
                        fmt::format("{} -> {}", wordsFor(change.before), wordsFor(change.after))});
    printTable(std::move(rows));
}

void printTermChanges(const std::vector<TermChange>& changes) {
    if (changes.empty())
        return;
    std::vector<TableRow> rows;
    rows.reserve(changes.size());
    for (const auto& [term, gains] : changes)
        rows.push_back({gains ? "  +" : "  -", term.kind, term.text});
    printLine();
    printLine(fmt::format("Variables and other terms ({})", changes.size()));
    printTable(std::move(rows));
}

void printPathChanges(const Machine& machine, const std::vector<PathChange>& changes) {
    std::vector<TableRow> rows;
    for (const PathChange& change : changes) {
        std::vector<std::string> except;
        for (const std::string& path : change.except)
            if (fileKind(path) != FileKind::Absent)
                except.push_back(machine.abbreviate(path));
        rows.push_back({change.gains() ? "  +" : "  -", machine.abbreviate(change.path),
                        fmt::format("{} -> {}", wordsFor(change.before), wordsFor(change.after)),
                        !change.exists   ? "(not found here)"
                        : except.empty() ? ""
                                         : "except " + joinText(except, ", ")});
    }
    printTable(std::move(rows));
}

} // namespace grantscope::cli
