#pragma once

#include "engine/base/machine.h"
#include "engine/policy/rules/rule.h"

#include <memory>
#include <optional>

namespace grantscope {

struct HostRules;

/// A ruling with its explanation. It holds copies, so it may outlive the policy.
struct Decision {
    std::string path;     ///< as asked, made absolute
    std::string resolved; ///< after links
    Access access = Access::Read;
    Verdict verdict = Verdict::Refused;
    Reason reason = Reason::Unlisted;
    std::string message;
    std::optional<Rule> rule;
    std::vector<Rule> overridden;
    std::vector<FollowedLink> links;
    std::optional<std::string> suggestion; ///< the narrowest grant that helps; never home or a credential
};

/// All that tables, exposure, diffs and reports may ask of a policy, so that they work for any sandbox's.
/// It never changes, so threads may share it.
class PolicyView {
public:
    PolicyView() = default;
    PolicyView(const PolicyView&) = delete;
    PolicyView& operator=(const PolicyView&) = delete;
    virtual ~PolicyView() = default;

    virtual const Machine& machine() const = 0;
    /// Nothing where there is no project directory.
    virtual const std::optional<std::string>& workspace() const = 0;
    virtual const std::vector<Rule>& rules() const = 0;
    /// What it says about the network. Unless overridden, that every host is refused.
    virtual const HostRules& hosts() const;

    /// Follows links as the kernel would inside the sandbox.
    virtual Ruling judge(std::string_view absolutePath, Access access) const = 0;
    /// The same ruling, explained.
    virtual Decision decide(std::string_view absolutePath, Access access) const = 0;
    /// As judge, for a path that passes through no link. It spares a walk of the disk.
    virtual Ruling judgeReal(std::string_view realPath, Access access) const = 0;
    /// A directory that takes no new entries counts as writable if its entries are.
    virtual Reach reachAt(std::string_view realPath) const = 0;

    /// The real paths at which access may change, each before those beneath it, beginning with `/`.
    virtual std::vector<std::string> boundaries() const = 0;
    /// False only if all that lies beneath the path shares its ruling.
    virtual bool variesBeneath(std::string_view realPath) const = 0;
};

using PolicyViewPtr = std::shared_ptr<const PolicyView>;

} // namespace grantscope
