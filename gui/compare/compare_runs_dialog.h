#pragma once

#include "engine/actions/project_state.h"
#include "model/session.h"

#include <QDialog>

class QComboBox;

namespace grantscope {

class ComparisonView;

/// What one of two recorded runs tried or changed, and the other did not.
class CompareRunsDialog : public QDialog {
    Q_OBJECT

public:
    /// `runs` are the newest first, and at least two. It starts with the last two.
    CompareRunsDialog(Session& session, ProjectState project, std::vector<PastRun> runs, QWidget* parent);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);

private:
    void compare(bool sameSides);

    Session& session_;
    ProjectState project_;
    std::vector<PastRun> runs_;
    std::array<QComboBox*, 2> sides_{};
    ComparisonView* view_;
    Job job_;
};

} // namespace grantscope
