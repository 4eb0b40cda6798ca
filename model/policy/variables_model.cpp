#include "model/policy/variables_model.h"

#include "model/common/text.h"

namespace grantscope {

VariablesModel::VariablesModel(QObject* parent)
    : RowTable({tr("Variable"), tr("In a run"), tr("Why")}, parent) {}

void VariablesModel::show(const Policy& policy) {
    std::vector<VariableRow> shown;
    for (const VariableRuling& ruling : describeVariables(policy)) {
        VariableRow& row = shown.emplace_back(VariableRow{ruling, displayText(ruling.why(policy.machine())),
                                                          looksLikeToken(policy.machine(), ruling.name)});
        if (row.looksLikeToken)
            row.why += tr("; it looks like a token");
        if (!ruling.isSet)
            row.why += tr("; it is not set now");
    }
    updateRows(std::move(shown), [](const VariableRow& row) { return row.ruling.name; });
}

Cell VariablesModel::cell(const VariableRow& row, int column) const {
    const bool passes = row.ruling.passes();
    if (column == Name)
        return {displayText(row.ruling.name)};
    if (column == Verdict)
        return verdictCell(passes ? grantscope::Verdict::Admitted : grantscope::Verdict::Refused);
    return proseCell(row.why, passes && row.looksLikeToken ? Tone::Warning : Tone::Muted);
}

} // namespace grantscope
