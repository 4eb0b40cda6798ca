#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// A failure whose message is fit to show to the operator.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// One mistake in a text. Lines and columns count from 1; line 0 means the whole text.
struct Problem {
    int line = 0;
    int column = 0;
    std::string message;

    bool operator==(const Problem&) const = default;
};

/// `file:line:column: message`
std::string formatProblem(std::string_view file, const Problem& problem);

/// By their places.
void sortProblems(std::vector<Problem>& problems);

/// A malformed file, with every problem found in it.
class InputError : public Error {
public:
    InputError(std::string_view file, std::vector<Problem> problems);

    const std::vector<Problem>& problems() const { return problems_; }

private:
    std::vector<Problem> problems_;
};

/// Throws `what: <text of errno>`.
[[noreturn]] void throwSystemError(std::string_view what);

} // namespace grantscope
