#pragma once

#include "engine/census/report.h"
#include "engine/policy/hosts/host_endpoint.h"
#include "engine/sandbox/events/operation.h"

#include <map>

namespace grantscope {

/// Gathers, in bounded memory, what one command did: in the synthetic home, its programs and its hosts.
class CensusRecorder {
public:
    explicit CensusRecorder(std::string home) : home_(std::move(home)) {}

    /// `error` is 0 for a success.
    void addAccess(std::string_view path, Operation operation, int error, std::string_view program);
    /// `startedBy` is empty for the command itself.
    void addProgram(std::string_view name, std::string_view startedBy);
    void addHost(const Endpoint& endpoint, std::string_view program);
    void addOutput(std::string_view bytes);

    std::vector<CensusPath> paths() const;
    std::vector<CensusPath> operations() const;
    CensusBehaviour behaviour(bool watchedHosts) const;

    /// The end of it.
    const std::string& output() const { return output_; }

private:
    using WordsByPath = std::map<std::string, std::vector<std::string>>;

    std::string home_;
    WordsByPath outcomes_;
    WordsByPath operations_;
    WordsByPath readers_;
    WordsByPath writers_;
    WordsByPath lookers_;
    WordsByPath programs_;
    WordsByPath hosts_;
    std::string output_;
};

/// The last characters of a command's output, as valid UTF-8 without colours.
std::string diagnosticOf(std::string output, std::size_t characters = 1500);

} // namespace grantscope
