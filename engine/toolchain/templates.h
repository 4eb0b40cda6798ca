#pragma once

#include <string>
#include <string_view>
#include <vector>

// Starting points for a new specification.
namespace grantscope {

struct SpecificationTemplate {
    std::string title;
    std::string text;
};

std::vector<SpecificationTemplate> specificationTemplates();

/// A built-in provider's text, with its name, tools, mount and facts renamed so that nothing collides.
std::string copyOfBuiltIn(std::string_view provider, const std::string& newName);

} // namespace grantscope
