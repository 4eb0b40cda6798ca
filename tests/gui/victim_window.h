#pragma once

#include <QString>

namespace grantscope::test {

/// With this flag and a command line, the test program is a window for kill_test to kill.
constexpr const char* victimFlag = "--run-in-window";

/// Opens the real window, prints a line, and runs the command line in it again and again.
int runInWindowUntilKilled(const QString& commandLine);

} // namespace grantscope::test
