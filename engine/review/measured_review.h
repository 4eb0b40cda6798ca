#pragma once

#include "engine/review/measurement.h"
#include "engine/review/review.h"

// Turns kept measurements into cells and findings.
namespace grantscope {

/// Whether the settings let a shell command read any file of the secret.
bool shellIsPredictedToRead(const ForeignPolicy& policy, const Secret& secret);

/// Sets the measurement that is kept of another sandbox, if any, against its predictions. A probe is a shell
/// command, so it overrules only what is predicted of those, and not of file tools or ways out.
class Confirmation {
public:
    explicit Confirmation(ForeignPolicyPtr policy);

    /// Whether one is kept, even if it no longer counts.
    bool exists() const { return measurement_ != nullptr; }
    void amend(const Secret& secret, SecretCell& cell);
    /// Gives the review the measurement, and the findings about it.
    void addTo(Review& review) const;

private:
    Openness opennessBesideShell(const Secret& secret) const;
    void disagree(const Secret& secret, std::string_view what);

    ForeignPolicyPtr policy_;
    std::shared_ptr<const Measurement> measurement_;
    std::vector<std::string> changed_;
    Findings findings_;
};

/// Of a sandbox that is known only by its measurement. The review has no subject.
Review reviewOfWrapper(const Machine& machine, Measurement measurement, const Inventory& inventory);

} // namespace grantscope
