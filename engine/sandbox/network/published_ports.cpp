#include "engine/sandbox/network/published_ports.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/policy/hosts/host_rules.h"
#include "engine/sandbox/network/dialler.h"

#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

PublishedPort readPublishedPort(std::string_view written) {
    const auto portIn = [written](std::string_view digits) {
        int port = 0;
        const char* end = digits.data() + digits.size();
        if (std::from_chars(digits.data(), end, port).ptr != end || port < 1 || port > 65535)
            throw Error(fmt::format(
                "cannot publish \"{}\": write a port from 1 to 65535, such as 5173, or 8080:5173 to "
                "reach the run's 5173 at this machine's 8080. It is on loopback only",
                printable(written)));
        return port;
    };
    const std::string_view text = trimmed(written);
    const std::size_t colon = text.find(':');
    const int first = portIn(text.substr(0, colon));
    return {first, colon == std::string_view::npos ? first : portIn(text.substr(colon + 1))};
}

// A page that the run serves can have the browser send anywhere, so a restrict file's list of hosts holds
// here too.
std::string_view restrictFileAgainst(HostRules& ceilings, int port) {
    std::erase_if(ceilings.rules, [](const HostRule& rule) { return rule.kind != HostRule::Kind::Ceiling; });
    return ceilings.judge({"localhost", port}).restrictFile;
}

} // namespace

std::vector<PublishedPort> publishedPortsOf(const Policy& policy, const RunRequest& request) {
    std::vector<PublishedPort> ports;
    for (const std::string& written : request.publishedPorts) {
        const PublishedPort port = readPublishedPort(written);
        const auto refuse = [&port](const std::string& cause) {
            throw Error(fmt::format("cannot publish port {}: {}", port.ofMachine, cause));
        };
        if (const WallAbilities& wall = policy.inputs().abilities(); !wall.carriesHosts)
            refuse(wall.title + " gives no network");
        if (port.ofRun == proxyPort)
            refuse(fmt::format("the run's proxy has port {}", proxyPort));
        if (!request.offline && policy.hosts().judge({"localhost", port.ofRun}).admitted())
            refuse(
                fmt::format("the policy allows localhost:{0}, so the run's port {0} leads to this machine's",
                            port.ofRun));
        HostRules ceilings = policy.hosts();
        if (const std::string_view file = restrictFileAgainst(ceilings, port.ofMachine); !file.empty())
            refuse(fmt::format("the restrict file {} does not list localhost:{}",
                               policy.machine().abbreviate(file), port.ofMachine));
        const auto earlier = std::ranges::find(ports, port.ofMachine, &PublishedPort::ofMachine);
        if (earlier == ports.end())
            ports.push_back(port);
        else if (earlier->ofRun != port.ofRun)
            refuse("it is given twice, for two ports of the run");
    }
    if (ports.size() > carriedPortLimit)
        throw Error(fmt::format("cannot publish more than {} ports", carriedPortLimit));
    return ports;
}

std::vector<Descriptor> claimPort(const PublishedPort& port) {
    std::vector<Descriptor> listeners;
    for (const char* loopback : {"127.0.0.1", "::1"}) {
        const SocketAddress address(loopback, port.ofMachine);
        Descriptor socket = Dialler().makeStreamSocket(address.family());
        if (socket && listenOn(socket.get(), address)) {
            listeners.push_back(std::move(socket));
        } else if (errno == EADDRINUSE || errno == EACCES) {
            throw Error(fmt::format(
                "cannot publish port {}: {}; write ANOTHER-PORT:{} to reach the run's server at another port",
                port.ofMachine,
                errno == EACCES ? "only root may listen on it" : "a program on this machine has it already",
                port.ofRun));
        } else if (address.family() == AF_INET) { // a machine may have IPv6 switched off
            throwSystemError(fmt::format("cannot publish port {}", port.ofMachine));
        }
    }
    return listeners;
}

} // namespace grantscope
