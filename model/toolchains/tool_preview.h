#pragma once

#include "engine/toolchain/tool_plan.h"
#include "model/run/run_order.h"
#include "model/session.h"

namespace grantscope {

/// What one call of a tool would run under the session's policy. It is worked out in the background.
class ToolPreview : public QObject {
    Q_OBJECT

public:
    struct Plans {
        std::optional<ToolPlan> tool; ///< nothing while an argument is wrong
        std::optional<RunPlan> run;
        QString obstacle; ///< why it cannot run, if it cannot
    };

    explicit ToolPreview(Session& session);

    /// Null for none. Otherwise providerDiscovered follows, and the call is to be set again.
    void setProvider(ProviderPtr provider);
    void setCall(const std::string& tool, ToolArguments arguments);

    const ProviderPtr& provider() const { return provider_; }

    /// Null until the first providerDiscovered.
    const std::shared_ptr<const Discovered>& discovered() const { return discovered_; }
    const Tool* tool() const;
    const ToolArguments& arguments() const { return arguments_; }
    const Plans& plans() const { return plans_; }

    /// Nothing while there is an obstacle, or a new provider is being discovered.
    std::optional<RunOrder> order() const;

signals:
    void providerDiscovered();
    void planned();

private:
    void discover();

    Session& session_;
    ProviderPtr provider_;
    std::shared_ptr<const Discovered> discovered_;
    std::string toolName_;
    ToolArguments arguments_;
    Plans plans_;
    Job discoveryJob_;
    Job planJob_;
};

/// The items of a list typed on one line: spaces part them, unless quoted as in a shell.
std::vector<std::string> splitListItems(const QString& line);

} // namespace grantscope
