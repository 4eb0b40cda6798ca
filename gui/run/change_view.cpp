#include "gui/run/change_view.h"

#include "engine/base/text.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QEvent>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTextBlock>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// Without the two file names at its top, where the heading has the name already.
QString diffForWindow(std::string_view diff, bool keepsNames) {
    constexpr std::size_t mostLines = 20'000;
    constexpr std::size_t longestLine = 2000;
    const std::vector<std::string_view> lines = splitText(diff.substr(0, diff.rfind('\n')), '\n');
    QStringList shown;
    for (std::size_t i = keepsNames ? 0 : 2; i < std::min(lines.size(), mostLines); ++i)
        shown << displayText(replaceEvery(lines[i].substr(0, longestLine), "\t", "    ")) +
                     (lines[i].size() > longestLine ? ChangeView::tr("… (the rest of this line is not shown)")
                                                    : "");
    if (lines.size() > mostLines)
        shown << ChangeView::tr("%1 more lines; `grantscope runs show --diff` prints them all.")
                     .arg(displayCount(lines.size() - mostLines));
    return shown.join('\n');
}

} // namespace

ChangeView::ChangeView(const QList<QAction*>& actions)
    : name_((new Label)->bold()), note_((new Label({}, Tone::Muted))->elided()), lines_(new QPlainTextEdit) {
    lines_->setObjectName("changeDiff");
    lines_->setAccessibleName(tr("Changed lines"));
    lines_->setReadOnly(true);
    lines_->setUndoRedoEnabled(false);
    lines_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    lines_->setTabChangesFocus(true);
    lines_->setFont(fixedFont());

    auto* row = new QHBoxLayout;
    row->addWidget(name_);
    row->addWidget(note_, 1);
    for (QAction* action : actions) {
        QPushButton* button = makeButton(action);
        row->addWidget(button);
        if (!action->isVisible())
            button->hide();
        connect(action, &QAction::visibleChanged, button,
                [button, action] { button->setVisible(action->isVisible()); });
    }
    row->addWidget(makeButton(makeAction(this, "showOutput", tr("Back to the output"),
                                         QKeySequence(Qt::Key_Escape), [this] { emit closed(); })));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(lines_, 1);
}

void ChangeView::showChange(const ProjectState& project, const ChangesModel& model, const ChangeRow& row) {
    name_->setText(name_->fontMetrics().elidedText(model.nameOf(row), Qt::ElideMiddle, 400));
    note_->setText(displayText(std::string(nameOf(row.kind)) + (row.note.empty() ? "" : " · " + row.note)));
    const auto take = [this](const QString& text) {
        diff_ = text;
        showDiff();
    };
    take({});
    job_.start(
        [folder = RecordStore::folderOf(project), changes = model.changes(),
         row](const std::stop_token& /*stop*/) {
            ContentStore contents(folder);
            return diffForWindow(diffOfRow(*changes, row, contents), row.isRepository);
        },
        take, take);
}

// Red and green mean danger and safety here, so lines that came and went differ in other ways.
void ChangeView::showDiff() {
    lines_->setPlainText(diff_);
    QTextCursor cursor(lines_->document());
    cursor.beginEditBlock();
    for (QTextBlock block = lines_->document()->begin(); block.isValid(); block = block.next()) {
        const QString text = block.text();
        const bool isHeading = text.startsWith("@@") || text.startsWith("+++ b/") ||
                               text.startsWith("--- a/") || text == "--- /dev/null" ||
                               text == "+++ /dev/null";
        if (!isHeading && !text.startsWith('+') && !text.startsWith('-'))
            continue;
        QTextBlockFormat line;
        line.setBackground(toneFill(isHeading              ? Tone::Muted
                                    : text.startsWith('+') ? Tone::Info
                                                           : Tone::Warning,
                                    palette()));
        cursor.setPosition(block.position());
        cursor.setBlockFormat(line);
    }
    cursor.endEditBlock();
}

void ChangeView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        showDiff();
    QWidget::changeEvent(event);
}

} // namespace grantscope
