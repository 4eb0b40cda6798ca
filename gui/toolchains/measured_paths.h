#pragma once

#include "engine/census/path_table.h"
#include "model/census/measurement.h"
#include "model/common/row_table.h"
#include "model/toolchains/tool_preview.h"

#include <QWidget>

class QTableView;

namespace grantscope {

class Label;

/// The paths that this machine's census has measured for the previewed tool, with the policy's verdict on
/// each.
class MeasuredPaths : public QWidget {
    Q_OBJECT

public:
    MeasuredPaths(Session& session, OpenReport& report, const ToolPreview& preview);

    /// Follows the preview's tool, or the lack of one. It can be measured only if it is `runnable`.
    void follow(bool runnable);

signals:
    void grantRequested(const std::string& path, grantscope::Access access);

private:
    class Model : public RowTable<PathRow> {
    public:
        Model() : RowTable({tr("Path"), tr("Verdict")}) {}

    protected:
        Cell cell(const PathRow& row, int column) const override;
    };

    void refresh();
    void measureOrStop();
    void setMeasuring(bool measuring);
    void say(const QString& text, Tone tone);
    const PathRow* currentRow() const;

    Session& session_;
    OpenReport& report_;
    const ToolPreview& preview_;
    std::string tool_;
    bool runnable_ = false;
    bool measuring_ = false;
    Model model_;
    QTableView* table_;
    Label* summary_;
    QAction* measure_;
    QAction* grant_;
    CensusMeasurement measurement_;
    Job requestJob_;
    Job tableJob_;
};

} // namespace grantscope
