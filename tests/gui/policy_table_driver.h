#pragma once

#include "gui/policy/policy_table.h"
#include "gui/widgets/decision_pane.h"
#include "tests/gui/window_fixture.h"

#include <QLineEdit>

namespace grantscope::test {

inline void waitForPolicyTable(const WindowFixture& app) {
    const PolicyTableModel& model = app.find<PolicyTable>()->model();
    waitUntil([&model] { return model.lines().source && !model.busy(); }, "the policy's table");
}

inline void filterPolicyTable(const WindowFixture& app, const QString& text) {
    app.find<QLineEdit>("askPath")->setText(text);
    waitForPolicyTable(app);
}

/// The first line that holds `part`, as `path | read | write | tools | why`.
inline QString policyLine(const WindowFixture& app, const QString& part) {
    return app.row("policyTable", part);
}

inline QString policyDetails(const WindowFixture& app) {
    return app.find<DecisionPane>()->text();
}

} // namespace grantscope::test
