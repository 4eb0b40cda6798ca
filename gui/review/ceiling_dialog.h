#pragma once

#include "model/session.h"

#include <QDialog>

class QComboBox;

namespace grantscope {

class ComparisonView;

/// Whether the open policy, or the sandbox being shown, stays within a ceiling. It follows every edit.
class CeilingDialog : public QDialog {
    Q_OBJECT

public:
    CeilingDialog(Session& session, QWidget* parent);

    void checkWithinFile(const std::string& file);

private:
    QLayout* makeChoiceRow();
    void check();

    Session& session_;
    QComboBox* ceilings_;
    ComparisonView* view_;
    Job job_;
};

} // namespace grantscope
