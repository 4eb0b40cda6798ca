#pragma once

#include <map>
#include <netinet/in.h>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// In lower case.
std::string machinesOwnName();

/// A run's name server. It looks nothing up, so no name leaves the machine this way. Each name gets a made-up
/// address of its own, in 198.18.0.0/15, and a connection to that address then tells which name was meant.
class RunResolver {
public:
    static constexpr std::size_t nameLimit = 100'000;

    /// The answer to a DNS message; nothing for one that is no query.
    std::optional<std::string> answer(std::string_view query);

    /// The name that has the made-up address, or else the address itself.
    std::string hostAt(in_addr address) const;

    /// The first name of which a tool wanted records that we do not have, such as SRV.
    const std::string& unansweredName() const { return unansweredName_; }

private:
    std::optional<std::uint32_t> addressOf(const std::string& name);

    std::map<std::string, std::uint32_t> addresses_;
    std::vector<const std::string*> names_; ///< in the order of their addresses
    std::string unansweredName_;
};

} // namespace grantscope
