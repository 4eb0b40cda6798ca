#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/census/stored.h"
#include "gui/policy/policy_table.h"
#include "gui/run/run_page.h"
#include "gui/widgets/filtered_view.h"
#include "gui/window/main_window.h"
#include "tests/bench/bench.h"
#include "tests/support/confined.h"

#include <QAction>
#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QTimer>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>

namespace grantscope::bench {
namespace {

// Knows how many rows a table had when it was last painted.
class PaintWatcher : public QObject {
public:
    PaintWatcher(const QWidget& window, const char* table)
        : view_(window.findChild<FilteredView*>(table)->view()) {
        view_->viewport()->installEventFilter(this);
    }

    void waitForRows(int count) const {
        while (paintedRows_ < count)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Paint)
            paintedRows_ = view_->model()->rowCount();
        return false;
    }

private:
    QAbstractItemView* view_;
    int paintedRows_ = 0;
};

void shareDisplay(test::SyntheticHome& home) {
    const Machine machine = Machine::current();
    for (const char* name :
         {"DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "QT_QPA_PLATFORM"})
        if (const std::optional<std::string> value = machine.variable(name))
            home.environment[name] = *value;
}

// In milliseconds.
double longestStallUntil(const std::function<bool()>& done) {
    qint64 longest = 0;
    QTimer pulse;
    pulse.start(1);
    for (QElapsedTimer turn; turn.start(), !done(); longest = std::max(longest, turn.nsecsElapsed()))
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    return static_cast<double>(longest) / 1e6;
}

RunPage& showRunPage(MainWindow& window) {
    window.show();
    return *static_cast<RunPage*>(window.showPage(PageId::Run));
}

} // namespace

void refusalToRow() {
    const test::SyntheticHome home;
    const std::string cue = home.path("cue");
    ::mkfifo(cue.c_str(), S_IRWXU);
    const Descriptor cues(::open(cue.c_str(), O_RDWR | O_CLOEXEC));
    MainWindow window(home.machine(), {});
    showRunPage(window).runCommandLine("while read name; do true > ~/$name; done < cue");
    const PaintWatcher watcher(window, "events");
    std::vector<double> delays;
    for (int row = 1; row <= 51; ++row) {
        QElapsedTimer timer;
        timer.start();
        writeAll(cues.get(), std::to_string(row) + '\n');
        watcher.waitForRows(row);
        if (row > 1) // the first also waits for the run to start
            delays.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
    }
    report("From a refusal to its painted row, worst of 50", std::ranges::max(delays), " ms", Bound::AtMost,
           100, fmt::format("median {:.1f} ms", median(delays)));
}

void millionRefusals() {
    const test::SyntheticHome home;
    MainWindow window(home.machine(), {.entries = {{RootList::Read, test::probeProgram()}}});
    RunPage& page = showRunPage(window);
    page.runCommandLine(QString::fromStdString(test::probeProgram() + " m" + home.makeDirectory("~/closed")));
    const PaintWatcher watcher(window, "events");
    watcher.waitForRows(1);

    QElapsedTimer total;
    total.start();
    const double whileRunning = longestStallUntil([&page] { return !page.controller().running(); });
    const double seconds = static_cast<double>(total.elapsed()) / 1000;
    const FilteredView* table = window.findChild<FilteredView*>("events");
    const auto* model = static_cast<const EventsModel*>(table->view()->model());
    const int rows = model->rowCount();
    QTimer::singleShot(0, table, [table] { table->filterEdit()->setText("closed/999"); });
    const double whileFiltering =
        longestStallUntil([&] { return model->rowCount() < rows && !model->filtering(); });

    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    report("A million refusals: lost from the count",
           1e6 - static_cast<double>(model->tally()->total(Prominence::Refused)), "", Bound::AtMost, 0,
           fmt::format("{} rows, in {:.0f} s", rows, seconds));
    report("  longest stall, filtering them included", std::max(whileRunning, whileFiltering), " ms",
           Bound::AtMost, 50, "");
    report("  peak memory", static_cast<double>(usage.ru_maxrss) / 1024, " MiB", Bound::AtMost, 300, "");
}

void largePolicyTable() {
    constexpr int tools = 50;
    constexpr int pathsOfEach = 2000;
    const test::SyntheticHome home;
    CensusReport census{.date = "2026-10-01T10:00:00Z"};
    for (int tool = 0; tool < tools; ++tool) {
        CensusRecord& record =
            census.records.emplace_back(CensusRecord{.tool = fmt::format("tool{:02}", tool)});
        for (int path = 0; path < pathsOfEach; ++path)
            record.paths.push_back(
                {fmt::format("$HOME/.config/{}/{}/item{}", path % 2 == 0 ? "git" : "acme", tool, path),
                 {std::string(censusSuccess)}});
        sortCensusPaths(record.paths);
    }
    home.write(storedCensusFile(home.machine(), StoredCensus::Latest), formatCensusReport(census));
    MainWindow window(home.machine(), {});
    window.showPage(PageId::Policy);
    window.show();
    PaintWatcher(window, "policyTable").waitForRows(1);

    auto* table = window.findChild<PolicyTable*>();
    double stall = 0;
    int mostRows = 0;
    const auto time = [&](const std::function<void()>& act) {
        bool acted = false;
        QTimer::singleShot(0, table, [&] {
            act();
            acted = true;
        });
        stall = std::max(stall, longestStallUntil([&] { return acted && !table->model().busy(); }));
        QElapsedTimer settling; // the view lays out and paints a little later
        settling.start();
        stall = std::max(stall, longestStallUntil([&] { return settling.elapsed() > 200; }));
        mostRows = std::max(mostRows, table->model().rowCount());
    };
    for (const char* filter : {"item", "refused item1", ""}) {
        time([&] { table->filterEdit()->setText(filter); });
        for (const char* grouping : {"byFolder", "byPreset", "byTool"})
            time([&] { table->findChild<QAction*>(grouping)->trigger(); });
    }
    if (mostRows < tools * pathsOfEach)
        throw Error("the table never showed all its rows");
    report("Regrouping and filtering 100,000 rows on the Policy page: longest stall", stall, " ms",
           Bound::AtMost, 50, fmt::format("up to {} rows showing", mostRows));
}

void outputFlood() {
    const test::SyntheticHome home;
    const std::string line = "\033[1msrc/module/file.cpp:120:17: \033[35mwarning: \033[0munused variable "
                             "‘count’ [-Wunused-variable]";
    home.write("flood", fmt::format("yes '{}' | head -n {}; echo the end", line,
                                    200 * mebibyte / (line.size() + 1) + 1));
    MainWindow window(home.machine(), {});
    RunPage& page = showRunPage(window);
    QCoreApplication::processEvents();
    page.runCommandLine("sh flood");

    QElapsedTimer total;
    total.start();
    const double stall = longestStallUntil([&page] { return !page.controller().running(); });
    const double seconds = static_cast<double>(total.elapsed()) / 1000;
    if (!page.controller().screen()->text().endsWith("the end"))
        throw Error("the output did not arrive whole");
    rusage usage{};
    ::getrusage(RUSAGE_SELF, &usage);
    report("200 MiB of output on the Run page: longest stall", stall, " ms", Bound::AtMost, 50,
           fmt::format("in {:.0f} s", seconds));
    report("  peak memory", static_cast<double>(usage.ru_maxrss) / 1024, " MiB", Bound::AtMost, 300, "");
}

void exitAtFirstPaintedTable() {
    MainWindow window(Machine::current(), {});
    window.showPage(PageId::Policy);
    const PaintWatcher watcher(window, "policyTable");
    window.show();
    watcher.waitForRows(1);
    std::_Exit(0);
}

void exitAtPaintedOverview() {
    class ExitOnPaint : public QObject {
        bool eventFilter(QObject* /*watched*/, QEvent* event) override {
            if (event->type() == QEvent::Paint) // once the rest of the window has been painted too
                QTimer::singleShot(0, [] { std::_Exit(0); });
            return false;
        }
    } watcher;
    MainWindow window(Machine::current(), {});
    window.findChild<QWidget*>("findingsSummary")->installEventFilter(&watcher);
    window.show();
    std::_Exit(QApplication::exec());
}

void largeHome() {
    test::SyntheticHome home;
    shareDisplay(home);
    for (int folder = 0; folder < 2000; ++folder) {
        const std::array places{"~/.config", "~/.cargo/registry", "~/Documents", "~/project", "~/.cache/pip"};
        const std::string directory =
            home.makeDirectory(fmt::format("{}/{}", places.at(folder % places.size()), folder));
        for (int file = 0; file < 100; ++file)
            ::mknod(fmt::format("{}/file-{}.txt", directory, file).c_str(), S_IFREG | S_IRUSR, 0);
    }
    test::SyntheticHome empty;
    shareDisplay(empty);
    const std::string self = realPath("/proc/self/exe");
    const std::vector<double> times =
        race(21, {program(home, {self, "--until-overview"}), program(empty, {self, "--until-painted"}),
                  program(home, {findProgram(Machine::current(), "find").value(), home.home()})});
    reportRatio("Start to the painted Overview on 200,000 files, over the tool table on none", times[0],
                times[1], Bound::AtMost, 1);

    MainWindow window(home.machine(), {});
    window.show();
    QElapsedTimer total;
    total.start();
    const auto says = [&window](const char* label, const char* start) {
        return window.findChild<QLabel*>(label)->text().startsWith(start);
    };
    const double stall = longestStallUntil(
        [&] { return says("sharesSummary", "Of ") && !says("findingsSummary", "Looking"); });
    reportRatio("  until it is filled in, over find", static_cast<double>(total.elapsed()), times[2],
                Bound::AtMost, 5);
    report("  longest stall meanwhile", stall, " ms", Bound::AtMost, 50, "");
}

void firstPaint() {
    test::SyntheticHome home;
    shareDisplay(home);
    const std::string self = realPath("/proc/self/exe");
    const std::vector<double> times = race(61, {program(home, {self, "--until-overview"}),
                                                program(home, {joinPath(parentPath(self), "empty-window")})});
    reportRatio("Start to the painted Overview, over an empty window", times[0], times[1], Bound::AtMost,
                2.5);
}

} // namespace grantscope::bench
