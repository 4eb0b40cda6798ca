#pragma once

#include "engine/dialects/foreign_policy.h"
#include "engine/policy/policy.h"
#include "engine/review/findings.h"
#include "engine/review/policy_terms.h"

namespace grantscope {

using LabelledValues = std::vector<std::pair<std::string, std::string>>;

/// What a report says about the thing that it reviews.
struct Description {
    std::string title;    ///< such as `the preset user_temp`
    LabelledValues facts; ///< what it is made of
    LabelledValues terms; ///< what it allows besides paths, which counts in the digest as the rules do
};

/// Our policy, one of its presets or another sandbox's settings, behind one interface. It never changes, so
/// threads may share it.
class Inspected {
public:
    Inspected() = default;
    Inspected(const Inspected&) = delete;
    Inspected& operator=(const Inspected&) = delete;
    virtual ~Inspected() = default;

    virtual PolicyViewPtr view() const = 0;
    /// `Grantscope`, or the other program's name.
    virtual std::string title() const = 0;
    /// A word for file names and --sandbox.
    virtual std::string name() const = 0;
    /// Where relative paths start.
    virtual std::string startDirectory() const = 0;
    virtual Description describe() const = 0;
    /// What it gives runs besides paths and hosts. Nothing where its settings do not say.
    virtual std::optional<std::set<PolicyTerm>> terms() const = 0;

    /// What its files say, a line for each setting, with nothing that this machine has made of them.
    virtual std::vector<std::string> settingsAsWritten() const { return {}; }

    /// What must be said beside any verdict, such as that the program does not start.
    virtual std::vector<std::string> warnings() const = 0;
    /// The mistakes and ways out in the settings. It searches for no secret.
    virtual Findings mistakes() const = 0;

    /// The decision on the host's file at a real path, under whichever name the sandbox shows it.
    virtual Decision decideFile(const std::string& realPath, Access access) const = 0;
    /// Each way in which an agent reaches files, with its own decision. Empty where there is just one.
    virtual std::vector<ChannelDecision> decideByChannel(const std::string& path, Access access) const = 0;

    /// The check's name for a secret that it exposes.
    virtual std::string_view exposureCheck() const = 0;
    /// In a sentence, the change that makes it refuse the path.
    virtual std::string closingAdvice(const std::string& path) const = 0;
    /// Null for another sandbox.
    virtual PolicyPtr ownPolicy() const = 0;
    /// The other program's settings, for changing them. Null for ours, which changes through its layers.
    virtual ForeignPolicyPtr otherSettings() const = 0;
};

using InspectedPtr = std::shared_ptr<const Inspected>;

/// `specifications` are those named besides the ones that the policy keeps.
InspectedPtr inspect(PolicyPtr policy, std::vector<std::string> specifications = {});
InspectedPtr inspect(ForeignPolicyPtr policy);
/// What the preset opens by itself, under the operator's denials. It need not be switched on.
InspectedPtr inspectPreset(const Policy& policy, const Preset& preset);

} // namespace grantscope
