#include "engine/census/stable_names.h"

#include <re2/re2.h>

namespace grantscope {

std::optional<std::string> stableCensusName(std::string_view path) {
    // A UUID, a date with or without its time, a digest, a long number, Gradle's hashes and daemons, and the
    // names of mkstemp and its like.
    static const RE2 changing(R"([[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})"
                              R"(|20\d\d-[01]\d-[0-3]\d(?:T\d\d[:_.-]?\d\d[:_.-]?\d\d(?:[._]\d+)?Z?)?)"
                              R"(|[[:xdigit:]]{32,}|\d{12,})"
                              R"(|[0-9a-z]{24,25}\b|daemon-\d+)"
                              R"(|\.tmp[.-]?[[:alnum:]]{6,})",
                              RE2::Latin1);
    const bool slashed = path.size() > 1 && path.ends_with('/');
    if (!slashed && !RE2::PartialMatch({path.data(), path.size()}, changing))
        return std::nullopt;
    std::string name(path);
    while (name.size() > 1 && name.ends_with('/'))
        name.pop_back();
    RE2::GlobalReplace(&name, changing, "<*>");
    return name;
}

std::string stableProgramName(const std::string& name) {
    static const RE2 hashed("-[0-9a-f]{16}$", RE2::Latin1);
    std::string stable = stableCensusName(name).value_or(name);
    RE2::Replace(&stable, hashed, "-<*>");
    return stable;
}

} // namespace grantscope
