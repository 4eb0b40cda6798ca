#pragma once

#include <string_view>

namespace grantscope::test {

/// Takes the bytes as a tool's request to the proxy, and as a server's answer. True if they are either.
bool exerciseProxy(std::string_view bytes);

} // namespace grantscope::test
