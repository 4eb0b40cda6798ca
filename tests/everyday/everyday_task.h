#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grantscope::test {

/// An entry of a file in tasks/. README.md describes the keys.
struct EverydayTask {
    std::string name; ///< after that of its file, as in `git/commit`
    std::vector<std::string> needs;
    std::string setup;
    std::string script;
    std::vector<std::string> ignore;
    std::string explains;
    std::string exits = "0";
    std::vector<std::string> leaves;
    std::string differs;
};

/// Throws for a key that it does not know, or a task without a script.
std::vector<EverydayTask> readEverydayTasks();

/// Whether installer/setup leaves it out, so that even CI may skip its tasks.
bool isOptionalEverydayTool(std::string_view need);

} // namespace grantscope::test
