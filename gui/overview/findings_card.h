#pragma once

#include "gui/overview/overview_card.h"
#include "model/overview/findings_model.h"
#include "model/overview/since_sign_off.h"

#include <QTimer>
#include <atomic>

class QAbstractItemView;
class QCheckBox;
class QPlainTextEdit;

namespace grantscope {

class FilteredView;

/// The one table of findings, with the reason for the chosen cell and its fix or acceptance.
class FindingsCard : public OverviewCard {
    Q_OBJECT

public:
    explicit FindingsCard(Session& session);

    void refresh() override;
    void rest() override;

    QAbstractItemView* table() const;

signals:
    /// That sandbox on the Policy page, at the path.
    void inspectionRequested(const grantscope::SandboxOptions& sandbox, const std::string& path);
    void editRequested(const std::string& file, int line);
    /// With no name, on our own policy.
    void reportRequested(const grantscope::SandboxOptions& sandbox);
    /// What the table shows. It is null when a search starts, and with the `failure` of one.
    void audited(const grantscope::AuditPtr& audit, const QString& summary, const QString& failure);

private:
    enum class Fix { None, Close, RemoveRule, RemoveSpecification, Edit, Measure };

    struct Choice {
        const FindingRow& row;
        std::size_t column;

        const FindingCell& cell() const { return row.cells[column]; }
    };

    QWidget* makeDetails();
    /// Calls `change`, which resets the model, and then selects the same finding or the one in its place.
    void keepingSelection(const std::function<void()>& change);
    void showTable(FindingsTable found);
    /// The current cell. A finding's path or words stand for the gravest cell of its row.
    std::optional<Choice> choice() const;
    void showChoice();
    Fix fixFor(const Choice& chosen) const;
    void showAcceptanceActions(const Finding* finding);
    void acceptOrWithdraw();
    void accept();
    void report();
    void measure();
    void fix();
    void denyInOurs(const Choice& chosen);
    void removeRule(const Finding& finding);

    FindingsTableModel* model_;
    FilteredView* view_;
    QCheckBox* notes_;
    Label* heading_;
    QPlainTextEdit* why_;
    QAction* inspect_ = nullptr;
    QAction* fix_ = nullptr;
    QAction* accept_ = nullptr; ///< or withdraw
    QAction* changeAcceptance_ = nullptr;
    QAction* report_ = nullptr;
    QAction* measure_ = nullptr;
    std::shared_ptr<std::atomic<std::size_t>> namesSeen_;
    QTimer ticker_;
    Job job_;
};

} // namespace grantscope
