#pragma once

#include "engine/actions/measuring.h"
#include "model/common/job.h"
#include "model/overview/findings_table.h"

#include <QDialog>

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;
class QRadioButton;

namespace grantscope {

class MessageBar;

/// Measures another sandbox in one of the three ways that `audit` has, or forgets a measurement.
class ProbeDialog : public QDialog {
    Q_OBJECT

public:
    /// It starts with the way that suits the column `chosen`.
    ProbeDialog(PolicyPtr own, std::vector<SandboxColumn> columns, std::size_t chosen, QWidget* parent);

signals:
    /// A measurement was kept or removed.
    void measurementsChanged();

private:
    /// Gets a fresh audit of this machine, on another thread.
    using Work = std::function<void(Audit&, const ProbeLimits&)>;

    QWidget* makeAgentControls();
    QPushButton* makeForgetButton();
    void preselect(const SandboxColumn& column);
    void updateControls();
    void start(const QString& progress, Work work, std::function<void()> done);
    void measure();
    Work confirming() const;
    void saveScript(const std::string& file);

    PolicyPtr own_;
    std::vector<SandboxColumn> columns_;
    QRadioButton* confirm_;
    QRadioButton* through_;
    QRadioButton* inside_;
    QLineEdit* command_;
    QComboBox* agent_;
    QPlainTextEdit* output_;
    QWidget* agentControls_ = nullptr;
    QWidget* ways_;
    MessageBar* message_;
    QAction* measure_;
    Job job_;
};

} // namespace grantscope
