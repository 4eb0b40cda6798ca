#include "engine/policy/policy_view.h"

#include "engine/policy/hosts/host_rules.h"

namespace grantscope {

const HostRules& PolicyView::hosts() const {
    static const HostRules none;
    return none;
}

} // namespace grantscope
