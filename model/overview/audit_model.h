#pragma once

#include "engine/policy/policy.h"
#include "engine/review/audit.h"
#include "model/common/cell.h"

#include <QAbstractTableModel>

namespace grantscope {

/// The audit, with our own policy beside the others. It is slow, but searches nothing where no other is set
/// up.
Audit auditBeside(const PolicyPtr& own, const WalkProgress& progress);

/// A row for each secret and a column for each sandbox.
class AuditModel : public QAbstractTableModel {
public:
    enum Column { Path, Holds, FirstSandbox };

    using QAbstractTableModel::QAbstractTableModel;

    /// Files that only may hold a secret have rows if `uncertainToo`.
    void show(std::shared_ptr<const Audit> audit, bool uncertainToo);
    const Audit& audit() const { return *audit_; }

    /// Null for our own column, the last, and for those before the first sandbox.
    const AuditedSandbox* sandboxAt(int column) const;
    /// Null where the index is no verdict, or the sandbox could not be read.
    const SecretCell* cellAt(const QModelIndex& index) const;
    const Secret& secretAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Cell cell(const QModelIndex& index) const;

    std::shared_ptr<const Audit> audit_ = std::make_shared<const Audit>();
    std::vector<std::size_t> rows_; ///< positions in the inventory, the most open first
};

} // namespace grantscope
