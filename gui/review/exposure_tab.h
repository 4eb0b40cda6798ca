#pragma once

#include "gui/review/review_tabs.h"
#include "model/review/exposure_model.h"

#include <QTimer>

class QCheckBox;
class QTreeView;

namespace grantscope {

/// The real home as a tree of verdicts. Its filter searches the disk, not just the folders that are open.
class ExposureTab : public ReviewTab {
    Q_OBJECT

public:
    ExposureTab(Session& session, DecisionPane& details);

    /// Opens the folders on the way to a path in home, and selects it.
    void goTo(const std::string& path);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);

private:
    class Filter;

    void refresh() override;
    void showCurrent() override;
    void search();
    void denySelected();
    QModelIndex expandTo(const std::string& path);
    QTreeView* tree() const;

    ExposureModel* model_;
    Filter* filter_;
    QCheckBox* readableOnly_;
    Label* searchNote_;
    QAction* grant_;
    QAction* deny_;
    QTimer typing_;
    Job searchJob_;
};

} // namespace grantscope
