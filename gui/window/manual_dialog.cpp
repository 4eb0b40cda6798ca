#include "gui/window/manual_dialog.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/theme.h"

#include <QDesktopServices>
#include <QDir>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

namespace grantscope {
namespace {

constexpr int manualTextWidth = 720;

QString manualPage(const QString& page) {
    QFile file(":/manual/" + page);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

// As GitHub makes a link's fragment of a heading.
QString anchorOfHeading(const QString& heading) {
    static const QRegularExpression dropped("[^\\w -]");
    return heading.toLower().remove(dropped).replace(' ', '-');
}

class ManualView : public QTextBrowser {
public:
    void showPage(const QString& page) {
        page_ = page;
        setMarkdown(manualPage(page));
        document()->setDocumentMargin(18);
        for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
            space(block);
        for (QTextFrame* frame : document()->rootFrame()->childFrames())
            if (auto* table = qobject_cast<QTextTable*>(frame))
                rule(*table);
    }

    /// Where a link in the present page leads, from the top of the manual.
    QString resolve(const QString& relative) const {
        return relative.isEmpty() ? page_ : QDir::cleanPath(page_ + "/../" + relative);
    }

    QVariant loadResource(int /*type*/, const QUrl& name) override {
        QImage picture(":/manual/" + resolve(name.path()));
        picture.setDevicePixelRatio(devicePixelRatioF());
        return picture.isNull() ? picture
                                : picture.scaledToWidth(qRound(manualTextWidth * devicePixelRatioF()),
                                                        Qt::SmoothTransformation);
    }

private:
    void space(const QTextBlock& block) const {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() > 0) {
            format.setTopMargin(block.position() == 0 ? 0 : 20);
            format.setBottomMargin(8);
        } else if (format.hasProperty(QTextFormat::BlockCodeFence)) {
            format.setBackground(toneFill(Tone::Muted, palette()));
            format.setNonBreakableLines(false);
        }
        QTextCursor(block).setBlockFormat(format);
    }

    void rule(QTextTable& table) const {
        QTextTableFormat format = table.format();
        format.setBorderCollapse(false);
        format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        format.setBorder(0.5);
        format.setBorderBrush(lineColour(palette()));
        format.setCellSpacing(0);
        format.setCellPadding(5);
        format.setTopMargin(6);
        format.setBottomMargin(6);
        table.setFormat(format);
    }

    QString page_;
};

} // namespace

ManualDialog::ManualDialog(QWidget* parent)
    : QDialog(parent), search_(new QLineEdit), pages_(new QListWidget), text_(new ManualView) {
    setWindowTitle(tr("Grantscope manual"));
    setAttribute(Qt::WA_DeleteOnClose);
    search_->setObjectName("manualSearch");
    search_->setAccessibleName(tr("Search the manual"));
    search_->setPlaceholderText(search_->accessibleName());
    search_->setToolTip(tr("Return goes to the next match"));
    search_->setClearButtonEnabled(true);
    search_->addAction(themedIcon("search", Tone::Muted), QLineEdit::LeadingPosition);
    pages_->setObjectName("manualPages");
    pages_->setAccessibleName(tr("Pages of the manual"));
    pages_->setSpacing(2);
    text_->setObjectName("manualText");
    text_->setAccessibleName(tr("The page"));
    text_->setOpenLinks(false);
    listPages();

    auto* grid = new QGridLayout(this);
    grid->addWidget(search_, 0, 0);
    grid->addWidget(pages_, 1, 0);
    grid->addWidget(text_, 0, 1, 2, 1);
    grid->setColumnStretch(1, 1);
    pages_->setFixedWidth(fontMetrics().averageCharWidth() * 30);
    resize(pages_->width() + manualTextWidth + 90, 680);

    makeAction(this, "searchManual", tr("Search"), QKeySequence::Find, [this] { search_->setFocus(); });
    connect(pages_, &QListWidget::currentRowChanged, this, &ManualDialog::showChosenPage);
    connect(text_, &QTextBrowser::anchorClicked, this, &ManualDialog::follow);
    connect(search_, &QLineEdit::textChanged, this, &ManualDialog::search);
    connect(search_, &QLineEdit::returnPressed, this, &ManualDialog::findNext);
}

// In the order, and under the names, of the README's table.
void ManualDialog::listPages() {
    const auto add = [this](const QString& title, const QString& page) {
        (new QListWidgetItem(title, pages_))->setData(Qt::UserRole, page);
    };
    add(tr("Introduction"), "README.md");
    static const QRegularExpression row(R"(^\| \[([^\]]+)\]\((docs/[\w-]+\.md)\))",
                                        QRegularExpression::MultilineOption);
    for (const QRegularExpressionMatch& match : row.globalMatch(manualPage("README.md")))
        add(match.captured(1), match.captured(2));
}

void ManualDialog::showChosenPage() {
    if (const QListWidgetItem* item = pages_->currentItem()) {
        static_cast<ManualView*>(text_)->showPage(item->data(Qt::UserRole).toString());
        text_->find(search_->text());
    }
}

void ManualDialog::showLink(const QString& link) {
    search_->clear();
    for (int row = 0; row < pages_->count(); ++row)
        if (pages_->item(row)->data(Qt::UserRole) == link.section('#', 0, 0))
            pages_->setCurrentRow(row);
    const QString anchor = link.section('#', 1);
    text_->moveCursor(QTextCursor::Start); // the page may be open already, further down
    for (QTextBlock block = text_->document()->begin(); block.isValid(); block = block.next())
        if (block.blockFormat().headingLevel() > 0 && anchorOfHeading(block.text()) == anchor) {
            text_->moveCursor(QTextCursor::End); // so that the heading comes into view at the top
            text_->setTextCursor(QTextCursor(block));
            return;
        }
}

void ManualDialog::follow(const QUrl& link) {
    if (link.scheme() == "https")
        QDesktopServices::openUrl(link);
    else
        showLink(static_cast<ManualView*>(text_)->resolve(link.path()) + '#' + link.fragment());
}

void ManualDialog::search() {
    for (int row = 0; row < pages_->count(); ++row) {
        QListWidgetItem* item = pages_->item(row);
        item->setHidden(
            !manualPage(item->data(Qt::UserRole).toString()).contains(search_->text(), Qt::CaseInsensitive));
    }
    text_->moveCursor(QTextCursor::Start);
    findNext();
}

void ManualDialog::findNext() {
    if (search_->text().isEmpty() || text_->find(search_->text()))
        return;
    for (int step = 1; step <= pages_->count(); ++step) {
        const int row = (pages_->currentRow() + step) % pages_->count();
        if (pages_->item(row)->isHidden())
            continue;
        if (row == pages_->currentRow())
            showChosenPage();
        return pages_->setCurrentRow(row);
    }
}

} // namespace grantscope
