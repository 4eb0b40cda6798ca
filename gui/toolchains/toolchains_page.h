#pragma once

#include "gui/widgets/page.h"
#include "model/open_report.h"
#include "model/toolchains/provider_table.h"
#include "model/toolchains/tool_preview.h"

class QTableView;

namespace grantscope {

class EditorTabs;
class OutlineView;
class ToolPanel;

/// Providers, the editor, and a preview of the provider last selected in the one or edited in the other.
class ToolchainsPage : public Page {
    Q_OBJECT

public:
    ToolchainsPage(Session& session, OpenReport& report);

    /// Opens a specification, or a policy file, in the editor.
    void openDocument(const std::string& file, int line = 0);

    bool mayClose(const std::function<void()>& closeAgain) override;
    void startFinding() override;

private:
    QWidget* makeProviderColumn();
    const ProviderRow* selectedRow() const;
    void followSurvey();
    void followSelection();
    void followEditor();
    void showDetails();
    void updateRowActions();
    void editSelected();

    Session& session_;
    ProviderTable providers_;
    ToolPreview preview_;
    QTableView* table_;
    OutlineView* details_;
    EditorTabs* editors_;
    ToolPanel* tool_;
    QAction* edit_ = nullptr;
    QAction* unload_ = nullptr;
    bool followsEditor_ = false;
    std::pair<const void*, int> editorPlace_; ///< the pane and the cursor's line, when last followed
    std::string toolAtCursor_;
};

} // namespace grantscope
