#include "engine/review/advice/advice.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"
#include "engine/policy/variables/variables.h"
#include "engine/review/advice/advice_lists.h"
#include "engine/review/advice/complaints.h"
#include "engine/review/advice/flag_trial.h"
#include "engine/review/advice/row_advice.h"
#include "engine/review/proposals.h"
#include "engine/sandbox/plan/outside_sockets.h"

#include <algorithm>
#include <csignal>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::string_view commitUnsigned =
    "commit with --no-gpg-sign, and sign outside the run with `git commit --amend --no-edit -S`";

std::string_view verbOf(const TallyRow& row) {
    switch (row.operation) {
    case Operation::Connect:
        return "connect to";
    case Operation::List:
    case Operation::Execute:
    case Operation::Create:
    case Operation::Remove:
    case Operation::Rename:
        return nameOf(row.operation);
    default:
        return nameOf(row.access);
    }
}

// Somebody ended it, so no refusal is to blame.
bool wasInterrupted(const RunResult& result) {
    const int signal = result.exitStatus() - 128;
    return result.interruptedByKey || signal == SIGINT || signal == SIGPIPE || signal == SIGHUP ||
           signal == SIGTERM;
}

bool matches(std::string_view text, const std::string& expression) {
    return !expression.empty() && RE2::PartialMatch({text.data(), text.size()}, RE2(expression, RE2::Latin1));
}

class Advisor {
public:
    Advisor(const PreparedRun& run, const RunResult& result, std::string_view output)
        : run_(run), policy_(*run.policy), machine_(policy_.machine()), result_(result), output_(output),
          shell_(policy_) {
        for (const std::vector<std::string>& argv : run.request.commands)
            command_.append(joinText(argv, " ")).append("\n");
    }

    Advice advise(std::vector<Suspect> suspects) {
        advice_.suspects = std::move(suspects);
        advice_.lines = result_.remarks;
        // A run that passes in silence must not pay for reading the lists.
        if (result_.commandFailed() || !output_.empty())
            addKnownFailures();
        if (!result_.commandFailed())
            return std::move(advice_);
        // Some hints are given after any failure of such a run. The others tell what happened in this one.
        std::vector<std::string> standing;
        std::vector<std::string> happened;
        for (const std::string& hint : result_.hints) {
            const bool stands = std::ranges::count(run_.plan.failureHints, hint) > 0 ||
                                std::ranges::count(run_.request.failureHints, hint) > 0;
            (stands ? standing : happened).push_back(hint);
        }
        if (wasInterrupted(result_)) {
            std::ranges::move(happened, std::back_inserter(advice_.lines));
            return std::move(advice_);
        }
        addAgent();
        const bool isKnown = !advice_.lines.empty();
        const bool isNamed = addRefusals(Likelihood::Likely, !isKnown);
        std::ranges::move(happened, std::back_inserter(advice_.lines));
        if (!isKnown)
            addVariables();
        if (!isKnown && !isNamed && !addInstallAtTop() && !addRefusals(Likelihood::Possible, true))
            addUnseenSocket();
        advice_.hasCause = !advice_.lines.empty();
        addRetry();
        // What goes for any run under this policy would only distract from a cause that is named.
        std::ranges::copy_if(standing, std::back_inserter(advice_.lines), [&](const std::string& hint) {
            if (hint.find("`workspace-writes") != std::string::npos)
                return !advice_.hasCause || triedToWriteWorkspace();
            return !(isKnown || isNamed) || std::ranges::count(run_.plan.failureHints, hint) == 0;
        });
        return std::move(advice_);
    }

private:
    bool mentions(std::string_view phrase) const { return output_.find(phrase) != std::string_view::npos; }

    bool triedToWriteWorkspace() const {
        return mentions("Read-only file system") ||
               std::ranges::any_of(advice_.suspects, [this](const Suspect& each) {
                   return each.row->access != Access::Read &&
                          isWithin(each.row->path, policy_.inputs().workspace);
               });
    }

    void addFlag(const std::string& flag, const std::string& value, const std::string& shown) {
        const std::string words = flag + ' ' + shown;
        if (std::ranges::count(flags_, words) > 0)
            return;
        flags_.push_back(words);
        advice_.retry.arguments.insert(advice_.retry.arguments.end(), {flag, value});
    }

    void addPathFlag(const std::string& flag, const std::string& path) {
        addFlag(flag, path, pathAsArgument(machine_, path));
    }

    void addRetry() {
        std::string directories;
        for (const std::string& directory : advice_.retry.directories)
            directories.append(" ").append(pathAsArgument(machine_, directory));
        if (!directories.empty())
            advice_.lines.push_back("first: mkdir -p" + directories);
        if (!flags_.empty())
            advice_.lines.push_back("run again with: " + joinText(flags_, " "));
    }

    void addKnownFailures() {
        for (const KnownFailure& known : adviceLists().failures) {
            if ((!result_.commandFailed() && !known.evenOnSuccess) ||
                (known.onlyLandlock && policy_.inputs().abilities().makesUpPaths))
                continue;
            if (!matches(output_, known.output) && !matches(command_, known.command))
                continue;
            if (known.words.find("{git}") == std::string::npos)
                advice_.lines.push_back(known.words);
            else if (const auto repository = findRepository(machine_, policy_.inputs().workspace))
                advice_.lines.push_back(
                    replaceEvery(known.words, "{git}", machine_.abbreviate(repository->commonDirectory)));
        }
    }

    // Private keys never enter a run, but an agent outside can use them on its behalf.
    void addAgent() {
        if (mentions("gpg failed to sign"))
            return advice_.lines.push_back(fmt::format(
                "Git could not sign, because GnuPG's keys stay outside every run; {}", commitUnsigned));
        const bool signs = (mentions("failed to write commit object") || mentions("unable to sign")) &&
                           (mentions(" key") || mentions("agent"));
        const bool logsIn = mentions("Permission denied (publickey") ||
                            mentions("Host key verification failed") ||
                            mentions("connection to your authentication agent");
        const bool willLogIn = std::ranges::any_of(advice_.suspects, [](const Suspect& each) {
            return each.row->isEndpoint && each.row->programs.load()->front() == "ssh";
        });
        if (!signs && !logsIn && !willLogIn)
            return;
        const std::string agent = realPath(machine_.pathVariable("SSH_AUTH_SOCK").value_or("/"));
        const bool isGranted = isSocketFile(agent) && !isUngrantedSocket(policy_, agent);
        const std::string cause = fmt::format("{}, because private keys stay outside every run",
                                              signs ? "Git could not sign" : "SSH cannot log in");
        if (isUngrantedSocket(policy_, agent) && grantAdmits(policy_, {agent, true, agent, Access::Write})) {
            advice_.lines.push_back(cause +
                                    "; a grant of your SSH agent lets the run use the keys that it holds");
            addPathFlag("--grant-write", agent);
        } else if (isGranted && signs) {
            advice_.lines.push_back(
                fmt::format("{}; add the key to your agent with ssh-add, or {}", cause, commitUnsigned));
        } else if (!isGranted && (signs || logsIn)) {
            advice_.lines.push_back(fmt::format("{}; load the key into an ssh-agent whose socket lies "
                                                "outside ~/.ssh, and grant that socket{}",
                                                cause, signs ? fmt::format(", or {}", commitUnsigned) : ""));
        }
    }

    std::string causeOf(const TallyRow& row, Likelihood likelihood) const {
        return fmt::format(
            "{} cause: {} could not {} {} ({})", likelihood == Likelihood::Likely ? "likely" : "possible",
            row.programs.load()->front(), verbOf(row), machine_.abbreviate(row.path), whyRefused(row));
    }

    void addWorkspace(const std::string& cause, const std::string& top) {
        advice_.lines.push_back(fmt::format("{}; the project's top, {}, lies above the workspace", cause,
                                            machine_.abbreviate(top)));
        addPathFlag("--workspace", top);
    }

    // A secret is offered only where the command has named it, and home never.
    static bool isOffered(const Proposal& proposal, Likelihood likelihood) {
        return proposal.isPossible() && proposal.caution != Caution::Home &&
               (proposal.caution != Caution::Secret || likelihood == Likelihood::Likely);
    }

    void adopt(const Proposal& proposal) {
        if (proposal.creates)
            advice_.retry.directories.push_back(proposal.subject);
        if (proposal.kind == Proposal::Kind::Host)
            addFlag("--allow-host", proposal.subject, shellQuote(proposal.subject));
        else if (proposal.kind != Proposal::Kind::Directory)
            addPathFlag(proposal.kind == Proposal::Kind::Read ? "--grant" : "--grant-write",
                        proposal.subject);
    }

    std::vector<const TallyRow*> rowsThatAre(Likelihood likelihood) const {
        constexpr std::size_t mostWeighed = 8;
        std::vector<const TallyRow*> rows;
        for (const Suspect& suspect : advice_.suspects)
            if (suspect.likelihood == likelihood && rows.size() < mostWeighed)
                rows.push_back(suspect.row);
        return rows;
    }

    // Where even ~/.config is missing, the refusal names only that. The output or the command may name the
    // rest.
    std::string directoryWantedUnder(const std::string& refused) const {
        for (const std::string& spelling : {refused, machine_.abbreviate(refused)}) {
            const RE2 longer(RE2::QuoteMeta(spelling) + R"(((?:/[\w-]+)+)(?:[/\s'":;]|$))", RE2::Latin1);
            for (const std::string_view text : {output_, std::string_view(command_)})
                if (std::string rest; RE2::PartialMatch({text.data(), text.size()}, longer, &rest))
                    return refused + rest;
        }
        return refused;
    }

    Attempted attemptOf(const TallyRow& row) const {
        const bool makesDirectory = row.operation == Operation::Create && row.access == Access::Entry;
        return {row.programs.load()->front(),
                makesDirectory && holdsAnXdgHome(machine_, row.path) ? directoryWantedUnder(row.path)
                                                                     : row.path,
                row.access, makesDirectory,
                row.isEndpoint ? std::optional(Endpoint::parse(row.path)) : std::nullopt};
    }

    // False if no refusal is that likely.
    bool addRefusals(Likelihood likelihood, bool namesDeadEnds) {
        const std::vector<const TallyRow*> rows = rowsThatAre(likelihood);
        std::vector<Attempted> attempts;
        std::map<std::string, const TallyRow*> attemptedIn;
        std::optional<std::string> top;
        for (const TallyRow* row : rows) {
            if (!row->isEndpoint && !top &&
                (top = widerWorkspaceFor(policy_, row->path, row->access, shell_)))
                addWorkspace(causeOf(*row, likelihood), *top);
            const bool isReadOnlyRun = policy_.inputs().readOnlyWorkspace &&
                                       row->reason == Reason::ReadOnly &&
                                       isWithin(row->path, policy_.inputs().workspace);
            if (row->reason != Reason::Offline && !isReadOnlyRun && !(top && isWithin(row->path, *top)))
                attemptedIn.emplace(attempts.emplace_back(attemptOf(*row)).path, row);
        }
        std::set<std::string> mended;
        for (const Proposal& proposal : propose(policy_, attempts, {}, Search::Brief)) {
            if (!isOffered(proposal, likelihood))
                continue;
            const TallyRow& row = *attemptedIn.at(proposal.attempted);
            const bool warns = proposal.caution != Caution::None &&
                               proposal.caution != Caution::WriteOutsideCache && !isDenial(row.reason);
            advice_.lines.push_back(causeOf(row, likelihood) +
                                    (warns ? fmt::format("; mind that {}", wordsFor(proposal.caution)) : ""));
            adopt(proposal);
            for (const TallyRow* each : rows)
                if (each == &row || (isWithin(each->path, proposal.subject) && !isDenial(each->reason)))
                    mended.insert(each->path);
        }
        const auto left = std::ranges::find_if(rows, [&](const TallyRow* row) {
            return !mended.contains(row->path) && !(top && isWithin(row->path, *top));
        });
        if (namesDeadEnds && left != rows.end() &&
            (likelihood == Likelihood::Likely || (mended.empty() && !top)))
            addLeftOver(**left, likelihood, left == rows.begin());
        return !rows.empty();
    }

    void addLeftOver(const TallyRow& row, Likelihood likelihood, bool leads) {
        const std::string narrowest = adviceForRows(policy_, {&row}).front();
        const DeadEnd end = narrowest.starts_with("--")
                                ? DeadEnd{"if it needs that, " + narrowest + " admits it", ""}
                                : deadEndOf(policy_, row, shell_);
        advice_.lines.insert(leads ? advice_.lines.begin() : advice_.lines.end(),
                             fmt::format("{}; {}{}{}", causeOf(row, likelihood), end.why,
                                         end.instead.empty() ? "" : ": ", end.instead));
    }

    bool addInstallAtTop() {
        const std::optional<std::string> top = projectTopAbove(policy_);
        if (!top || !matches(command_, adviceLists().installers) ||
            !widerWorkspaceFor(policy_, joinPath(*top, "node_modules"), Access::Write, shell_))
            return false;
        addWorkspace("possible cause: an install in one package of several writes outside it", *top);
        return true;
    }

    void addVariables() {
        const std::string line = adviceOnVariables(output_, policy_, run_.plan.environment);
        if (line.empty())
            return;
        const std::string name = withheldVariablesIn(output_, policy_, run_.plan.environment).front();
        const std::string place = realPath(machine_.pathVariable(name).value_or("/"));
        if (std::ranges::count(advice_.retry.arguments, place) > 0)
            return; // SSH_AUTH_SOCK comes with the grant of its socket
        advice_.lines.push_back(line);
        // The variable is of use only with what it names.
        std::vector<Attempted> attempts;
        if (place != "/" && fileKind(place) != FileKind::Absent)
            attempts.push_back({.path = place});
        const std::vector<Proposal> proposals = propose(policy_, attempts, {name}, Search::Brief);
        if (proposals.back().caution != Caution::None)
            return;
        addFlag("--env", name, name);
        if (proposals.size() > 1 && isOffered(proposals.front(), Likelihood::Possible))
            adopt(proposals.front());
    }

    // Neither the skeleton nor most messages tell which socket was refused.
    void addUnseenSocket() {
        static const RE2 refused(R"((?i)connect|permission denied|socket)", RE2::Latin1);
        std::vector<std::string> sockets;
        for (const std::vector<std::string>& argv : run_.request.commands)
            for (const std::string& word : argv) {
                std::vector<std::string> names = pathsNamedIn(word);
                names.push_back(word);
                for (const std::string& name : names)
                    if (std::string path = realPath(joinPath(run_.plan.directory, name));
                        isUngrantedSocket(policy_, path))
                        sockets.push_back(std::move(path));
            }
        if (sockets.empty() && RE2::PartialMatch({output_.data(), output_.size()}, refused))
            sockets = ungrantedSockets(policy_);
        std::erase_if(sockets, [this](const std::string& socket) { return shell_.areOpenedBy(socket); });
        if (sockets.empty() || !grantAdmits(policy_, {sockets.front(), true, sockets.front(), Access::Write}))
            return;
        advice_.lines.push_back(
            "possible cause: a run connects to a server outside it only with a grant that "
            "names its socket, such as " +
            machine_.abbreviate(sockets.front()));
        addPathFlag("--grant-write", sockets.front());
    }

    const PreparedRun& run_;
    const Policy& policy_;
    const Machine& machine_;
    const RunResult& result_;
    std::string_view output_;
    std::string command_;
    ShellPlaces shell_;
    std::vector<std::string> flags_; ///< as a shell takes them
    Advice advice_;
};

} // namespace

Advice adviseOnRun(const PreparedRun& run, const RunResult& result, const AccessTally& tally,
                   std::string_view output) {
    std::vector<const TallyRow*> rows;
    // Of a flood only the last refusals are weighed, which bounds the memory that ranking them takes.
    constexpr std::size_t mostWeighed = 40'000;
    for (auto row = tally.rows().rbegin(); row != tally.rows().rend() && rows.size() < mostWeighed; ++row)
        if (row->prominence == Prominence::Refused)
            rows.push_back(&*row);
    std::ranges::reverse(rows);
    // That the command could not be started names a refusal as its own words would.
    const std::string said = rows.empty() ? "" : std::string(output).append("\n").append(result.message);
    Advice advice = Advisor(run, result, output).advise(likeliestFirst(run.policy->machine(), rows, said));
    for (std::string& line : advice.lines) // a file's name must not pass for a line of ours
        line = printable(line);
    return advice;
}

} // namespace grantscope
