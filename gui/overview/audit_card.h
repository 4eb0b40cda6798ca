#pragma once

#include "gui/overview/searching_card.h"
#include "model/overview/audit_model.h"

namespace grantscope {

/// The other sandboxes that are set up here, against the secrets here. It hides where there is none.
class AuditCard : public SearchingCard {
    Q_OBJECT

public:
    explicit AuditCard(Session& session);

    void refresh() override;

signals:
    /// That sandbox on the Policy page, at the path's row.
    void inspectionRequested(const std::string& sandbox, const std::string& path);

private:
    void showAudit();
    void showCurrent();
    void inspect();
    void closeCurrent();
    QModelIndex gravestIn(int firstRow, int lastRow) const;
    QModelIndex currentVerdict() const;

    std::shared_ptr<const Audit> audit_;
    AuditModel* model_;
    QAction* inspect_;
    QAction* close_;
    QTableView* table_;
    Label* why_;
    Label* warnings_;
};

} // namespace grantscope
