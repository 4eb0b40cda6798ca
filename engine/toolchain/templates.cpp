#include "engine/toolchain/templates.h"

#include "engine/base/resources.h"
#include "engine/toolchain/catalog.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {

std::vector<SpecificationTemplate> specificationTemplates() {
    return {{"One command", std::string(resource("toolchains/templates/command.yaml"))},
            {"An installation with roots and facts",
             std::string(resource("toolchains/templates/installation.yaml"))}};
}

std::string copyOfBuiltIn(std::string_view provider, const std::string& newName) {
    std::string toolPrefix = newName;
    std::ranges::replace(toolPrefix, '.', '_');
    std::string text = builtInSpecificationText(provider);
    RE2::Replace(&text, "(?m)^  - name: .*$", "  - name: " + newName);
    RE2::GlobalReplace(&text, fmt::format("- name: {}_", provider), fmt::format("- name: {}_", toolPrefix));
    RE2::GlobalReplace(&text, fmt::format("- key: {}\\.", provider), fmt::format("- key: {}.", newName));
    RE2::GlobalReplace(&text, "(?m) mount: .*$", " mount: " + newName);
    return text;
}

} // namespace grantscope
