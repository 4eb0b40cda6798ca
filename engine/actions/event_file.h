#pragma once

#include "engine/base/files.h"
#include "engine/policy/policy.h"
#include "engine/sandbox/events/event_log.h"

#include <cstdio>

namespace grantscope {

/// The file of `run --events`. Where the run can remove or rewrite it, as `git clean` would, the events also
/// go to a private copy, from which the file is put back once the run has ended.
class EventFile {
public:
    /// Throws if the file cannot be opened, or only through a link that a run could have planted.
    EventFile(PolicyPtr policy, const std::string& file);

    /// Its real path, if a run can change it; else empty.
    const std::string& exposedPath() const { return exposedPath_; }

    void add(const AccessEvent& event);

    /// Gives a line for each thing that the operator should know.
    std::vector<std::string> finish();

private:
    bool isIntact() const;
    void putBack() const;

    PolicyPtr policy_;
    std::string file_;
    EventLog log_;
    std::string exposedPath_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy_{nullptr, std::fclose};
};

} // namespace grantscope
