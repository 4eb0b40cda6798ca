#pragma once

#include "engine/base/error.h"
#include "engine/policy/vocabulary.h"
#include "engine/sandbox/protocol/landlock.h"

#include <QTest>
// Without the whole type, QCOMPARE of a Json fails to compile in Qt 6.4.
#include <QFloat16>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace grantscope::test {

using TestFactory = std::function<std::unique_ptr<QObject>()>;

bool registerTest(const char* file, TestFactory factory);

/// Runs the test named by the first argument, or all of them. The other arguments go to Qt Test.
int runTests(QStringList arguments);

/// A file of the source tree.
std::string sourceFile(std::string_view relativePath);

/// A file of the reference folder beside the source tree, where there is one.
std::optional<std::string> sharedFile(std::string_view relativePath);

/// The message of the Error that `action` throws; empty if it throws none.
std::string errorOf(const std::function<void()>& action);

/// How often a seeded test repeats: `quick`, or the number in the variable for a long run.
int repetitions(const char* variable, int quick);

/// Whether this machine lets us make the user namespaces that every run needs.
bool canConfine();

/// Without it every run takes the fallback, which gives other answers than most tests expect.
bool canUseFuse();

bool containsText(std::string_view text, std::string_view part);

/// For VERIFY_CONTAINS: empty if the text holds the part.
std::string complaintUnlessHeld(std::string_view text, std::string_view part);

} // namespace grantscope::test

/// Registers a Qt Test class under its file's name.
#define GRANTSCOPE_TEST(Class)                                                                               \
    const bool registered##Class =                                                                           \
        grantscope::test::registerTest(__FILE__, [] { return std::make_unique<Class>(); });

/// Fails, showing the whole text, unless it holds the part.
#define VERIFY_CONTAINS(text, part)                                                                          \
    do {                                                                                                     \
        const std::string complaint_ = grantscope::test::complaintUnlessHeld(text, part);                    \
        QVERIFY2(complaint_.empty(), complaint_.c_str());                                                    \
    } while (false)

/// Skips for want of a facility or program, but fails in CI, where nothing may be skipped.
#define REQUIRE_OR_SKIP(condition, why)                                                                      \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            if (!qEnvironmentVariableIsEmpty("CI"))                                                          \
                QFAIL(why);                                                                                  \
            QSKIP(why);                                                                                      \
        }                                                                                                    \
    } while (false)

/// For a test, or an initTestCase, that runs anything confined.
#define REQUIRE_SANDBOX()                                                                                    \
    REQUIRE_OR_SKIP(grantscope::test::canConfine() && grantscope::test::canUseFuse(),                        \
                    "this user may not make user namespaces, or may not open /dev/fuse")

#define REQUIRE_LANDLOCK()                                                                                   \
    REQUIRE_OR_SKIP(grantscope::landlockCanBeTheWall(), "this kernel's Landlock cannot be the wall")

namespace QTest {
template <>
inline char* toString(const std::string& text) {
    return qstrdup(text.c_str());
}
template <>
inline char* toString(const grantscope::Reason& reason) {
    return toString(std::string(nameOf(reason)));
}
} // namespace QTest
