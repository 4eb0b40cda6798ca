#pragma once

#include "model/review/review_tables.h"
#include "model/session.h"

#include <QDialog>

class QComboBox;
class QPlainTextEdit;

namespace grantscope {

class MessageBar;

/// The open policy in another sandbox's format, beside what that loses or widens.
class ExportDialog : public QDialog {
    Q_OBJECT

public:
    ExportDialog(Session& session, QWidget* parent);

    void saveAs(const std::string& file);

private:
    const ExportFormat& format() const;
    void generate();
    void showExport(Export exported);
    void askWhereToSave();

    Session& session_;
    Export exported_;
    QComboBox* format_;
    MessageBar* message_;
    ExportNotesModel* notes_;
    QPlainTextEdit* text_;
    QAction* copy_;
    QAction* merge_;
    QAction* save_;
    Job job_;
    Job saveJob_;
};

} // namespace grantscope
