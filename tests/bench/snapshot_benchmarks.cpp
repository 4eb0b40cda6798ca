#include "engine/base/error.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "gui/widgets/filtered_view.h"
#include "gui/window/main_window.h"
#include "tests/bench/bench.h"
#include "tests/support/snapshot_team.h"

#include <QApplication>
#include <QDateEdit>
#include <QDialog>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QTabWidget>
#include <QTimer>
#include <fmt/format.h>
#include <map>

namespace grantscope::bench {
namespace {

constexpr int benchedMachines = 500; // with two snapshots each, so that every one is also compared

std::vector<std::string> writeThousandSnapshots(const test::SyntheticHome& home) {
    std::vector<std::string> files;
    for (int number = 0; number < 2 * benchedMachines; ++number) {
        MachineSnapshot snapshot = test::snapshotOfLaptop(fmt::format("user{}", number / 2),
                                                          test::daysAgo(number % 2 == 0 ? 40 : 1));
        snapshot.sandboxes.push_back({.name = "codex", .title = "Codex", .digest = "sha256:cc"});
        for (int column = 0; SnapshotSandbox & sandbox : snapshot.sandboxes) {
            for (int secret = 0; secret < 25; ++secret)
                test::giveVerdict(sandbox, fmt::format("~/.config/tool{}/credentials.json", secret),
                                  (secret + number) % 7 < 2 * column ? Openness::Exposed : Openness::Closed);
            ++column;
        }
        files.push_back(home.write(fmt::format("~/team/{}.json", number), formatMachineSnapshot(snapshot)));
    }
    return files;
}

// Works the window as an operator would, and knows the longest turn of its event loop.
class SnapshotsOperator : public QObject {
public:
    explicit SnapshotsOperator(MainWindow& window) : window_(window) { pulse_.start(1); }

    std::map<std::string, double> stalls; ///< the longest of each step, in milliseconds

    void act(const std::string& name, const Work& step, const std::function<bool()>& done) {
        bool acted = false;
        QTimer::singleShot(0, this, [&] {
            step();
            acted = true;
        });
        // The turn after the result has come is the one that paints it.
        for (int turnsAfter = 0; turnsAfter < 2; turnsAfter += acted && done() ? 1 : 0) {
            QElapsedTimer turn;
            turn.start();
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            stalls[name] = std::max(stalls[name], static_cast<double>(turn.nsecsElapsed()) / 1e6);
        }
    }

    FilteredView* table(const char* name) const { return window_.findChild<FilteredView*>(name); }
    int rows(const char* name) const {
        return table(name) != nullptr ? table(name)->view()->model()->rowCount() : 0;
    }

private:
    MainWindow& window_;
    QTimer pulse_;
};

} // namespace

void thousandSnapshots() {
    const test::SyntheticHome home;
    const std::vector<std::string> files = writeThousandSnapshots(home);
    MainWindow window(home.machine(), {});
    window.resize(1280, 800);
    window.show();
    SnapshotsOperator user(window);
    user.act(
        "start", [] {}, [&window] { return window.session().policy() != nullptr; });
    user.stalls.clear();

    std::size_t bytes = 0;
    const Work parse = [&] {
        bytes = 0;
        for (const std::string& file : files) {
            const std::string text = readFile(file, snapshotSizeLimit);
            if (!Json::parse(text).contains("sandboxes"))
                throw Error(file + " is no snapshot");
            bytes += text.size();
        }
    };
    const Work open = [&] {
        user.act(
            "close", [&] { delete window.findChild<QDialog*>(); }, [] { return true; });
        user.act(
            "open", [&] { window.openFiles({home.path("~/team")}); },
            [&] { return user.rows("machines") == benchedMachines && user.rows("machineFindings") > 0; });
    };
    const std::vector<double> times = race(5, {open, parse});
    reportRatio(fmt::format("Opening 1,000 snapshots ({} MiB) in the window, against parsing their JSON",
                            bytes / mebibyte),
                times[0], times[1], Bound::AtMost, 3);

    const FilteredView* machines = user.table("machines");
    const auto firstChanges = [&] { return machines->view()->model()->index(0, 4).data().toString(); };
    user.act(
        "changes", [&] { window.findChild<QTabWidget*>("machineTabs")->setCurrentIndex(1); },
        [&] { return user.rows("machineChanges") > 0; });
    user.act(
        "sort", [&] { machines->view()->model()->sort(0); }, [] { return true; });
    user.act(
        "filter", [&] { machines->filterEdit()->setText("user499"); },
        [&] { return user.rows("machines") == 1; });
    user.act(
        "filter", [&] { machines->filterEdit()->clear(); }, [&] { return user.rows("machines") > 1; });
    user.act(
        "date", [&] { window.findChild<QDateEdit*>("changesSince")->setDate(QDate::currentDate()); },
        [&] { return firstChanges() == "no newer snapshot"; });
    double longest = 0;
    std::string detail;
    for (const auto& [step, stall] : user.stalls) {
        longest = std::max(longest, stall);
        detail += fmt::format("{} {:.0f}  ", step, stall);
    }
    report("  longest stall, with sorting, filtering and another date", longest, " ms", Bound::AtMost, 50,
           detail);
}

} // namespace grantscope::bench
