#pragma once

#include "engine/base/files.h"
#include "engine/policy/inputs.h"

#include <QString>

namespace grantscope {

/// A throwaway home with dummy settings and credentials, and a project whose build reads them.
class ExampleHome {
public:
    ExampleHome(const Machine& real, WallChoice wall);

    const Machine& machine() const { return machine_; }

    /// They deny the real home, which a grant of `/` would otherwise open.
    const PolicyOptions& options() const { return options_; }

    static QString command() { return QStringLiteral("sh build.sh"); }

private:
    ScratchDirectory scratch_{"grantscope-example"};
    Machine machine_;
    PolicyOptions options_;
};

} // namespace grantscope
