#include "engine/dialects/editing/closing.h"
#include "engine/review/inspected.h"
#include "engine/review/written_settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::pair<Severity, const char*> checkOfFlaw(Flaw::Kind kind) {
    switch (kind) {
    case Flaw::Kind::Malformed:
        return {Severity::Error, "malformed"};
    case Flaw::Kind::DoesNotStart:
        return {Severity::Error, "does-not-start"};
    case Flaw::Kind::IdleDenial:
        return {Severity::Error, "no-effect"};
    case Flaw::Kind::NoEffect:
        return {Severity::Warning, "no-effect"};
    case Flaw::Kind::WayOut:
        return {Severity::Warning, "way-out"};
    case Flaw::Kind::SecretVariable:
        return {Severity::Warning, "secret-variable"};
    case Flaw::Kind::ProjectOverride:
        return {Severity::Warning, "project-override"};
    case Flaw::Kind::Remark:
        break;
    }
    return {Severity::Note, "remark"};
}

class InspectedSandbox final : public Inspected {
public:
    explicit InspectedSandbox(ForeignPolicyPtr policy) : policy_(std::move(policy)) {}

    PolicyViewPtr view() const override { return policy_; }
    std::string title() const override { return std::string(policy_->dialect().title); }
    std::string name() const override { return std::string(policy_->dialect().name); }
    std::string startDirectory() const override { return policy_->startDirectory(); }
    std::optional<std::set<PolicyTerm>> terms() const override { return std::nullopt; }
    std::vector<std::string> warnings() const override { return policy_->warnings(); }
    std::vector<std::string> settingsAsWritten() const override { return writtenSettingsOf(*policy_); }
    std::string_view exposureCheck() const override { return "exposed-credential"; }
    PolicyPtr ownPolicy() const override { return nullptr; }
    ForeignPolicyPtr otherSettings() const override { return policy_; }

    Decision decideFile(const std::string& real, Access access) const override {
        return policy_->decideFile(real, access);
    }

    std::vector<ChannelDecision> decideByChannel(const std::string& path, Access access) const override {
        std::vector<ChannelDecision> channels = policy_->decideByChannel(path, access);
        return channels.size() > 1 ? channels : std::vector<ChannelDecision>();
    }

    std::string closingAdvice(const std::string& path) const override {
        return grantscope::closingAdvice(*policy_, path);
    }

    Findings mistakes() const override {
        Findings findings;
        for (const Flaw& flaw : policy_->flaws()) {
            const auto [severity, check] = checkOfFlaw(flaw.kind);
            findings.push_back({.severity = severity,
                                .check = check,
                                .path = flaw.path.empty() ? flaw.place.file : flaw.path,
                                .source = flaw.place.file,
                                .message = flaw.message,
                                .line = flaw.place.line,
                                .commands = flaw.commands});
        }
        return findings;
    }

    Description describe() const override {
        const Machine& machine = policy_->machine();
        Description description{"the settings of " + title(),
                                {{"Sandbox", fmt::format("{}, {}", title(), policy_->dialect().basis())},
                                 {"Starts in", machine.abbreviate(startDirectory())}}};
        for (const SettingsFile& file : policy_->files())
            if (file.exists)
                description.facts.emplace_back(
                    "Settings",
                    fmt::format("{} ({}{}{})", machine.abbreviate(file.path), file.scope,
                                file.whySkipped.empty() ? "" : "; skipped, since ", file.whySkipped));
        if (std::ranges::none_of(policy_->files(), &SettingsFile::exists))
            description.facts.emplace_back("Settings", "none, so its defaults hold");
        for (const SandboxFact& fact : policy_->facts())
            description.terms.emplace_back(fact.name, fact.value);
        return description;
    }

private:
    ForeignPolicyPtr policy_;
};

} // namespace

InspectedPtr inspect(ForeignPolicyPtr policy) {
    return std::make_shared<const InspectedSandbox>(std::move(policy));
}

} // namespace grantscope
