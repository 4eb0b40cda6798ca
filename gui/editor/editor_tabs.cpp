#include "gui/editor/editor_tabs.h"

#include "engine/toolchain/templates.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"
#include "model/toolchains/provider_table.h"

#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <QTabBar>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace grantscope {

EditorTabs::EditorTabs(Session& session)
    : session_(session), tabs_(new QTabWidget), failure_(new MessageBar) {
    failure_->setObjectName("editorFailure");
    tabs_->setObjectName("documents");
    tabs_->setAccessibleName(tr("Open files"));
    tabs_->setDocumentMode(true);
    tabs_->setElideMode(Qt::ElideMiddle);
    connect(tabs_, &QTabWidget::currentChanged, this, &EditorTabs::refresh);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(makeToolBar());
    layout->addWidget(failure_);
    layout->addWidget(tabs_, 1);
    layout->addWidget(empty_, 1);
    refresh();
}

EditorTabs::~EditorTabs() {
    tabs_->disconnect(this); // it announces each tab that it destroys
}

QLayout* EditorTabs::makeToolBar() {
    auto* create = new QPushButton(tr("New"));
    create->setMenu(makeNewMenu());
    QAction* open = makeAction(this, "openDocument", tr("Open…"), {}, [this] {
        chooseFile(this, tr("Open in the editor"),
                   tr("Specifications and policies (*.yaml *.yml *.json *.jsonnet)"),
                   [this](const std::string& path) { openFile(path); });
    });
    QAction* start = makeAction(this, "newDocument", tr("New from a template"), QKeySequence::New);
    connect(start, &QAction::triggered, create->menu()->actions().at(0), &QAction::trigger);
    empty_ = new EmptyState(
        tr("Write a toolchain specification"),
        tr("Mistakes are marked as you type, and the panel beside the editor shows exactly what "
           "each tool would run. Policy files open here too."),
        {start, open});

    const auto command = [this](const char* name, const QString& text, const QKeySequence& key,
                                const std::function<void()>& act) {
        return needDocument_.emplace_back(makeAction(this, name, text, key, act));
    };
    command("closeDocument", tr("Close"), QKeySequence(Qt::CTRL | Qt::Key_W),
            [this] { closePane(current()); });
    auto* row = new QHBoxLayout;
    row->addWidget(create);
    row->addWidget(makeButton(open));
    row->addWidget(
        makeButton(command("saveDocument", tr("Save"), QKeySequence::Save, [this] { current()->save(); })));
    row->addWidget(
        makeButton(command("saveDocumentAs", tr("Save as…"), QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_S),
                           [this] { current()->saveAs(); })));
    row->addStretch();
    return row;
}

QMenu* EditorTabs::makeNewMenu() {
    auto* menu = new QMenu(this);
    for (const SpecificationTemplate& each : specificationTemplates())
        menu->addAction(QString::fromStdString(each.title), this, [this, text = each.text] {
            addPane({SourceKind::Specification, text});
        });
    menu->addSeparator();
    for (const std::string& name : builtInProviderNames())
        menu->addAction(tr("A copy of the built-in %1…").arg(displayText(name)), this,
                        [this, name] { copyBuiltIn(name); });
    return menu;
}

void EditorTabs::copyBuiltIn(const std::string& provider) {
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Copy a built-in provider"));
    dialog->setLabelText(tr("A name for the copy. Its tools, mount and facts take it too:"));
    dialog->setTextValue("my_" + displayText(provider));
    auto* field = dialog->findChild<QLineEdit*>();
    field->setValidator(
        new QRegularExpressionValidator(QRegularExpression("[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"), field));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, provider](const QString& name) {
        addPane({SourceKind::Specification, copyOfBuiltIn(provider, name.toStdString())});
    });
    dialog->open();
}

EditorPane* EditorTabs::paneAt(int index) const {
    return static_cast<EditorPane*>(tabs_->widget(index));
}

EditorPane* EditorTabs::current() const {
    return paneAt(tabs_->currentIndex());
}

bool EditorTabs::showIfOpen(const std::string& path, int line) {
    for (int index = 0; index < tabs_->count(); ++index) {
        const std::string& open = paneAt(index)->file().path();
        if (open.empty() || realPath(open) != realPath(path))
            continue;
        tabs_->setCurrentIndex(index);
        current()->setFocus();
        if (line > 0)
            current()->goToLine(line);
        return true;
    }
    return false;
}

void EditorTabs::openFile(const std::string& path, int line) {
    failure_->clear();
    if (showIfOpen(path, line))
        return;
    reads_.add([path] { return readSource(path); },
               [this, line](SourceContents contents) {
                   if (showIfOpen(contents.path, line)) // asked for twice
                       return;
                   EditorPane* pane = addPane(std::move(contents));
                   adopt(pane->file());
                   if (line > 0)
                       pane->goToLine(line);
               },
               [this](const QString& message) { failure_->showMessage(Tone::Bad, message); });
}

EditorPane* EditorTabs::addPane(SourceContents contents) {
    auto* pane = new EditorPane(session_, std::move(contents));
    connect(pane, &EditorPane::stateChanged, this, &EditorTabs::refresh);
    connect(pane, &EditorPane::reloaded, this, [this, pane] { adopt(pane->file()); });
    auto* close = new QToolButton;
    close->setIcon(themedIcon("close", Tone::Muted));
    close->setAutoRaise(true);
    close->setFixedSize(20, 20);
    close->setAccessibleName(tr("Close the file"));
    connect(close, &QToolButton::clicked, this, [this, pane] { closePane(pane); });
    tabs_->setCurrentIndex(tabs_->addTab(pane, {}));
    tabs_->tabBar()->setTabButton(tabs_->currentIndex(), QTabBar::RightSide, close);
    pane->setFocus();
    return pane;
}

// What is on disk takes effect on every page.
void EditorTabs::adopt(const SourceFile& file) {
    if (file.kind() == SourceKind::Specification)
        session_.setSpecificationLoaded(file.path(), true);
    else
        session_.reload();
}

void EditorTabs::refresh() {
    for (int index = 0; index < tabs_->count(); ++index) {
        const EditorPane* pane = paneAt(index);
        tabs_->setTabText(index, withoutMnemonics(pane->title()) + (pane->unsaved() ? " *" : ""));
        tabs_->setTabToolTip(index, plainToolTip(displayPath(session_.machine(), pane->file().path())));
    }
    const bool any = current() != nullptr;
    tabs_->setVisible(any);
    empty_->setVisible(!any);
    for (QAction* action : needDocument_)
        action->setEnabled(any);
    passFocus(this, current());
    emit currentChanged();
}

void EditorTabs::closePane(EditorPane* pane, const std::function<void()>& then) {
    const auto drop = [this, pane, then] {
        tabs_->removeTab(tabs_->indexOf(pane));
        pane->deleteLater();
        if (then)
            QTimer::singleShot(0, this, then); // once the dialog that led here has closed
    };
    if (!pane->unsaved())
        return drop();
    if (pane->saving() && !pane->file().path().empty())
        return pane->save(drop);
    tabs_->setCurrentWidget(pane);
    auto* question = new QMessageBox(QMessageBox::NoIcon, tr("Unsaved changes"),
                                     tr("Save the changes to %1?").arg(pane->title()),
                                     QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
    question->setTextFormat(Qt::PlainText);
    question->setAttribute(Qt::WA_DeleteOnClose);
    connect(question, &QMessageBox::finished, pane, [pane, drop](int answer) {
        if (answer == QMessageBox::Save)
            pane->save(drop);
        else if (answer == QMessageBox::Discard)
            drop();
    });
    question->open();
}

bool EditorTabs::mayCloseAll(const std::function<void()>& closeAgain) {
    for (int index = 0; index < tabs_->count(); ++index) {
        if (paneAt(index)->unsaved()) {
            closePane(paneAt(index), closeAgain);
            return false;
        }
    }
    return true;
}

} // namespace grantscope
