#pragma once

#include "model/open_report.h"
#include "model/session.h"

#include <QDialog>

class QCheckBox;
class QComboBox;

namespace grantscope {

class ComparisonView;

/// The paths and tools that gain or lose access between another policy and the open one.
class CompareDialog : public QDialog {
    Q_OBJECT

public:
    CompareDialog(Session& session, ReportPtr report, QWidget* parent);

    void compareWithFile(const std::string& file);

private:
    QLayout* makeChoiceRow();
    void compare();

    Session& session_;
    ReportPtr report_;
    QComboBox* other_;
    QCheckBox* reversed_;
    ComparisonView* view_;
    Job job_;
};

} // namespace grantscope
