#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/wall_abilities.h"
#include "engine/review/inspected.h"
#include "engine/review/lint.h"
#include "engine/review/open_paths.h"
#include "engine/review/written_settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

class InspectedPolicy : public Inspected {
public:
    InspectedPolicy(PolicyPtr policy, std::vector<std::string> specifications)
        : policy_(std::move(policy)), specifications_(std::move(specifications)) {}

    PolicyViewPtr view() const override { return policy_; }
    std::string title() const override { return "Grantscope"; }
    std::string name() const override { return "policy"; }
    std::string startDirectory() const override { return policy_->startDirectory(); }
    std::optional<std::set<PolicyTerm>> terms() const override { return termsOf(*policy_, specifications_); }
    std::vector<std::string> warnings() const override { return {}; }
    std::vector<std::string> settingsAsWritten() const override {
        return writtenSettingsOf(policy_->inputs());
    }
    Findings mistakes() const override { return lintRules(*policy_, specifications_); }
    std::string_view exposureCheck() const override { return "secret-file"; }
    PolicyPtr ownPolicy() const override { return policy_; }
    ForeignPolicyPtr otherSettings() const override { return nullptr; }

    Decision decideFile(const std::string& real, Access access) const override {
        return policy_->decide(real, access);
    }

    std::vector<ChannelDecision> decideByChannel(const std::string& /*path*/,
                                                 Access /*access*/) const override {
        return {};
    }

    std::string closingAdvice(const std::string& /*path*/) const override { return "Deny it to close it."; }

    Description describe() const override {
        const PolicyInputs& inputs = policy_->inputs();
        std::vector<std::string> presets, files, unsaved, restrictFiles;
        std::ranges::transform(inputs.presets, std::back_inserter(presets), &Preset::name);
        for (const Layer& layer : inputs.layers)
            if (layer.source.starts_with('/'))
                files.push_back(layer.source);
            else if (layer.presets || !layer.entries.empty())
                unsaved.push_back(layer.source);
        std::ranges::transform(inputs.restrictions, std::back_inserter(restrictFiles),
                               [](const Restriction& restriction) { return restriction.layer.source; });
        Description description{"the whole policy", {}, platformTerms()};
        addList(description, "Workspace", {policy_->workspace().value_or("none")});
        description.facts.emplace_back("Presets", presets.empty() ? "none" : joinText(presets, ", "));
        addList(description, "Policy files", files);
        addList(description, "Unsaved changes from", unsaved);
        addList(description, "Restricted by", restrictFiles);
        addList(description, "Specifications", specificationsInUse(inputs, specifications_));
        std::map<std::string, std::vector<std::string>> byKind;
        for (const PolicyTerm& term : termsOf(*policy_, specifications_))
            byKind[term.kind].push_back(term.text);
        for (const auto& [kind, texts] : byKind)
            description.terms.emplace_back(fmt::format("Gets the {}s", kind), joinText(texts, ", "));
        return description;
    }

protected:
    void addList(Description& description, const char* label, std::vector<std::string> values) const {
        for (std::string& value : values)
            value = policy_->machine().abbreviate(value);
        if (!values.empty())
            description.facts.emplace_back(label, joinText(values, ", "));
    }

    LabelledValues platformTerms() const {
        const Platform platform = policy_->inputs().platform;
        if (platform != Platform::Linux)
            return {{"Verdicts for",
                     platform == Platform::MacOs ? "macOS" : "Windows, where they confine no child process"}};
        if (const WallAbilities& wall = abilitiesOf(policy_->inputs().wall); wall.isWeaker())
            return {{"Wall", fmt::format("{}, under which {}", wall.title, joinText(wall.losses, "; "))}};
        return {};
    }

private:
    PolicyPtr policy_;
    std::vector<std::string> specifications_;
};

class InspectedPreset final : public InspectedPolicy {
public:
    InspectedPreset(const Policy& whole, const Preset& preset)
        : InspectedPolicy(presetAlone(whole, preset), {}), preset_(preset) {}

    std::string name() const override { return preset_.name; }

    Findings mistakes() const override {
        Findings findings = InspectedPolicy::mistakes();
        std::erase_if(findings, [this](const Finding& finding) { return finding.source != preset_.name; });
        return findings;
    }

    Description describe() const override {
        Description description{"the preset " + preset_.name, {}, platformTerms()};
        if (!preset_.description.empty())
            description.facts.emplace_back("Meant for", preset_.description);
        addList(description, "Defined in", {preset_.file.empty() ? "Grantscope itself" : preset_.file});
        description.facts.emplace_back("Scope",
                                       "This preset alone, under the credential denylist and the operator's "
                                       "denials; no other preset, grant or workspace");
        return description;
    }

private:
    Preset preset_;
};

} // namespace

InspectedPtr inspect(PolicyPtr policy, std::vector<std::string> specifications) {
    return std::make_shared<const InspectedPolicy>(std::move(policy), std::move(specifications));
}

InspectedPtr inspectPreset(const Policy& policy, const Preset& preset) {
    return std::make_shared<const InspectedPreset>(policy, preset);
}

} // namespace grantscope
