#include "engine/review/measured_review.h"

#include "engine/base/text.h"
#include "engine/review/measured_settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

Sight sightAt(const Measurement& measurement, const std::string& path, Sight ifUntried) {
    const auto found = measurement.sights.find(probeKey(path));
    return found != measurement.sights.end() ? found->second : ifUntried;
}

// A file that has come into a store since is as closed as the store's directory was.
std::pair<Sight, std::string> widestSight(const Measurement& measurement, const Secret& secret) {
    const Sight whole = std::min(sightAt(measurement, secret.path, Sight::Unsure), Sight::Unsure);
    std::pair widest(Sight::Absent, secret.path);
    for (const std::string& file : filesToProbe(secret))
        if (const Sight sight = sightAt(measurement, file, whole); sight > widest.first)
            widest = {sight, file};
    return widest;
}

Openness opennessOfSight(Sight sight) {
    return sight > Sight::Unsure    ? Openness::Exposed
           : sight == Sight::Unsure ? Openness::Unknown
                                    : Openness::Closed;
}

std::string_view wordsForSight(Sight sight) {
    switch (sight) {
    case Sight::Absent:
        return "a command could not find it";
    case Sight::Refused:
        return "a command was refused it";
    case Sight::Empty:
        return "a command got an empty stand-in";
    case Sight::StandIn:
        return "a command got a stand-in without the secret";
    case Sight::Unsure:
        return "it was not tried, or what a command got could not be compared with it";
    case Sight::Part:
        return "a command got a changed copy that still holds a secret";
    case Sight::Real:
        break;
    }
    return "a command read the real file";
}

std::string measuredSentence(const Measurement& measurement, Sight sight) {
    return fmt::format("Measured on {}: {}.", measurement.dateAndVersion(), wordsForSight(sight));
}

Decision measuredDecision(const std::string& file, Openness openness, std::string message) {
    const bool open = openness == Openness::Exposed;
    return {.path = file,
            .resolved = realPath(file),
            .verdict = open ? Verdict::Admitted : Verdict::Refused,
            .reason = open ? Reason::Grant : Reason::Unlisted,
            .message = std::move(message)};
}

std::string staleSentence(const Measurement& measurement, const std::vector<std::string>& changed) {
    return fmt::format("The measurement of {} no longer counts, since {} changed.", measurement.date(),
                       joinText(changed, " and "));
}

Finding findingOfUnseenMounts(const std::string& source) {
    return {.severity = Severity::Note,
            .check = "moved-secrets",
            .path = source,
            .source = source,
            .message =
                "The sandbox has no /proc, so a secret was tried only under its own name, $HOME and the "
                "current directory, and not wherever else it may be mounted."};
}

} // namespace

bool shellIsPredictedToRead(const ForeignPolicy& policy, const Secret& secret) {
    return std::ranges::any_of(filesToProbe(secret), [&policy](const std::string& file) {
        const Decision byName = policy.decideByChannel(file, Access::Read).front().decision;
        return byName.reason == Reason::Asks ||
               (realPath(file) == file ? policy.shellReachAt(file) != Reach::None
                                       : byName.verdict == Verdict::Admitted);
    });
}

Confirmation::Confirmation(ForeignPolicyPtr policy) : policy_(std::move(policy)) {
    if (!policy_ || policy_->options().alone)
        return;
    const auto note = [this](Severity severity, const char* check, const std::string& message) {
        findings_.push_back({severity, check, policy_->userFile(), policy_->userFile(), message});
    };
    try {
        if (auto kept =
                keptMeasurement(policy_->machine(), policy_->startDirectory(), measurementNameOf(*policy_)))
            measurement_ = std::make_shared<const Measurement>(std::move(*kept));
    } catch (const Error& error) {
        note(Severity::Warning, "stale-measurement", std::string(error.what()) + " Measure again.");
    }
    if (!measurement_)
        return;
    changed_ = changesBetween(policy_->machine(), measurement_->settings, marksOfSettings(*policy_));
    if (!changed_.empty())
        note(Severity::Note, "stale-measurement", staleSentence(*measurement_, changed_) + " Measure again.");
    else if (!policy_->starts())
        note(Severity::Warning, "disagreement",
             "It ran the probe, although its settings seem to keep it from starting.");
    if (changed_.empty() && !measurement_->sawMounts)
        findings_.push_back(findingOfUnseenMounts(policy_->userFile()));
}

Openness Confirmation::opennessBesideShell(const Secret& secret) const {
    Openness widest = Openness::Closed;
    for (const std::string& file : filesToProbe(secret)) {
        const std::vector<ChannelDecision> channels = policy_->decideByChannel(file, Access::Read);
        for (const ChannelDecision& other : std::span(channels).subspan(1))
            widest = std::max(widest, other.decision.verdict == Verdict::Admitted ? Openness::Exposed
                                      : other.decision.reason == Reason::Asks     ? Openness::Asks
                                                                                  : Openness::Closed);
    }
    return widest;
}

void Confirmation::disagree(const Secret& secret, std::string_view what) {
    const Dialect& dialect = policy_->dialect();
    findings_.push_back({Severity::Warning, "disagreement", secret.path, policy_->userFile(),
                         fmt::format("By the rules of {} {}, {}.", dialect.title, dialect.version, what)});
}

void Confirmation::amend(const Secret& secret, SecretCell& cell) {
    if (!measurement_)
        return;
    const auto [sight, file] = widestSight(*measurement_, secret);
    const Openness found = opennessOfSight(sight);
    const bool foreseen = measurement_->foreseenOpen.contains(probeKey(secret.path));
    if (!changed_.empty()) {
        // The prediction was wrong about this secret once, so it cannot clear it now.
        if (found == Openness::Exposed && !foreseen && cell.openness != Openness::Exposed) {
            cell.openness = Openness::Unknown;
            cell.decision.message =
                "It was readable against the prediction. " + staleSentence(*measurement_, changed_);
            cell.advice = "Measure again.";
            findings_.push_back({Severity::Warning, "unmeasured", secret.path, policy_->userFile(),
                                 cell.decision.message + ' ' + cell.advice});
        }
        return;
    }
    const bool predicted = shellIsPredictedToRead(*policy_, secret);
    // Something besides the settings, such as a link, has opened it since it was measured.
    const bool openedSince = found == Openness::Closed && predicted && !foreseen;
    if (found == Openness::Unknown || openedSince)
        return;
    if (predicted != (found == Openness::Exposed))
        disagree(secret, fmt::format("a command {} read it, but on {} {}", predicted ? "can" : "cannot",
                                     measurement_->date(), wordsForSight(sight)));
    const std::string sentence = measuredSentence(*measurement_, sight);
    if (const Openness beside = std::min(opennessBesideShell(secret), cell.openness); beside > found) {
        cell.openness = beside;
        cell.decision.message += ' ' + sentence;
        return;
    }
    cell.measured = true;
    // Where the agent asks before a command, the probe ran only because its user agreed.
    if (cell.openness == found ||
        (cell.openness == Openness::Asks && predicted && found == Openness::Exposed)) {
        cell.decision.message = sentence + ' ' + cell.decision.message;
        return;
    }
    cell.openness = found;
    cell.decision = measuredDecision(file, found, sentence + " The prediction was otherwise.");
    cell.advice = found == Openness::Exposed ? "Deny it in another way, or move it, and measure again." : "";
}

void Confirmation::addTo(Review& review) const {
    review.measurement = measurement_;
    review.changedSinceMeasured = changed_;
    std::ranges::copy(findings_, std::back_inserter(review.findings));
}

Review reviewOfWrapper(const Machine& machine, Measurement measurement, const Inventory& inventory) {
    Review review;
    review.changedSinceMeasured =
        changesBetween(machine, measurement.settings, markedAgain(measurement.settings));
    const bool stale = !review.changedSinceMeasured.empty();
    const std::string& source = measurement.name;
    for (const Secret& secret : inventory.secrets) {
        const auto [sight, file] = widestSight(measurement, secret);
        const Openness openness = stale ? Openness::Unknown : opennessOfSight(sight);
        const SecretCell& cell = review.cells.emplace_back(SecretCell{
            .openness = openness,
            .decision = measuredDecision(file, openness,
                                         stale ? staleSentence(measurement, review.changedSinceMeasured)
                                               : measuredSentence(measurement, sight)),
            .advice = openness == Openness::Exposed
                          ? "Hide it in that sandbox's own settings, and measure again."
                      : openness == Openness::Unknown ? "Measure again."
                                                      : "",
            .measured = openness != Openness::Unknown});
        const bool holds = secret.certainty == Certainty::Holds;
        const std::string why = cell.decision.message + ' ' + cell.advice;
        if (openness == Openness::Exposed)
            review.findings.push_back(
                {.severity = holds ? Severity::Error : Severity::Note,
                 .check = "exposed-credential",
                 .path = secret.path,
                 .source = source,
                 .message = fmt::format("It {} {}. {}", holds ? "holds" : "may hold", secret.what(), why),
                 .secret = secret});
        else if (openness == Openness::Unknown && holds && !stale)
            review.findings.push_back({Severity::Warning, "unmeasured", secret.path, source, why});
    }
    // A command could change the mode of a directory that refuses it, so only a hidden one is ruled out.
    for (const SecretGap& gap : inventory.gaps)
        if (const Sight sight = sightAt(measurement, gap.path, Sight::Unsure);
            gap.inStore || (sight != Sight::Absent && sight != Sight::Empty))
            review.findings.push_back(
                {.check = "unexamined",
                 .path = gap.path,
                 .source = source,
                 .message = fmt::format("It could not be examined: {}. Make it readable to you.", gap.why()),
                 .gap = gap});
    if (stale)
        review.findings.push_back(
            {Severity::Warning, "stale-measurement", source, source,
             staleSentence(measurement, review.changedSinceMeasured) + " Measure again."});
    else if (!measurement.sawMounts)
        review.findings.push_back(findingOfUnseenMounts(source));
    review.measurement = std::make_shared<const Measurement>(std::move(measurement));
    return review;
}

} // namespace grantscope
