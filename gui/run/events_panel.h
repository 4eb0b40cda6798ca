#pragma once

#include "model/run/events_model.h"

#include <QWidget>

class QCheckBox;
class QSplitter;

namespace grantscope {

class DecisionPane;
class FilteredView;
class Label;

/// The live table of a run's attempts, beside the explanation of the selected one.
class EventsPanel : public QWidget {
    Q_OBJECT

public:
    EventsPanel(Session& session, EventsModel& model);

    void setEmptyMessage(const QString& title, const QString& text);

    /// Beside the changed files there is less room, so the explanation goes beneath the table, when there is
    /// one.
    void setNarrow(bool narrow);

    /// Unfolds the absent paths and narrowed listings.
    void showQuietRows(bool shown);

    /// Unless a row is selected: the first refusal that a grant could lift, or else the first row.
    void selectLikeliestCause(std::string_view output);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);
    void message(grantscope::Tone tone, const QString& text);

private:
    QCheckBox* makeSwitch(const char* name, Prominence prominence);
    void showCounts();
    QWidget* makeDetailsColumn();
    std::size_t selectedCount() const;
    void explainCurrent();
    void placeDetails();
    void changeSelected(bool deny);
    void expectSelected();
    void saveRows(const std::string& file);

    Session& session_;
    EventsModel& model_;
    FilteredView* table_;
    DecisionPane* details_;
    Label* refused_;
    QCheckBox* quiet_;
    QCheckBox* admitted_;
    QAction* grantSelected_ = nullptr;
    QAction* denySelected_ = nullptr;
    QAction* expect_ = nullptr;
    QAction* save_ = nullptr;
    QWidget* selectionButtons_ = nullptr;
    QSplitter* splitter_ = nullptr;
    bool narrow_ = false;
    bool following_ = true;
    Job saveJob_;
};

} // namespace grantscope
