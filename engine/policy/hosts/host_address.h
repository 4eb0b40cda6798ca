#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grantscope {

/// The one spelling of an IPv4 or IPv6 address, without brackets. An IPv4 address that is written as an IPv6
/// one, as in `::ffff:10.0.0.1`, comes back as IPv4. Nothing for any other text.
std::optional<std::string> canonicalAddress(std::string_view text);

/// Whether the text is an address that does not lie on the public internet: loopback, link-local, private,
/// multicast, or that of a cloud's metadata service.
bool isPrivateAddress(std::string_view text);

bool isLoopbackAddress(std::string_view text);

/// For a range such as `10.0.0.0/8`. False if either is malformed.
bool isAddressInRange(std::string_view text, std::string_view range);

/// `localhost`, `127.0.0.1` and `::1` are one host to every rule.
bool isLocalhost(std::string_view host);

} // namespace grantscope
