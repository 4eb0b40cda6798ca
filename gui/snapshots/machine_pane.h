#pragma once

#include "model/compare/compared.h"
#include "model/session.h"
#include "model/snapshots/snapshot_tables.h"

#include <QWidget>

class QTabWidget;

namespace grantscope {

class ComparisonView;
class DecisionPane;
class FilteredView;
class Label;

/// One machine of a folder of snapshots: what needs attention on it, and what has changed.
class MachinePane : public QWidget {
    Q_OBJECT

public:
    explicit MachinePane(Session& session);

    /// `machine` is one of the summary's, or null for none.
    void showMachine(const TeamSummaryPtr& summary, const TeamMachine* machine);
    void showChangesTab(bool changes);

private:
    void fill(const TeamSummaryPtr& summary, std::vector<AttentionItem> items, const ComparedPtr& compared);
    void showItem();

    Session& session_;
    Label* title_;
    Label* description_;
    QTabWidget* tabs_;
    AttentionModel* items_;
    FilteredView* findings_;
    DecisionPane* details_;
    ComparisonView* changes_ = nullptr; ///< made when its tab is first shown
    ComparedPtr compared_;
    Job job_;
};

} // namespace grantscope
