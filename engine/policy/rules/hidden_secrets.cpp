#include "engine/policy/rules/hidden_secrets.h"

#include "engine/policy/files/hidden_before.h"
#include "engine/policy/git/git_index.h"
#include "engine/policy/git/git_protection.h"
#include "engine/policy/git/repository.h"
#include "engine/secrets/inventory.h"
#include "engine/secrets/redaction.h"
#include "engine/secrets/secret_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_set>

namespace grantscope {
namespace {

/// A larger file is refused, and gets no copy.
constexpr std::size_t copySizeLimit = mebibyte;

/// What runs get without the operator asking for it: the roots of presets, and the project.
class DefaultGround {
public:
    explicit DefaultGround(const RuleList& list) {
        // Shelved roots count too, or a restrict file that turns a preset off could uncover a secret under a
        // grant.
        for (const std::vector<Rule>* rules : {&list.rules, &list.shelved})
            for (const Rule& rule : *rules)
                if (rule.admits() && rule.state == RuleState::Active && rule.reason != Reason::Grant &&
                    rule.reason != Reason::Private)
                    add(rule);
    }

    Interest interestIn(const std::string& real) const {
        return holds(real) ? Interest::All : ways_.contains(real) ? Interest::Some : Interest::None;
    }

    bool holds(std::string_view real) const {
        for (; !real.empty(); real = real.substr(0, real.rfind('/')))
            if (roots_.contains(real))
                return true;
        return false;
    }

    std::vector<std::string> searched; ///< the roots that get a walk even outside home
    std::vector<std::string>
        installations; ///< found through PATH and the like, and full of other people's code

private:
    void add(const Rule& rule) {
        roots_.insert(rule.real);
        const bool isProject = rule.reason == Reason::Workspace || rule.reason == Reason::Repository;
        (isProject || rule.isListed ? searched : installations).push_back(rule.real);
        addWayTo(rule.real);
        for (const FollowedLink& link : rule.links)
            addWayTo(link.location);
    }

    void addWayTo(std::string path) {
        while (ways_.insert(path).second)
            path = parentPath(path);
    }

    std::set<std::string, std::less<>> roots_;
    std::unordered_set<std::string> ways_;
};

class SecretHider {
public:
    SecretHider(const PolicyInputs& inputs, RuleList& list)
        : inputs_(inputs), machine_(inputs.machine), list_(list), ground_(list),
          hiddenBefore_(secretsHiddenBefore(machine_)) {}

    void hide() {
        InventoryScope scope{
            .roots = ground_.searched,
            .installations = ground_.installations,
            .alsoExamine = {hiddenBefore_.begin(), hiddenBefore_.end()},
            .interestIn = [this](const std::string& real) { return ground_.interestIn(real); }};
        if (!machine_.isHomeOrAbove(inputs_.workspace))
            scope.workspace = inputs_.workspace;
        for (const std::string& file : gitConfigurationsIn(list_.rules))
            if (ground_.holds(file))
                scope.alsoExamine.push_back(file);
            else
                hideIncludedFile(file);
        const Inventory inventory = takeInventoryOfFiles(machine_, scope);
        for (const Secret& secret : inventory.secrets)
            if (secret.certainty == Certainty::Holds && isOursToHide(secret.path))
                hideFile(secret);
        // A run could give itself the right to look.
        for (const SecretGap& gap : inventory.gaps)
            if (isOursToHide(gap.path) && !isWithin(inputs_.workspace, gap.path))
                deny(gap.path, fmt::format("could not be searched for secrets ({})", gap.why()));
    }

private:
    bool isOursToHide(const std::string& real) {
        bool left = !ground_.holds(real);
        for (Rule& rule : list_.rules) {
            if (rule.admits() && rule.reason == Reason::Grant && rule.inForce() && rule.real == real &&
                ground_.holds(real))
                left = rule.revealsSecret = true;
            left = left || (rule.reason == Reason::Credential && rule.covers(real));
        }
        return !left;
    }

    void hideFile(const Secret& secret) {
        const std::optional<std::string> text = readRegularFile(secret.path, copySizeLimit);
        if (const std::optional<std::string> staged = stagedHashOf(secret.path);
            staged && (!hiddenBefore_.contains(secret.path) || (text && isBlobOf(*staged, *text))))
            return;
        Rule& rule = deny(secret.path, "holds " + secret.holds);
        if (std::optional<std::string> copy =
                text && inputs_.abilities().makesUpPaths ? copyWithoutSecrets(*text) : std::nullopt)
            rule.copy = std::make_shared<const std::string>(std::move(*copy));
    }

    // A CI runner keeps its token in a file outside the checkout, which the repository's configuration
    // includes. Git dies on an included file that it may not read, but skips one that is absent. A copy would
    // open the rest of any file that a repository chose to name.
    void hideIncludedFile(const std::string& real) {
        const std::optional<SecretSighting> secret =
            secretInText(readRegularFile(real, copySizeLimit).value_or(""), Suspicion::Settings);
        if (!secret)
            return;
        bool isSettled = false;
        for (Rule& rule : list_.rules) {
            if (rule.admits() && rule.reason == Reason::Grant && rule.inForce() && rule.real == real)
                isSettled = rule.revealsSecret = true;
            isSettled = isSettled || (rule.kind == RuleKind::Deny && rule.covers(real));
        }
        if (!isSettled)
            deny(real, fmt::format("holds {}", secret->holds)).hidden = true;
    }

    Rule& deny(const std::string& real, std::string why) {
        return list_.add({RuleKind::Deny, Reason::Secret, real, std::string(builtInSource), std::move(why)});
    }

    // Only a repository that a run can read counts, since its history is why a tracked file is not hidden.
    std::optional<std::string> stagedHashOf(const std::string& file) {
        for (std::string top = parentPath(file); ground_.holds(top); top = parentPath(top)) {
            const std::string entry = joinPath(top, ".git");
            if (fileKind(entry) == FileKind::Absent)
                continue;
            const auto [known, fresh] = indexes_.try_emplace(top);
            if (fresh)
                for (GitIndex::Entry& staged :
                     stagedEntriesIn(pathInGitFile(entry, "gitdir:").value_or(entry)))
                    known->second.emplace(std::move(staged.path), std::move(staged.hash));
            const auto found = known->second.find(file.substr(top.size() + 1));
            return found != known->second.end() ? std::optional(found->second) : std::nullopt;
        }
        return std::nullopt;
    }

    const PolicyInputs& inputs_;
    const Machine& machine_;
    RuleList& list_;
    DefaultGround ground_;
    std::set<std::string> hiddenBefore_;
    std::map<std::string, std::unordered_map<std::string, std::string>>
        indexes_; ///< by each repository's top
};

// Without them, npm would fetch a company's package from the default registry, where anyone may own that
// name.
void giveRegistryMappings(const PolicyInputs& inputs, RuleList& list) {
    const auto computes = [](const Preset& preset) { return preset.computes("registry-mappings"); };
    if (std::ranges::none_of(inputs.presets, computes) || !inputs.abilities().makesUpPaths)
        return;
    const std::string file = joinPath(inputs.machine.home(), ".npmrc");
    const auto rule = std::ranges::find(list.rules, file, &Rule::path);
    if (rule == list.rules.end() || rule->state != RuleState::Active)
        return;
    if (std::string mappings = registryMappingsIn(readRegularFile(file, copySizeLimit).value_or(""));
        !mappings.empty()) {
        rule->copy = std::make_shared<const std::string>(std::move(mappings));
        rule->hidden = false;
    }
}

} // namespace

void hideSecrets(const PolicyInputs& inputs, RuleList& list) {
    // Harn, and the other platforms' sandboxes, hand these files over as they are.
    if (inputs.platform != Platform::Linux || std::ranges::any_of(inputs.layers, &Layer::harn))
        return;
    giveRegistryMappings(inputs, list);
    SecretHider(inputs, list).hide();
}

} // namespace grantscope
