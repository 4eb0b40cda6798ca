#include "engine/dialects/dialect.h"

#include "engine/base/text.h"
#include "engine/dialects/bubblewrap/record.h"
#include "engine/dialects/claude_code/record.h"
#include "engine/dialects/codex/record.h"
#include "engine/dialects/srt/record.h"

#include <array>
#include <fmt/format.h>

namespace grantscope {

std::string Dialect::basis() const {
    return fmt::format("checked against {} {}", title, version);
}

std::span<const Dialect> dialects() {
    static const std::array known{claudeCodeDialect(), codexDialect(), sandboxRuntimeDialect(),
                                  bubblewrapDialect()};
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
