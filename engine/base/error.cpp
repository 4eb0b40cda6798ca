#include "engine/base/error.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace grantscope {
namespace {

std::string formatProblems(std::string_view file, const std::vector<Problem>& problems) {
    std::string text;
    for (const Problem& problem : problems) {
        if (!text.empty())
            text += '\n';
        text += formatProblem(file, problem);
    }
    return text;
}

} // namespace

std::string formatProblem(std::string_view file, const Problem& problem) {
    std::string text(file);
    if (problem.line > 0)
        text += ':' + std::to_string(problem.line) + ':' + std::to_string(problem.column);
    return text + ": " + problem.message;
}

InputError::InputError(std::string_view file, std::vector<Problem> problems)
    : Error(formatProblems(file, problems)), problems_(std::move(problems)) {}

void throwSystemError(std::string_view what) {
    const int code = errno;
    throw Error(std::string(what) + ": " + std::generic_category().message(code));
}

void sortProblems(std::vector<Problem>& problems) {
    std::ranges::stable_sort(problems, {},
                             [](const Problem& each) { return std::pair(each.line, each.column); });
}

} // namespace grantscope
