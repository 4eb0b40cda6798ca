#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/review/review_tables.h"
#include "model/session.h"

// Tabs of the Policy page. Each explains its selected row in the details pane.
namespace grantscope {

class DecisionPane;

/// A tab that reads the disk again whenever it comes into view, or the policy changes while it shows.
class ReviewTab : public FilteredView {
    Q_OBJECT

protected:
    ReviewTab(QAbstractItemView* view, const char* name, Session& session, DecisionPane& details);

    void showEvent(QShowEvent* event) override;

    /// An action on the selected row, in its menu and as a button.
    QAction* addRowAction(const char* name, const QString& text, std::function<void()> act);

    virtual void refresh() = 0;
    virtual void showCurrent() = 0;

    Session& session() const { return session_; }
    DecisionPane& details() const { return details_; }

private:
    Session& session_;
    DecisionPane& details_;
};

class LintTab : public ReviewTab {
    Q_OBJECT

public:
    LintTab(Session& session, DecisionPane& details);

signals:
    void editRequested(const std::string& file, int line);

private:
    void refresh() override;
    void showCurrent() override;
    std::vector<Finding> selectedToMend() const;
    void closeExposed();
    void mend();

    FindingsModel* model_;
    QAction* edit_;
    QAction* mend_;
    Job job_;
};

class HomesTab : public ReviewTab {
    Q_OBJECT

public:
    HomesTab(Session& session, DecisionPane& details);

signals:
    void editRequested(const std::string& file, int line);

private:
    void refresh() override;
    void showCurrent() override;

    HomesModel* model_;
    QAction* edit_;
    Job job_;
};

} // namespace grantscope
