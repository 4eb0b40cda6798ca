#pragma once

#include "model/open_report.h"
#include "model/policy/host_tables.h"
#include "model/review/review_tables.h"
#include "model/session.h"

#include <QDialog>

class QCheckBox;
class QComboBox;

namespace grantscope {

class Label;

/// The paths and tools that gain or lose access between another policy and the open one.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    CompareDialog(Session& session, ReportPtr report, QWidget* parent);

    void compareWithFile(const std::string& file);

private:
    QLayout* makeChoiceRow();
    void compare();
    void showDiff(PolicyDiff diff);

    Session& session_;
    ReportPtr report_;
    QComboBox* other_;
    QCheckBox* reversed_;
    Label* summary_;
    QWidget* tables_;
    PathChangesModel* paths_;
    ToolChangesModel* tools_;
    HostChangesModel* hosts_ = new HostChangesModel(this);
    QWidget* hostsView_ = nullptr;
    Job job_;
};

} // namespace grantscope
