#pragma once

#include "engine/base/error.h"
#include "engine/sandbox/network/dialler.h"

#include <map>
#include <mutex>

namespace grantscope::test {

/// Names and addresses that exist only here. Nothing is looked up, and every connection, whatever address it
/// is meant for, goes to a server of the test's on loopback.
class StandInNetwork : public Dialler {
public:
    std::map<std::string, std::vector<std::string>> names;
    std::map<int, int> serverPorts; ///< for each port that is dialled
    std::string ownAddress;

    std::vector<std::string> resolve(const std::string& name, const Patience& /*patience*/) const override {
        record("resolve " + name);
        if (!names.contains(name))
            throw Error("no such name");
        return names.at(name);
    }

    bool isOwnAddress(const std::string& address) const override { return address == ownAddress; }

    Descriptor dial(const std::vector<std::string>& addresses, int port,
                    const Patience& patience) const override {
        for (const std::string& address : addresses)
            record("dial " + address + ' ' + std::to_string(port));
        if (!serverPorts.contains(port))
            throw Error("nothing listens there");
        return Dialler::dial({"127.0.0.1"}, serverPorts.at(port), patience);
    }

    /// A line for each thing asked of it since the last call.
    std::string takeCalls() const {
        const std::scoped_lock lock(lock_);
        return std::exchange(calls_, {});
    }

private:
    void record(const std::string& call) const {
        const std::scoped_lock lock(lock_);
        calls_ += call + '\n';
    }

    mutable std::mutex lock_;
    mutable std::string calls_;
};

} // namespace grantscope::test
