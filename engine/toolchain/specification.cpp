#include "engine/toolchain/specification.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/toolchain/kind_words.h"
#include "engine/toolchain/schema.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace grantscope {

std::string RootSpec::mountPoint() const {
    return tidyPath("/toolchain/" + mount);
}

std::string Parameter::kindName() const {
    return kind ? std::string(std::ranges::find(parameterKinds, *kind, &KindWord<Kind>::kind)->word) : "";
}

std::optional<std::string> relativePathProblem(std::string_view path) {
    const std::vector<std::string_view> components = pathComponents(path);
    if (path.empty())
        return "must not be empty";
    if (path.starts_with('/') || isWithin(path, "~"))
        return "must be a relative path";
    if (std::ranges::find(components, "..") != components.end())
        return "must not contain \"..\"";
    if (path.find('\0') != std::string_view::npos)
        return "must not contain a NUL byte";
    return std::nullopt;
}

std::optional<std::string> singleLineProblem(std::string_view text, std::size_t limit) {
    if (trimmed(text).empty())
        return "must not be empty";
    if (text.size() > limit)
        return fmt::format("must be at most {} bytes, not {}", limit, text.size());
    if (text.find_first_of(std::string_view("\n\r\0", 3)) != std::string_view::npos)
        return "must be one line";
    return std::nullopt;
}

std::string expandPlaceholders(std::string_view value, std::string_view workspace,
                               const std::vector<RootSpec>& roots) {
    constexpr std::string_view known = "the placeholders are {workspace} and {mount:<root name>}";
    constexpr std::string_view mountPrefix = "mount:";
    if (value.find("${") != std::string_view::npos)
        throw Error(fmt::format("\"${{\" is never expanded; {}", known));
    std::string expanded;
    for (std::size_t open = 0; (open = value.find_first_of("{}")) != std::string_view::npos;) {
        const std::size_t close = value.find('}', open);
        if (close == open || close == std::string_view::npos)
            throw Error(fmt::format("unmatched brace; {}", known));
        const std::string_view name = value.substr(open + 1, close - open - 1);
        expanded += value.substr(0, open);
        if (name == "workspace") {
            expanded += workspace;
        } else if (name.starts_with(mountPrefix)) {
            const std::string_view rootName = name.substr(mountPrefix.size());
            const RootSpec* root = findNamed(roots, rootName);
            if (root == nullptr)
                throw Error(
                    fmt::format("unknown root \"{}\"{}", rootName, didYouMean(rootName, namesIn(roots))));
            expanded += root->mountPoint();
        } else {
            throw Error(fmt::format("unknown placeholder {{{}}}; {}", name, known));
        }
        value.remove_prefix(close + 1);
    }
    return expanded.append(value);
}

void blameMisspeltPrograms(Specification& specification, const Machine& machine) {
    std::vector<Problem>& problems = specification.problems;
    for (const ProgramMismatch& mismatch : std::exchange(specification.mismatches, {})) {
        const bool usedExists = findProgram(machine, mismatch.used).has_value();
        if (findProgram(machine, mismatch.declared))
            continue;
        if (usedExists)
            std::erase(problems, mismatch.atUse);
        if (std::ranges::none_of(problems, [&mismatch](const Problem& known) {
                return known.line == mismatch.atDeclaration.line &&
                       known.column == mismatch.atDeclaration.column;
            }))
            problems.push_back(mismatch.atDeclaration);
    }
    sortProblems(problems);
}

} // namespace grantscope
