#include "tests/gui/victim_window.h"

#include "gui/run/run_page.h"
#include "gui/window/main_window.h"

#include <QApplication>

namespace grantscope::test {

int runInWindowUntilKilled(const QString& commandLine) {
    MainWindow window(Machine::current(), {});
    window.show();
    auto* page = static_cast<RunPage*>(window.showPage(PageId::Run));
    const auto run = [page, commandLine] { page->runCommandLine(commandLine); };
    QObject::connect(&page->controller(), &RunController::ended, page, run, Qt::QueuedConnection);
    writeAll(STDOUT_FILENO, "ready\n");
    run();
    return QApplication::exec();
}

} // namespace grantscope::test
