#include "engine/base/error.h"
#include "gui/compare/comparison_view.h"
#include "gui/widgets/filtered_view.h"
#include "tests/bench/bench.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>

namespace grantscope::bench {

void largeComparison() {
    const test::SyntheticHome home;
    auto compared = std::make_shared<Compared>();
    for (int tool = 0; tool < 100; ++tool) {
        ComparedGroup& group =
            compared->groups.emplace_back(ComparedGroup{.head = {.what = QString::number(tool)}});
        for (int path = 0; path < 1000; ++path)
            group.rows.push_back(
                {.mark = DiffMark::Added,
                 .isChange = true,
                 .what = QStringLiteral("node reads ~/.config/tool%1/file%2").arg(tool).arg(path),
                 .after = "found; refused without settings",
                 .reason = Reason::Unlisted});
    }
    Session session(home.machine(), {});
    ComparisonView view(session, "changes");
    view.resize(1280, 800);
    view.show();
    QCoreApplication::processEvents();
    const FilteredView* table = view.findChild<FilteredView*>("changes");
    double longest = 0;
    const auto timed = [&longest](const std::function<void()>& step) {
        QElapsedTimer timer;
        timer.start();
        step();
        QCoreApplication::processEvents();
        longest = std::max(longest, static_cast<double>(timer.nsecsElapsed()) / 1e6);
    };
    timed([&] { view.showCompared(compared); });
    for (const char* text : {"f", "file99", "absent", "tool7/"})
        timed([&] { table->filterEdit()->setText(text); });
    if (table->view()->model()->rowCount() != 1)
        throw Error("the filter did not leave one tool");
    report("Showing and filtering a comparison of 100,000 changes: longest stall", longest, " ms",
           Bound::AtMost, 50, "");
}

} // namespace grantscope::bench
