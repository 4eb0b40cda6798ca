#pragma once

#include "engine/policy/variables/variables.h"
#include "model/common/row_table.h"

namespace grantscope {

struct VariableRow {
    VariableRuling ruling;
    QString why;
    bool looksLikeToken = false;
};

class VariablesModel : public RowTable<VariableRow> {
public:
    enum Column { Name, Verdict, Why };

    explicit VariablesModel(QObject* parent = nullptr);

    void show(const Policy& policy);

protected:
    Cell cell(const VariableRow& row, int column) const override;
};

} // namespace grantscope
