#pragma once

#include "gui/editor/code_editor.h"

#include <QCompleter>
#include <QStandardItemModel>

namespace grantscope {

/// Offers keys and values while typing, and on request.
class CompletionPopup : public QCompleter {
    Q_OBJECT

public:
    CompletionPopup(SourceKind kind, CodeEditor* editor);

    /// Shows what fits at the cursor. Unless `requested`, only once a word has been begun.
    void offer(bool requested);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTextCursor wordBeingTyped() const;
    void accept(const QModelIndex& index);

    SourceKind kind_;
    CodeEditor* editor_;
    QStandardItemModel suggestions_;
    bool typed_ = false;
};

} // namespace grantscope
