#pragma once

#include "engine/base/error.h"
#include "model/common/cell.h"
#include "model/toolchains/source_file.h"

#include <QPlainTextEdit>

namespace KSyntaxHighlighting {
class SyntaxHighlighter;
}

namespace grantscope {

/// Text with colours, line numbers and marked problems.
class CodeEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    struct Mark {
        QTextCursor range; ///< it follows later edits
        QString message;
    };

    CodeEditor(SourceKind kind, const QString& text, QWidget* parent = nullptr);

    /// Unlike toPlainText, it keeps no-break spaces.
    QString exactText() const;

    void setProblems(const std::vector<Problem>& problems, Tone tone);
    const std::vector<Mark>& marks() const { return marks_; }

    void goTo(int position);

    /// The next marked problem after the cursor, or the one before it; it wraps around.
    std::optional<std::size_t> neighbouringMark(bool forwards) const;

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void applyTheme();
    void refreshSelections();
    void placeGutter();
    void paintGutter();
    void shiftLines(bool inwards);
    void startLine();
    void alignNewListItem();

    KSyntaxHighlighting::SyntaxHighlighter* highlighter_;
    QWidget* gutter_;
    std::vector<Mark> marks_;
    Tone markTone_ = Tone::Bad;
};

} // namespace grantscope
