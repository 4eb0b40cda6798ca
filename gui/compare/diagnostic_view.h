#pragma once

#include "engine/census/diff.h"
#include "model/common/cell.h"

#include <QPlainTextEdit>

namespace grantscope {

/// What a tool starts, tries and prints on failing, or the difference between two outputs.
class DiagnosticView : public QPlainTextEdit {
public:
    DiagnosticView();

    void showTool(const ToolSummary& tool);

    void showDifference(const std::vector<DiffLine>& lines);

protected:
    void changeEvent(QEvent* event) override;

private:
    void render();

    QList<std::pair<Tone, QString>> lines_;
};

} // namespace grantscope
