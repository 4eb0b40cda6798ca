#include "engine/toolchain/command_tool.h"

#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

using CommandWords = std::vector<std::vector<std::string>>;

// Nothing if a shell would do more to the line than remove quotes and part it at spaces and at `&&`.
std::optional<CommandWords> plainCommandsOf(std::string_view line) {
    static const RE2 token(R"re([ \t]*(&&|(?:[\w@%+=:,./-]|'[^']*'|"[^"$`\\]*")+))re");
    static const RE2 piece(R"re('([^']*)'|"([^"]*)"|([^'"]+))re");
    CommandWords commands(1);
    const std::string_view text = trimmed(line);
    re2::StringPiece rest(text.data(), text.size());
    for (std::string word; RE2::Consume(&rest, token, &word);) {
        if (word == "&&") {
            commands.emplace_back();
            continue;
        }
        std::string& bare = commands.back().emplace_back();
        re2::StringPiece pieces(word);
        for (std::string single, quoted, plain; RE2::Consume(&pieces, piece, &single, &quoted, &plain);)
            bare.append(single).append(quoted).append(plain);
    }
    return rest.empty() ? std::optional(std::move(commands)) : std::nullopt;
}

// An assignment, a path and a word of the shell's own, such as `cd`, are no program on PATH.
bool startsWithAProgram(const Machine& machine, const std::vector<std::string>& argv) {
    static const RE2 bare(R"(\w[\w.+-]*)");
    return !argv.empty() && argv.size() < specListLimit && RE2::FullMatch(argv.front(), bare) &&
           argv.front() != "cd" && findProgram(machine, argv.front());
}

std::string yamlScalar(const std::string& text) {
    static const RE2 plain(R"(-{0,2}[\w./][\w./=+-]*)");
    return RE2::FullMatch(text, plain) && text != "null" && text != "Null" && text != "NULL" ? text
                                                                                             : dumpJson(text);
}

std::string yamlItems(std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), yamlScalar);
    return joinText(words, ", ");
}

bool isNameTaken(const Catalog& catalog, const std::string& name) {
    return std::ranges::any_of(catalog.providers(), [&name](const ProviderPtr& provider) {
        return provider->name == name || findNamed(provider->tools, name) != nullptr;
    });
}

} // namespace

std::string suggestToolName(const Catalog& catalog, std::string_view workspace, std::string_view line) {
    static const RE2 word("([A-Za-z0-9]+)", RE2::Latin1);
    constexpr std::size_t mostWords = 3;
    constexpr std::size_t longest = 40;
    const std::string source = fmt::format("{} {}", baseName(workspace), line);
    std::vector<std::string> words;
    re2::StringPiece rest(source);
    for (std::string found; words.size() < mostWords && RE2::FindAndConsume(&rest, word, &found);)
        if (found != "sh" && found != "bash" && found != "run" && found != "toolchain")
            words.push_back(found);
    const std::string stem = words.empty() ? "command" : joinText(words, "_").substr(0, longest);
    std::string name = stem;
    for (int number = 2; isNameTaken(catalog, name); ++number)
        name = fmt::format("{}_{}", stem, number);
    return name;
}

std::string specificationOfCommand(const Machine& machine, const Catalog& catalog,
                                   const CommandAsTool& command) {
    const std::string line =
        command.directory.empty()
            ? command.line
            : fmt::format("cd {} || exit; {}", shellQuote("./" + command.directory), command.line);
    std::optional<CommandWords> plain = plainCommandsOf(line);
    const auto holdsASecret = [&machine](const auto& text) { return withoutSecrets(machine, text) != text; };
    if (holdsASecret(line) || holdsASecret(command.description) ||
        (plain && std::ranges::any_of(*plain, holdsASecret)))
        throw Error("the command holds what looks like a secret, which a specification must not keep");
    if (plain && !std::ranges::all_of(*plain, [&machine](const std::vector<std::string>& argv) {
            return startsWithAProgram(machine, argv);
        }))
        plain.reset();
    const CommandWords commands = plain.value_or(CommandWords{{"sh", "-c", line}});
    const bool takesMore = plain && commands.size() == 1;

    std::vector<std::string> programs;
    std::string argvs;
    for (const std::vector<std::string>& argv : commands) {
        if (std::ranges::count(programs, argv.front()) == 0)
            programs.push_back(argv.front());
        argvs += fmt::format("          - argv: [{}{}]\n", yamlItems(argv),
                             takesMore ? ", { rest: { arg: args } }" : "");
    }
    constexpr std::size_t longestQuoted = 200;
    const std::string quoted = printable(command.line);
    const std::string description = !command.description.empty()    ? command.description
                                    : quoted.size() > longestQuoted ? "Run a saved command."
                                                                    : "Run " + quoted;
    std::string text = fmt::format(
        "version: 1\ntoolchains:\n  - name: {0}\n    description: Saved from a command that passed.\n"
        "    sandbox:\n      programs: [{1}]\n    tools:\n      - name: {0}\n        description: {2}\n"
        "        workspace-writes: {3}\n{4}        commands:\n{5}",
        yamlScalar(command.name), yamlItems(programs), yamlScalar(description), command.workspaceWrites,
        takesMore
            ? "        parameters:\n          args: { kind: string-list, description: More arguments }\n"
            : "",
        argvs);
    if (const std::vector<Problem> problems = catalog.check(text, {}).problems; !problems.empty())
        throw Error(problems.front().message);
    return text;
}

std::string savedToolFile(const Machine& machine, const std::string& name) {
    return joinPath(machine.ownHome(XdgHome::Config), "toolchains/" + name + ".yaml");
}

} // namespace grantscope
