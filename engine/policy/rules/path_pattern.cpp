#include "engine/policy/rules/path_pattern.h"

#include "engine/base/machine.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace grantscope {
namespace {

constexpr std::size_t patternStepLimit = std::numeric_limits<PathPattern::Progress>::digits;

bool nameHasPieces(std::string_view name, const std::vector<std::string>& pieces) {
    if (pieces.size() == 1)
        return name == pieces.front();
    if (name.size() < pieces.front().size() + pieces.back().size() || !name.starts_with(pieces.front()) ||
        !name.ends_with(pieces.back()))
        return false;
    name.remove_prefix(pieces.front().size());
    name.remove_suffix(pieces.back().size());
    for (std::size_t i = 1; i + 1 < pieces.size(); ++i) {
        const std::size_t at = name.find(pieces[i]);
        if (at == std::string_view::npos)
            return false;
        name.remove_prefix(at + pieces[i].size());
    }
    return true;
}

} // namespace

PatternParts splitPattern(std::string_view written) {
    const std::size_t star = written.find('*');
    if (star == std::string_view::npos)
        return {std::string(written), {}};
    const std::size_t cut = written.rfind('/', star) + 1;
    std::vector<std::string> names;
    for (const std::string_view name : pathComponents(written.substr(cut)))
        names.emplace_back(name);
    // A final `**`, with however many stars, means the directory itself.
    while (!names.empty() && names.back().size() > 1 &&
           names.back().find_first_not_of('*') == std::string::npos)
        names.pop_back();
    return {cut == 0 ? "." : std::string(written.substr(0, cut)), joinText(names, "/")};
}

std::optional<std::string> denialSpellingProblem(std::string_view written) {
    if (std::optional<std::string> problem = pathSpellingProblem(written))
        return problem;
    try {
        if (const std::string pattern = splitPattern(written).pattern; !pattern.empty())
            static_cast<void>(PathPattern(pattern));
    } catch (const Error& error) {
        return error.what();
    }
    return std::nullopt;
}

PathPattern::PathPattern(std::string text) : text_(std::move(text)) {
    std::string plain = text_;
    while (plain.find("***") != std::string::npos)
        plain = replaceEvery(plain, "***", "**");
    addAlternative(plain);
    start_ = withSkips(start_);
}

void PathPattern::addAlternative(std::string_view text) {
    const std::vector<std::string_view> names = pathComponents(text);
    if (steps_.size() + names.size() >= patternStepLimit)
        throw Error("the pattern \"" + text_ + "\" has too many names or `**`; write it as several");
    // Within a longer name, `a**b` stands for both `a*b` and `a*/**/*b`.
    for (const std::string_view name : names) {
        if (const std::size_t at = name.find("**"); at != std::string_view::npos && name != "**") {
            const auto offset = static_cast<std::size_t>(name.data() - text.data()) + at;
            for (const char* meaning : {"*", "*/**/*"})
                addAlternative(std::string(text).replace(offset, 2, meaning));
            return;
        }
    }
    const auto nextStep = [this] { return Progress{1} << steps_.size(); };
    start_ |= nextStep();
    for (const std::string_view name : names) {
        if (name == "..")
            throw Error("the pattern \"" + text_ + "\" has `..` after a `*`; write the path out");
        if (name == "**")
            anyNames_ |= nextStep();
        const std::vector<std::string_view> pieces = splitText(name, '*');
        steps_.emplace_back(pieces.begin(), pieces.end());
    }
    ends_ |= nextStep();
    steps_.emplace_back();
}

// `**` may match no name at all.
PathPattern::Progress PathPattern::withSkips(Progress progress) const {
    for (Progress before = 0; before != progress;) {
        before = progress;
        progress |= (progress & anyNames_) << 1U;
    }
    return progress;
}

PathPattern::Progress PathPattern::afterNamed(Progress progress, std::string_view name) const {
    Progress next = 0;
    for (Progress left = progress & ~anyNames_ & ~ends_; left != 0; left &= left - 1) {
        const auto step = static_cast<std::size_t>(std::countr_zero(left));
        if (nameHasPieces(name, steps_[step]))
            next |= Progress{2} << step;
    }
    return withSkips(next);
}

PathPattern::Progress PathPattern::after(Progress progress, std::string_view name) const {
    return afterNamed(progress, name) | withSkips(progress & anyNames_);
}

PathPattern::Progress PathPattern::along(std::string_view relativePath) const {
    Progress progress = start_;
    for (const std::string_view name : pathComponents(relativePath))
        if (!isMatch(progress))
            progress = after(progress, name);
    return progress;
}

std::optional<std::vector<std::string>> PathPattern::examples(Progress progress, std::string_view filler,
                                                              std::size_t depth, std::size_t limit) const {
    const auto isAmong = [](Progress steps, std::size_t step) { return ((steps >> step) & 1U) != 0; };
    const auto extended = [](const std::string& path, std::string_view name) {
        return path + (path.empty() ? "" : "/") + std::string(name);
    };
    std::vector<std::string> all;
    // The step after a `**` needs no examples of its own, since that `**` may take no name.
    for (Progress left = progress & ~((progress & anyNames_) << 1U); left != 0; left &= left - 1) {
        std::vector<std::string> paths{""};
        for (auto step = static_cast<std::size_t>(std::countr_zero(left)); !isAmong(ends_, step); ++step) {
            if (!isAmong(anyNames_, step)) {
                for (std::string& path : paths)
                    path = extended(path, joinText(steps_[step], filler));
                continue;
            }
            const std::size_t longer = paths.size() * depth;
            if (all.size() + paths.size() + longer > limit)
                return std::nullopt;
            for (std::size_t shorter = 0; shorter < longer; ++shorter)
                paths.push_back(extended(paths[shorter], filler));
        }
        all.insert(all.end(), paths.begin(), paths.end());
    }
    return all;
}

std::size_t PathPattern::longestRunOfStars() const {
    std::size_t longest = 0;
    std::size_t run = 0;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        if (((anyNames_ >> step) & 1U) != 0)
            continue;
        run = steps_[step].size() > 1 && joinText(steps_[step], "").empty() ? run + 1 : 0;
        longest = std::max(longest, run);
    }
    return longest;
}

} // namespace grantscope
