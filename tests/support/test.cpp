#include "tests/support/test.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"

#include <QFileInfo>
#include <map>
#include <unistd.h>

namespace grantscope::test {
namespace {

std::map<QString, TestFactory>& registry() {
    static std::map<QString, TestFactory> tests;
    return tests;
}

} // namespace

bool registerTest(const char* file, TestFactory factory) {
    return registry().emplace(QFileInfo(file).baseName(), std::move(factory)).second;
}

int runTests(QStringList arguments) {
    const QString wanted = arguments.value(1).endsWith("_test") ? arguments.takeAt(1) : QString();
    if (!wanted.isEmpty() && !registry().contains(wanted))
        qFatal("no test is named %s", qPrintable(wanted));
    int failures = 0;
    for (const auto& [name, factory] : registry())
        if (wanted.isEmpty() || name == wanted)
            failures += QTest::qExec(factory().get(), arguments);
    return failures == 0 ? 0 : 1;
}

std::string sourceFile(std::string_view relativePath) {
    return joinPath(GRANTSCOPE_SOURCE_DIR, relativePath);
}

std::optional<std::string> sharedFile(std::string_view relativePath) {
    std::string path = normalPath(joinPath(sourceFile("../shared"), relativePath));
    return targetKind(path) == FileKind::Absent ? std::nullopt : std::optional(path);
}

std::string errorOf(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

int repetitions(const char* variable, int quick) {
    return qEnvironmentVariableIsEmpty(variable) ? quick : qEnvironmentVariableIntValue(variable);
}

bool canConfine() {
    static const bool can = [] {
        const std::optional<std::string> bubblewrap = findProgram(Machine::current(), "bwrap");
        return bubblewrap && captureProcess({.argv = {*bubblewrap, "--unshare-all", "--unshare-user",
                                                      "--ro-bind", "/", "/", "--proc", "/proc", "/bin/true"}},
                                            {}, std::chrono::minutes(1))
                                     .exitCode == 0;
    }();
    return can;
}

bool canUseFuse() {
    return ::access("/dev/fuse", R_OK | W_OK) == 0;
}

bool containsText(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

std::string complaintUnlessHeld(std::string_view text, std::string_view part) {
    return containsText(text, part) ? std::string()
                                    : '"' + std::string(part) + "\" is not in: " + std::string(text);
}

} // namespace grantscope::test
