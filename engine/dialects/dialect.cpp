#include "engine/dialects/dialect.h"

#include "engine/base/text.h"

#include <array>
#include <fmt/format.h>

namespace grantscope {

std::string Dialect::basis() const {
    return fmt::format("{} {} {}", measured ? "checked against" : "inferred from the documentation of", title,
                       version);
}

std::span<const Dialect> dialects() {
    static constexpr std::array<Dialect, 4> known{{
        {"claude-code", "Claude Code", "2.1.240", false},
        {"codex", "Codex", "0.177.3", true},
        {"srt", "srt", "0.0.78", true},
        {"bwrap", "Bubblewrap", "0.12.0", true},
    }};
    return known;
}

const Dialect& dialectNamed(std::string_view name) {
    std::vector<std::string> names;
    for (const Dialect& dialect : dialects()) {
        if (dialect.name == name)
            return dialect;
        names.emplace_back(dialect.name);
    }
    throw Error(fmt::format("unknown sandbox \"{}\"; the sandboxes are {}", name, joinText(names, ", ")));
}

std::string Place::text(const Machine& machine) const {
    return line == 0 ? machine.abbreviate(file) : fmt::format("{}:{}", machine.abbreviate(file), line);
}

} // namespace grantscope
