#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/sandbox_flags.h"
#include "engine/cli/sarif_flag.h"
#include "engine/review/ceiling/ceiling.h"
#include "engine/review/ceiling/ceiling_check.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace grantscope::cli {
namespace {

struct CheckArguments {
    std::vector<std::string> ceilings;
    SandboxFlags sandbox;
    SarifFlag sarif;
    bool all = false;
};

void printWitnesses(const Machine& machine, const std::vector<Witness>& witnesses, bool all) {
    constexpr std::size_t mostShown = 12;
    const std::size_t shown = all ? witnesses.size() : std::min(witnesses.size(), mostShown);
    for (std::size_t number = 0; number < shown; ++number) {
        const Witness& witness = witnesses[number];
        printLine("A run can " + witnessWords(machine, witness));
        printTable({{"  rule", citedWords(machine, witness.rule)},
                    {"  ceiling", citedWords(machine, witness.boundRule)}});
        if (!witness.caveat.empty())
            printLine("  " + witness.caveat);
    }
    if (shown < witnesses.size())
        printLine(fmt::format("{} more; --all lists them.", witnesses.size() - shown));
}

int checkCommand(const Invocation& call, const CheckArguments& arguments) {
    const InspectedPtr subject = arguments.sandbox.inspected(call);
    const CeilingCheck check = checkWithin(*subject, arguments.ceilings);
    arguments.sarif.save(call, !subject->otherSettings(), sarifRunOf(*subject, check));
    for (const Doubt& doubt : check.doubts)
        printNotice(doubtWords(call.machine, doubt));
    if (call.json) {
        printJson(toJson(check));
    } else {
        printWitnesses(call.machine, check.witnesses, arguments.all);
        for (const std::string& note : check.notes)
            printLine(note);
        printLine(summaryOf(*subject, check));
    }
    return check.result() == CheckResult::Holds     ? exitYes
           : check.result() == CheckResult::Exceeds ? exitFinding
                                                    : exitUnexamined;
}

std::string helpOnReadyCeilings() {
    std::vector<TableRow> rows;
    for (const ReadyCeiling& ceiling : readyCeilings())
        rows.push_back({"  " + ceiling.name, ceiling.description});
    std::string help = "Ready ceilings:\n";
    for (const std::string& line : alignColumns(std::move(rows)))
        help += line + '\n';
    return help + "\nExit status: 0 if it holds, 1 if it exceeds, 2 if that is unknown.";
}

} // namespace

void addCheckCommand(CommandLine& line) {
    const auto arguments = std::make_shared<CheckArguments>();
    CLI::App& check =
        line.add(line.group("policy", "Review the policy as a whole"), "check",
                 "Say whether the policy stays within a ceiling",
                 [arguments](const Invocation& call) { return checkCommand(call, *arguments); });
    check
        .add_option_function<std::string>(
            "--within", [arguments](const std::string& ceiling) { arguments->ceilings.push_back(ceiling); },
            "A restrict file or a ready ceiling; repeats")
        ->type_name("FILE|NAME")
        ->trigger_on_parse()
        ->required();
    check.add_flag("--all", arguments->all, "List every witness, and not just the first ones");
    arguments->sandbox.addTo(check);
    arguments->sarif.addTo(check);
    check.footer(helpOnReadyCeilings);
}

} // namespace grantscope::cli
