#include "gui/editor/editor_pane.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"
#include "gui/editor/code_editor.h"
#include "gui/editor/completion_popup.h"
#include "gui/editor/find_bar.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"
#include "model/review/sandbox_files.h"
#include "model/toolchains/provider_table.h"

#include <QHeaderView>
#include <QPushButton>
#include <QTextBlock>
#include <QVBoxLayout>

namespace grantscope {

EditorPane::EditorPane(Session& session, SourceContents contents)
    : session_(session), file_(std::move(contents)), editor_(new CodeEditor(file_.kind(), file_.text())),
      findBar_(new FindBar(editor_)), notice_(new MessageBar), summary_(makeHeading({})),
      problemView_(makeTable(tr("Problems"))), problemControls_(new QWidget) {
    notice_->setObjectName("editorNotice");
    makeActions();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->setSpacing(4);
    layout->addWidget(notice_);
    layout->addWidget(editor_, 1);
    layout->addWidget(findBar_);
    layout->addWidget(makeProblemPanel());
    passFocus(this, editor_);

    pause_.setSingleShot(true);
    pause_.setInterval(150);
    connect(&pause_, &QTimer::timeout, this, &EditorPane::check);
    connect(editor_, &QPlainTextEdit::textChanged, this, [this] {
        if (!checking() && editor_->exactText() == checkedText_)
            return; // only the colours changed
        checkJob_.cancel();
        pause_.start();
        emit stateChanged();
    });
    connect(editor_, &QPlainTextEdit::modificationChanged, this, &EditorPane::stateChanged);
    connect(editor_, &QPlainTextEdit::cursorPositionChanged, this, &EditorPane::stateChanged);
    connect(&file_, &SourceFile::changedOutside, this, [this] { unsaved() ? showConflict() : reload(); });
    connect(&file_, &SourceFile::watchFailed, this,
            [this](const QString& message) { notice_->showMessage(Tone::Bad, message); });
    connect(&file_, &SourceFile::removedOutside, this, [this] {
        editor_->document()->setModified(true);
        notice_->showMessage(Tone::Warning, tr("Another program removed this file. Save to keep it."));
    });
    connect(&session, &Session::policyChanged, this, &EditorPane::check); // other files may collide now
    check();
}

EditorPane::~EditorPane() {
    editor_->disconnect(this); // its highlighter changes the text's formats as it goes
}

void EditorPane::makeActions() {

    auto* completion = new CompletionPopup(file_.kind(), editor_);
    makeAction(this, "complete", tr("Complete"), QKeySequence(Qt::CTRL | Qt::Key_Space),
               [completion] { completion->offer(true); });
    makeAction(this, "findNext", tr("Find next"), QKeySequence(Qt::Key_F3),
               [this] { findBar_->findNext(true); });
    makeAction(this, "findPrevious", tr("Find previous"), QKeySequence(Qt::SHIFT | Qt::Key_F3),
               [this] { findBar_->findNext(false); });
    reload_ = makeAction(this, "reloadDocument", tr("Load that version"), {}, [this] { reload(); });
    overwrite_ = makeAction(this, "overwriteDocument", tr("Overwrite it"), {},
                            [this] { writeTo(file_.path(), SourceFile::OnConflict::Overwrite, {}); });
    correct_ = makeAction(this, "correctProblem", {}, QKeySequence(Qt::ALT | Qt::Key_Return), [this] {
        if (auto found = correction())
            found->first.insertText(found->second);
        editor_->setFocus();
    });

    auto* row = new QHBoxLayout(problemControls_);
    row->setContentsMargins({});
    row->addWidget(correctButton_ = makeButton(correct_));
    row->addWidget(
        makeButton(makeAction(this, "previousProblem", tr("Previous"), QKeySequence(Qt::SHIFT | Qt::Key_F8),
                              [this] { stepToProblem(false); })));
    row->addWidget(makeButton(makeAction(this, "nextProblem", tr("Next"), QKeySequence(Qt::Key_F8),
                                         [this] { stepToProblem(true); })));
}

QWidget* EditorPane::makeProblemPanel() {
    summary_->setObjectName("problemSummary");
    problemView_->setObjectName("problemList");
    problemView_->setModel(&problems_);
    problemView_->horizontalHeader()->hide();
    sizeColumns(problemView_, {"0000:00", ""});
    const auto visit = [this](const QModelIndex& index) {
        editor_->goTo(editor_->marks().at(static_cast<std::size_t>(index.row())).range.selectionStart());
        editor_->setFocus();
    };
    connect(problemView_, &QTableView::clicked, this, visit);
    connect(problemView_, &QTableView::activated, this, visit);
    connect(problemView_->selectionModel(), &QItemSelectionModel::currentChanged, this,
            &EditorPane::offerCorrection);

    auto* panel = new QWidget;
    auto* grid = new QGridLayout(panel);
    grid->setContentsMargins({});
    grid->setSpacing(4);
    grid->setColumnStretch(0, 1);
    grid->setRowMinimumHeight(0, problemControls_->sizeHint().height());
    grid->addWidget(summary_, 0, 0);
    grid->addWidget(problemControls_, 0, 1);
    grid->addWidget(problemView_, 1, 0, 1, 2);
    showProblems();
    panel->setHidden(file_.kind() == SourceKind::PlainText);
    return panel;
}

QString EditorPane::title() const {
    return file_.path().empty() ? tr("Untitled") : displayText(baseName(file_.path()));
}

bool EditorPane::unsaved() const {
    return editor_->document()->isModified();
}

int EditorPane::cursorLine() const {
    return editor_->textCursor().blockNumber() + 1;
}

void EditorPane::goToLine(int line) {
    editor_->goTo(editor_->document()->findBlockByNumber(line - 1).position());
}

void EditorPane::find() {
    findBar_->activate();
}

void EditorPane::check() {
    pause_.stop();
    checkedText_ = editor_->exactText();
    checkJob_.start(
        [kind = file_.kind(), bytes = file_.encode(checkedText_), path = file_.path(),
         loaded = session_.specifications(), dialect = file_.dialect(), machine = session_.machine(),
         workspace = session_.policy()
                         ? session_.policy()->inputs().workspace
                         : session_.machine().currentDirectory()](const std::stop_token& /*stop*/) {
            if (dialect != nullptr)
                return Specification{.problems =
                                         problemsOfSettings(machine, workspace, *dialect, path, bytes)};
            Specification result = checkSource(kind, bytes, path, loaded);
            blameMisspeltPrograms(result, machine);
            return result;
        },
        [this](Specification result) {
            checked_ = std::move(result);
            showProblems();
            emit stateChanged();
        },
        [this](const QString& message) { notice_->showMessage(Tone::Bad, message); });
}

void EditorPane::showProblems() {
    constexpr int mostRows = 4;
    // A problem often causes a warning, so those wait until the text is valid.
    const bool valid = checked_.problems.empty();
    const std::vector<Problem>& shown = valid ? checked_.warnings : checked_.problems;
    const Tone tone = valid ? Tone::Warning : Tone::Bad;
    const int count = static_cast<int>(shown.size());
    editor_->setProblems(shown, tone);
    problems_.show(shown, tone);
    summary_->setText(count == 0 ? tr("No problems")
                                 : displayText(counted(shown.size(), valid ? "warning" : "problem")));
    summary_->setTone(count == 0 ? Tone::Good : tone);
    problemControls_->setVisible(count > 0);
    problemView_->setVisible(count > 0);
    problemView_->setFixedHeight(std::min(count, mostRows) * CellDelegate::rowHeight(fontMetrics()) +
                                 2 * problemView_->frameWidth());
    const auto here = std::ranges::find(shown, cursorLine(), &Problem::line);
    problemView_->setCurrentIndex(
        problems_.index(here == shown.end() ? 0 : static_cast<int>(here - shown.begin()), 0));
    offerCorrection();
}

void EditorPane::stepToProblem(bool forwards) {
    if (const std::optional<std::size_t> index = editor_->neighbouringMark(forwards)) {
        problemView_->setCurrentIndex(problems_.index(static_cast<int>(*index), 0));
        editor_->goTo(editor_->marks()[*index].range.selectionStart());
        editor_->setFocus();
    }
}

// The text that the current problem's "did you mean" would replace, and its replacement.
std::optional<std::pair<QTextCursor, QString>> EditorPane::correction() const {
    const int row = problemView_->currentIndex().row();
    const std::optional<Correction> proposed = row >= 0 ? correctionFor(problems_.row(row)) : std::nullopt;
    if (!proposed)
        return std::nullopt;
    QTextCursor range = editor_->marks().at(static_cast<std::size_t>(row)).range;
    const int offset = static_cast<int>(range.selectedText().lastIndexOf(proposed->wrong));
    if (offset < 0)
        return std::nullopt;
    range.setPosition(range.selectionStart() + offset);
    range.setPosition(range.position() + static_cast<int>(proposed->wrong.size()), QTextCursor::KeepAnchor);
    return std::pair(range, proposed->right);
}

void EditorPane::offerCorrection() {
    const auto found = correction();
    correct_->setEnabled(found.has_value());
    correctButton_->setVisible(found.has_value());
    if (found)
        correct_->setText(
            tr("Change to %1")
                .arg(withoutMnemonics(fontMetrics().elidedText(found->second, Qt::ElideMiddle, 160))));
}

void EditorPane::save(const std::function<void()>& then) {
    if (file_.path().empty())
        saveAs(then);
    else
        writeTo(file_.path(), SourceFile::OnConflict::Refuse, then);
}

void EditorPane::saveAs(const std::function<void()>& then) {
    // Home and the config home are where no run can rewrite a specification.
    const Machine& machine = session_.realMachine(); // the example's home is thrown away
    const std::string config = machine.ownHome(XdgHome::Config);
    const std::string directory = targetKind(config) == FileKind::Directory ? config : machine.home();
    const std::string name = checked_.providers.empty() ? "toolchain" : checked_.providers.front()->name;
    const std::string proposed = file_.path().empty() ? joinPath(directory, name + ".yaml") : file_.path();
    chooseFileToSave(this, tr("Save as"), proposed, [this, then](const std::string& path) {
        writeTo(path, SourceFile::OnConflict::Overwrite, then);
    });
}

void EditorPane::writeTo(const std::string& path, SourceFile::OnConflict onConflict,
                         const std::function<void()>& then) {
    const QString text = editor_->exactText();
    const auto done = [this, former = file_.path(), text, then](const std::optional<SavedEdit>& saved) {
        --savesUnderWay_;
        if (!saved)
            return showConflict();
        if (file_.kind() == SourceKind::Specification) {
            const std::string place = placeToKeep(former, *saved);
            // Left loaded, the former file would collide with its copy.
            if (!former.empty() && former != file_.path())
                session_.setSpecificationLoaded(former, false);
            session_.keepSpecification(*saved, place);
        } else {
            session_.noteSaved(*saved);
            session_.reload();
        }
        notice_->clear();
        editor_->document()->setModified(editor_->exactText() != text); // typing may have gone on
        emit stateChanged();
        if (then && !unsaved())
            session_.afterSaves(this, [then](const QString& /*failure*/) { then(); });
    };
    ++savesUnderWay_;
    file_.save(session_.policy(), path, text, onConflict, done, [this](const QString& message) {
        --savesUnderWay_;
        notice_->showMessage(Tone::Bad, tr("Not saved: %1").arg(message));
    });
}

// The policy file that is to list a saved specification; empty to leave it to the window.
std::string EditorPane::placeToKeep(const std::string& former, const SavedEdit& saved) const {
    const Policy& policy = *session_.policy();
    // In the policy, a file with a problem would stop every tool, and one that a run can change is a way out.
    const bool sound = checking() ? parseSpecification(saved.after.value_or(""), saved.file).problems.empty()
                                  : checked_.problems.empty();
    if (!sound || policy.runCanChange(saved.file))
        return {};
    for (const Layer& layer : policy.inputs().layers)
        for (const std::string& kept : keptSpecifications(policy.machine(), layer))
            if (realPath(kept) == realPath(saved.file))
                return {};
    for (const Layer& layer : policy.inputs().layers)
        for (const std::string& kept : keptSpecifications(policy.machine(), layer))
            if (!former.empty() && realPath(kept) == realPath(former) && Session::canRemoveFrom(layer.source))
                return layer.source;
    // A policy that was opened to be inspected, or that of all projects, is changed only on request.
    return session_.options().policyFile || !policy.workspace() ? std::string()
                                                                : session_.savePlaces().front().file;
}

void EditorPane::showConflict() {
    notice_->showMessage(Tone::Warning, tr("Not saved: another program changed this file."),
                         {reload_, overwrite_});
}

void EditorPane::reload() {
    const auto show = [this] {
        const int position = editor_->textCursor().position();
        QTextCursor whole(editor_->document());
        whole.select(QTextCursor::Document);
        whole.insertText(file_.text());
        editor_->goTo(position);
        editor_->document()->setModified(false);
        notice_->showMessage(
            Tone::Info,
            tr("Loaded the changes that another program made. Undo brings back the text before them."));
        emit reloaded();
    };
    file_.reload(show, [this](const QString& message) { notice_->showMessage(Tone::Bad, message); });
}

} // namespace grantscope
