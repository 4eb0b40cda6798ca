#pragma once

#include "tests/support/synthetic_home.h"

#include <functional>
#include <string>
#include <vector>

namespace grantscope::bench {

using Work = std::function<void()>;

/// Runs the contenders in turn, once to warm up and then `rounds` times, and gives each one's median in ms.
std::vector<double> race(int rounds, const std::vector<Work>& contenders);

double median(std::vector<double> values);

/// Starts the program in the home's workspace, with no output, and waits. Throws unless it exits with 0.
Work program(const test::SyntheticHome& home, std::vector<std::string> argv);

enum class Bound { AtMost, AtLeast };

/// One line of the result: the figure, its target, whether it holds, and the times behind it.
void report(const std::string& work, double figure, const std::string& unit, Bound bound, double target,
            const std::string& detail);

/// The same for the ratio of two times.
void reportRatio(const std::string& work, double numerator, double denominator, Bound bound, double target);

void watchedBuilds();
void watchedSearch();
void startOfARun();
void costOfRecording();
void growthOfARun();
void patternSearch();
void thousandMounts();
void manyRules();
void manyHosts();
void largeCeiling();
void largeDownload();
void manyConnections();
void connectionsInARow();
void manySandboxPatterns();
void largeReports();
void largeComparison();
void thousandSnapshots();
void refusalToRow();
void millionRefusals();
void largePolicyTable();
void outputFlood();
void answerToProgress();
void hidingAgain();
void firstPaint();
void largeHome();
void wholeInventory();

/// The other half of firstPaint, in a process of its own.
[[noreturn]] void exitAtFirstPaintedTable();

/// The same for largeHome.
[[noreturn]] void exitAtPaintedOverview();

} // namespace grantscope::bench
