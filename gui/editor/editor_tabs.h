#pragma once

#include "gui/editor/editor_pane.h"

class QMenu;
class QTabWidget;

namespace grantscope {

class EmptyState;

/// The open specifications and policy files, with the commands that make, save and close them.
class EditorTabs : public QWidget {
    Q_OBJECT

public:
    explicit EditorTabs(Session& session);
    ~EditorTabs() override;

    /// Null while nothing is open.
    EditorPane* current() const;

    /// Reads it in the background, and goes to `line` unless that is 0.
    void openFile(const std::string& path, int line = 0);

    /// Asks for a name, then opens a copy of the built-in provider under it.
    void copyBuiltIn(const std::string& provider);

    /// As Page::mayClose.
    bool mayCloseAll(const std::function<void()>& closeAgain);

signals:
    /// Another pane is current, or the current one's state changed.
    void currentChanged();

private:
    QLayout* makeToolBar();
    QMenu* makeNewMenu();

    EditorPane* addPane(SourceContents contents);
    bool showIfOpen(const std::string& path, int line);
    EditorPane* paneAt(int index) const;
    void adopt(const SourceFile& file);
    void refresh();
    void closePane(EditorPane* pane, const std::function<void()>& then = {});

    Session& session_;
    QTabWidget* tabs_;
    MessageBar* failure_;
    EmptyState* empty_ = nullptr;
    QList<QAction*> needDocument_;
    JobQueue reads_;
};

} // namespace grantscope
