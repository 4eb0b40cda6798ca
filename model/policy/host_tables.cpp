#include "model/policy/host_tables.h"

#include "engine/policy/why.h"
#include "model/common/text.h"

namespace grantscope {

Cell hostAccessCell(HostRule::Kind kind) {
    return {displayText(nameOf(kind)), kind == HostRule::Kind::Deny ? Tone::Muted : Tone::Info, true};
}

HostRulesModel::HostRulesModel(QObject* parent)
    : RowTable({tr("Access"), tr("Host"), tr("Source"), tr("Why")}, parent) {}

void HostRulesModel::show(PolicyViewPtr policy) {
    policy_ = std::move(policy);
    updateRows(policy_->hosts().rules, &HostRule::written);
}

Cell HostRulesModel::cell(const HostRule& rule, int column) const {
    switch (column) {
    case Access:
        return hostAccessCell(rule.kind);
    case Pattern:
        return {displayText(rule.pattern.text())};
    case Source:
        return {displayText(sourceWords(*policy_, rule.source))};
    default:
        return proseCell(displayText(rule.note));
    }
}

} // namespace grantscope
