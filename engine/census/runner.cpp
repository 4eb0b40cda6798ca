#include "engine/census/runner.h"

#include "engine/base/text.h"
#include "engine/census/specified_tools.h"
#include "engine/census/stored.h"
#include "engine/census/summary.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <atomic>
#include <fmt/chrono.h>
#include <mutex>
#include <re2/re2.h>
#include <sys/utsname.h>
#include <thread>

namespace grantscope {
namespace {

CensusReport reportOfThisMachine() {
    CensusReport report;
    report.date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
    if (utsname kernel{}; ::uname(&kernel) == 0)
        report.kernel = fmt::format("{} {} {}", kernel.sysname, kernel.release, kernel.machine);
    RE2::PartialMatch(readRegularFile("/etc/os-release", mebibyte).value_or(""),
                      R"re((?m)^PRETTY_NAME="?([^"\n]*))re", &report.distribution);
    return report;
}

std::vector<const CensusTool*> chosenCensusTools(const CensusCatalog& catalog,
                                                 const std::vector<std::string>& only) {
    std::vector<std::string> names;
    std::vector<const CensusTool*> chosen;
    for (const CensusTool& tool : catalog.tools) {
        names.push_back(tool.name);
        if (tool.name != censusControl && (only.empty() || std::ranges::count(only, tool.name) > 0))
            chosen.push_back(&tool);
    }
    for (const std::string& name : only) {
        if (std::ranges::count(names, name) > 0)
            continue;
        const std::string hint = didYouMean(name, names);
        throw Error(fmt::format("unknown tool \"{}\"{}", name,
                                hint.empty() ? "; the tools are " + joinText(names, ", ") : hint));
    }
    return chosen;
}

class CensusRun {
public:
    CensusRun(const TrialSetting& setting, const CensusRequest& request, const CensusObserver& observer,
              OperatorFile output)
        : setting_(setting), request_(request), observer_(observer), output_(std::move(output)) {
        std::ranges::copy_if(censusModes, std::back_inserter(modes_), [&request](CensusMode mode) {
            return std::ranges::count(request.modes, mode) > 0;
        });
    }

    CensusReport run(const CensusCatalog& catalog, std::vector<const CensusTool*> tools) {
        report_.partial = tools.size() + 1 < catalog.tools.size();
        std::erase_if(tools, [this](const CensusTool* tool) {
            const bool installed = !tool->argv.empty() &&
                                   (!tool->workspace.empty() || setting_.system.hasProgram(tool->program));
            if (!installed)
                report_.unavailableTools.push_back(tool->name);
            return !installed;
        });
        report_.pendingRecords = (tools.size() + 1) * modes_.size();
        publish(nullptr);

        measure(catalog.tools.front());
        if (const std::optional<std::string> problem = controlProblem(report_))
            throw Error("the census is void: " + *problem + "\n`grantscope doctor` names the remedy");
        measureInParallel(tools);
        return std::move(report_);
    }

private:
    void measureInParallel(const std::vector<const CensusTool*>& tools) {
        std::atomic<std::size_t> next = 0;
        std::exception_ptr failure;
        const auto work = [&] {
            try {
                for (std::size_t index = next++; index < tools.size() && !setting_.control.cancelled();
                     index = next++)
                    measure(*tools[index]);
            } catch (const std::exception&) {
                const std::scoped_lock lock(mutex_);
                failure = std::current_exception();
                setting_.control.cancel();
            }
        };
        const unsigned jobs =
            request_.jobs > 0 ? request_.jobs : std::max(1U, std::thread::hardware_concurrency());
        std::vector<std::jthread> workers;
        while (workers.size() < std::min<std::size_t>(jobs, tools.size()))
            workers.emplace_back(work);
        workers.clear();
        if (failure)
            std::rethrow_exception(failure);
    }

    void measure(const CensusTool& tool) {
        const std::optional<VisibleSystem> system =
            tool.workspace.empty() ? setting_.system : setting_.system.forProjectOf(tool);
        if (!system)
            return markUnavailable(tool);
        const TrialSetting setting{*system, setting_.fixture, setting_.control, setting_.timeLimit,
                                   setting_.artifactHome};
        const std::optional<std::string> version = probeVersion(setting, tool);
        if (!version && tool.optionalPart)
            return markUnavailable(tool);
        for (const CensusMode mode : modes_) {
            std::optional<CensusRecord> record = runTrial(setting, tool, mode);
            if (!record)
                return;
            record->version = version.value_or("");
            const std::scoped_lock lock(mutex_);
            const auto place = std::ranges::upper_bound(report_.records, *record, comesBeforeInReport);
            --report_.pendingRecords;
            publish(&*report_.records.insert(place, std::move(*record)));
        }
    }

    void markUnavailable(const CensusTool& tool) {
        // A version command that a cancellation stopped says nothing.
        if (setting_.control.cancelled())
            return;
        const std::scoped_lock lock(mutex_);
        report_.unavailableTools.push_back(tool.name);
        report_.pendingRecords -= modes_.size();
        publish(nullptr);
    }

    // Saving each step is what leaves a valid report behind a census that is killed.
    void publish(const CensusRecord* finished) {
        std::ranges::sort(report_.unavailableTools);
        output_.save(formatCensusReport(report_));
        if (observer_.onProgress)
            observer_.onProgress(report_, finished);
    }

    const TrialSetting& setting_;
    const CensusRequest& request_;
    const CensusObserver& observer_;
    OperatorFile output_;
    std::vector<CensusMode> modes_;
    std::mutex mutex_;
    CensusReport report_ = reportOfThisMachine();
};

} // namespace

CensusReport runCensus(const PolicyPtr& policy, const CensusRequest& request, const CensusObserver& observer,
                       const CensusControl& control) {
    const Machine& machine = policy->machine();
    if (policy->inputs().platform != Platform::Linux)
        throw Error("a census runs only for Linux");
    if (!policy->inputs().abilities().makesUpPaths)
        throw Error("a census runs tools in a made-up home, which needs --wall namespaces");
    if (request.modes.empty())
        throw Error("a census needs a mode: readable, refused or policy");
    if (request.sbtHome && targetKind(*request.sbtHome) != FileKind::Directory)
        throw Error("the sbt home " + *request.sbtHome + " is not a directory");
    const CensusCatalog catalog = catalogForCensus(*policy, request, observer.onNotice);
    const std::vector<const CensusTool*> tools = chosenCensusTools(catalog, request.only);
    const VisibleSystem system(policy, request.toolRoots, catalog);
    const TrialSetting setting{system, catalog.fixture, control, request.timeLimit, request.sbtHome};

    const OperatorFile output(*policy,
                              request.output.value_or(storedCensusFile(machine, StoredCensus::Unfinished)));
    CensusReport report = CensusRun(setting, request, observer, output).run(catalog, tools);
    try {
        // A census of no tool replaces the latest only if it has no file of its own.
        const auto ofATool = [](const CensusRecord& record) { return record.tool != censusControl; };
        if (report.pendingRecords == 0 && (!request.output || std::ranges::any_of(report.records, ofATool)))
            keepAsLatestCensus(machine, report);
    } catch (const Error& error) {
        if (observer.onNotice)
            observer.onNotice(fmt::format("the census was not kept in the cache home: {}", error.what()));
    }
    return report;
}

} // namespace grantscope
