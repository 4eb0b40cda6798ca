#include "engine/base/line_diff.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <random>

using namespace grantscope;
using namespace grantscope::test;

class LineDiffTest : public QObject {
    Q_OBJECT

    static std::string numberedLines(const std::vector<int>& numbers) {
        std::string text;
        for (const int number : numbers)
            text += fmt::format("line {}\n", number);
        return text;
    }

    static std::string sideOf(const std::vector<ComparedLine>& lines, ComparedLine::Change leftOut) {
        std::string text;
        for (const ComparedLine& line : lines)
            text += line.change == leftOut ? "" : line.text;
        return text;
    }

private slots:
    void writesUnifiedHunks() {
        QCOMPARE(unifiedHunks("a\n", "a\n"), "");
        QCOMPARE(unifiedHunks("", ""), "");
        QCOMPARE(unifiedHunks("", "a\n"), "@@ -0,0 +1 @@\n+a\n");
        QCOMPARE(
            unifiedHunks("a\nb\nc\nd\ne\n", "x\ny\nb\nc\nd\ne", 1),
            "@@ -1,2 +1,3 @@\n-a\n+x\n+y\n b\n@@ -4,2 +5,2 @@\n d\n-e\n+e\n\\ No newline at end of file\n");
    }

    void patchAppliesTheHunks() {
        const SyntheticHome home;
        std::mt19937 random(1);
        const auto randomText = [&random] {
            std::vector<int> numbers(random() % 40);
            std::ranges::generate(numbers, [&random] { return static_cast<int>(random() % 6); });
            return numberedLines(numbers) + (random() % 3 == 0 ? "last" : "");
        };
        for (int round = 0; round < 30; ++round) {
            const std::string before = randomText();
            const std::string after = randomText();
            home.write("file", before);
            home.write("hunks", "--- file\n+++ file\n" + unifiedHunks(before, after, 1));
            home.shell("patch --quiet --fuzz=0 file hunks");
            QCOMPARE(home.read("file"), after);
        }
    }

    void aLongFileShowsOnlyWhatChanged() {
        std::vector<int> numbers(50'000);
        std::iota(numbers.begin(), numbers.end(), 0);
        const std::string before = numberedLines(numbers);
        numbers[3] = -1;
        QCOMPARE(unifiedHunks(before, numberedLines(numbers), 0), "@@ -4 +4 @@\n-line 3\n+line -1\n");

        std::shuffle(numbers.begin(), numbers.begin() + 3000, std::mt19937(1));
        const std::string shuffled = numberedLines(numbers);
        const std::vector<ComparedLine> lines = compareLines(before, shuffled);
        QVERIFY(sideOf(lines, ComparedLine::Change::Added) == before);
        QVERIFY(sideOf(lines, ComparedLine::Change::Removed) == shuffled);
    }
};

GRANTSCOPE_TEST(LineDiffTest)
#include "line_diff_test.moc"
