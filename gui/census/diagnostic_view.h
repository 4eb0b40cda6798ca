#pragma once

#include "engine/census/diff.h"
#include "model/common/cell.h"

#include <QPlainTextEdit>

namespace grantscope {

/// The output of failed commands, or the difference between two.
class DiagnosticView : public QPlainTextEdit {
public:
    DiagnosticView();

    void showTool(const ToolSummary& tool);

    /// Null for none.
    void showDifference(const CommandDiff* command);

protected:
    void changeEvent(QEvent* event) override;

private:
    void render();

    QList<std::pair<Tone, QString>> lines_;
};

} // namespace grantscope
