#pragma once

#include "engine/sandbox/protocol/init_messages.h"

namespace grantscope {

/// A socket belongs for good to the network namespace in which it was made, whoever then uses it.
protocol::SocketsOpened openSockets(const protocol::OpenSockets& order);

} // namespace grantscope
