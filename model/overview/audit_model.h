#pragma once

#include "engine/policy/policy.h"
#include "engine/review/audit.h"
#include "model/common/cell.h"

#include <QAbstractTableModel>

namespace grantscope {

/// The audit, with our own policy beside the others.
struct AuditMatrix {
    PolicyPtr own;
    Audit audit;
    std::vector<AuditCell> ownCells; ///< one for each secret
};

/// Slow.
AuditMatrix auditBeside(const PolicyPtr& own, const WalkProgress& progress);

/// A row for each secret and a column for each sandbox.
class AuditModel : public QAbstractTableModel {
public:
    enum Column { Secret, Holds, FirstSandbox };

    using QAbstractTableModel::QAbstractTableModel;

    void show(AuditMatrix matrix);
    const Audit& audit() const { return matrix_.audit; }

    /// Null for our own column, the last, and for those before the first sandbox.
    const AuditedSandbox* sandboxAt(int column) const;
    /// Null where the index is no verdict, or the sandbox could not be read.
    const AuditCell* cellAt(const QModelIndex& index) const;
    const AuditedSecret& secretAt(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Cell cell(const QModelIndex& index) const;

    AuditMatrix matrix_;
};

} // namespace grantscope
