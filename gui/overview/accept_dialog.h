#pragma once

#include "model/overview/findings_table.h"
#include "model/session.h"

#include <QDialog>

class QCheckBox;
class QDateEdit;
class QLineEdit;

namespace grantscope {

class Label;

/// "Accept…": asks for the reason and the last day of one finding, and saves them as a change to undo.
class AcceptDialog : public QDialog {
    Q_OBJECT

public:
    /// The row's cell in `column` has a finding that can be accepted.
    AcceptDialog(Session& session, const FindingsTable& table, const FindingRow& row, std::size_t column,
                 QWidget* parent);

private:
    void showChoices();
    void save();

    Session& session_;
    Finding finding_;
    Findings inOtherSandboxes_;
    QLineEdit* reason_;
    QDateEdit* until_;
    Label* daysLeft_;
    QCheckBox* othersToo_;
    Label* failure_;
    QAction* save_;
};

/// Takes the finding's acceptance back, as a change to undo. `directory` is where its sandbox starts.
void withdrawAcceptance(Session& session, const Finding& finding, const std::string& directory);

} // namespace grantscope
