#pragma once

#include "model/session.h"
#include "model/toolchains/source_assistance.h"

#include <QTextCursor>
#include <QWidget>

class QPushButton;
class QTableView;

namespace grantscope {

class CodeEditor;
class FindBar;
class Label;
class MessageBar;

/// One open file: its text, its problems, and what happened to it on disk.
class EditorPane : public QWidget {
    Q_OBJECT

public:
    EditorPane(Session& session, SourceContents contents);
    ~EditorPane() override;

    const SourceFile& file() const { return file_; }
    QString title() const;
    bool unsaved() const;
    bool saving() const { return savesUnderWay_ > 0; }

    /// The result of the last check, which is of the present text unless checking() is true.
    const Specification& checked() const { return checked_; }
    bool checking() const { return pause_.isActive() || checkJob_.running(); }
    int cursorLine() const;
    void goToLine(int line);

    /// These call `then` only once the text is on disk.
    void save(const std::function<void()>& then = {});
    void saveAs(const std::function<void()>& then = {});

    void find();

signals:
    /// The title, the cursor's line or the state of the check.
    void stateChanged();

    /// It has taken over another program's change to the file.
    void reloaded();

private:
    void makeActions();
    QWidget* makeProblemPanel();
    void check();
    void showProblems();
    void stepToProblem(bool forwards);
    std::optional<std::pair<QTextCursor, QString>> correction() const;
    void offerCorrection();
    void writeTo(const std::string& path, SourceFile::OnConflict onConflict,
                 const std::function<void()>& then);
    std::string placeToKeep(const std::string& former, const SavedEdit& saved) const;
    void showConflict();
    void reload();

    Session& session_;
    SourceFile file_;
    CodeEditor* editor_;
    FindBar* findBar_;
    MessageBar* notice_;
    Label* summary_;
    QTableView* problemView_;
    QWidget* problemControls_;
    QPushButton* correctButton_ = nullptr;
    QAction* correct_ = nullptr;
    QAction* reload_ = nullptr;
    QAction* overwrite_ = nullptr;
    ProblemTable problems_;
    Specification checked_;
    QString checkedText_;
    int savesUnderWay_ = 0;
    QTimer pause_;
    Job checkJob_;
};

} // namespace grantscope
