#pragma once

#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/policy_view.h"
#include "model/common/row_table.h"

namespace grantscope {

/// Such as `allow host`, in its tone.
Cell hostAccessCell(HostRule::Kind kind);

class HostRulesModel : public RowTable<HostRule> {
public:
    enum Column { Access, Pattern, Source, Note };

    explicit HostRulesModel(QObject* parent = nullptr);

    void show(PolicyViewPtr policy);

protected:
    Cell cell(const HostRule& rule, int column) const override;

private:
    PolicyViewPtr policy_;
};

} // namespace grantscope
