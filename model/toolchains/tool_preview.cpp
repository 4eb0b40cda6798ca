#include "model/toolchains/tool_preview.h"

#include "engine/base/text.h"
#include "model/common/text.h"

#include <QRegularExpression>

namespace grantscope {
namespace {

ToolPreview::Plans planPreview(const Policy& policy, const Discovered& discovered, const Tool& tool,
                               const ToolArguments& arguments) {
    ToolPreview::Plans plans;
    std::optional<std::string> obstacle = discovered.refusal(tool);
    try {
        const ToolPlan& plan = plans.tool.emplace(planTool(policy, discovered, tool, arguments));
        PolicyInputs inputs = policy.inputs();
        inputs.platform = Platform::Linux;
        plans.run = prepareRun(std::move(inputs), plan.appliedTo({.streams = Streams::Terminal})).plan;
    } catch (const Error& error) {
        obstacle = obstacle.value_or(error.what());
    }
    plans.obstacle = displaySentence(obstacle.value_or(""));
    return plans;
}

} // namespace

ToolPreview::ToolPreview(Session& session) : session_(session) {
    connect(&session, &Session::policyChanged, this, &ToolPreview::discover);
}

void ToolPreview::setProvider(ProviderPtr provider) {
    provider_ = std::move(provider);
    discover();
}

void ToolPreview::discover() {
    planJob_.cancel();
    if (!provider_ || !session_.policy()) {
        discoveryJob_.cancel();
        discovered_.reset();
        plans_ = {};
        return;
    }
    discoveryJob_.start(
        [policy = session_.policy(), provider = provider_](const std::stop_token& /*stop*/) {
            return std::make_shared<const Discovered>(
                discoverProvider(*policy, provider, DiscoveryScope::Everything));
        },
        [this](std::shared_ptr<const Discovered> discovered) {
            discovered_ = std::move(discovered);
            emit providerDiscovered();
        },
        session_.asProblem());
}

const Tool* ToolPreview::tool() const {
    return discovered_ ? findNamed(discovered_->provider->tools, toolName_) : nullptr;
}

void ToolPreview::setCall(const std::string& name, ToolArguments arguments) {
    toolName_ = name;
    arguments_ = std::move(arguments);
    if (tool() == nullptr)
        return planJob_.cancel();
    planJob_.start(
        [policy = session_.policy(), discovered = discovered_, chosen = tool(), given = arguments_](
            const std::stop_token& /*stop*/) { return planPreview(*policy, *discovered, *chosen, given); },
        [this](Plans plans) {
            plans_ = std::move(plans);
            emit planned();
        },
        [this](const QString& failure) {
            plans_ = {.obstacle = failure};
            emit planned();
        });
}

std::optional<RunOrder> ToolPreview::order() const {
    if (tool() == nullptr || discovered_->provider != provider_ || !plans_.run || !plans_.obstacle.isEmpty())
        return std::nullopt;
    std::vector<std::string> words{toolName_};
    for (const auto& [name, items] : arguments_)
        for (const std::string& item : items)
            words.push_back((name + '=').append(shellQuote(item)));
    // Each run discovers anew, since the files may have changed since the preview.
    return RunOrder{
        displayText(joinText(words, " ")), [provider = provider_, chosen = tool(), given = arguments_](
                                               const PolicyInputs& inputs, RunRequest& request) {
            const Policy policy(inputs);
            const Discovered discovered = discoverProvider(policy, provider, DiscoveryScope::Tools);
            if (const std::optional<std::string> refusal = discovered.refusal(*chosen))
                throw Error(*refusal);
            const ToolPlan plan = planTool(policy, discovered, *chosen, given);
            request = plan.appliedTo(std::move(request));
        }};
}

std::vector<std::string> splitListItems(const QString& line) {
    static const QRegularExpression piece(R"re('([^']*)'?|"([^"]*)"?|\\([\s'"\\])|([^\s'"]))re");
    QStringList items;
    qsizetype end = -1;
    for (const QRegularExpressionMatch& match : piece.globalMatch(line)) {
        if (match.capturedStart() != end)
            items.append(QString());
        items.last() += match.captured(match.lastCapturedIndex());
        end = match.capturedEnd();
    }
    std::vector<std::string> result;
    for (const QString& item : items)
        result.push_back(item.toStdString());
    return result;
}

} // namespace grantscope
