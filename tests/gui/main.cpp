#include "tests/gui/victim_window.h"
#include "tests/support/test.h"

#include <QApplication>

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (QCoreApplication::arguments().value(1) == grantscope::test::victimFlag)
        return grantscope::test::runInWindowUntilKilled(QCoreApplication::arguments().value(2));
    return grantscope::test::runTests(QCoreApplication::arguments());
}
