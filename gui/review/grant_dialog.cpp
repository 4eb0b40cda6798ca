#include "gui/review/grant_dialog.h"

#include "engine/base/error.h"
#include "engine/policy/files/entries.h"
#include "gui/review/preview_panel.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/place_box.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

class GrantDialog : public QDialog {
public:
    GrantDialog(Session& session, QWidget* parent, const std::string& path, Access access, ReportPtr report)
        : QDialog(parent), session_(session), place_(new PlaceBox(session, "grantPlace")),
          preview_(new PreviewPanel(std::move(report))) {
        setObjectName("grantDialog");
        setWindowTitle(tr("Preview and grant"));
        setAttribute(Qt::WA_DeleteOnClose);
        confirm_->setObjectName("confirmHome");
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(makePathRow(access));
        layout->addWidget(makeSplitter(Qt::Horizontal, "grantChoices", {makeChoices(), preview_}, {26, 74}),
                          1);
        layout->addWidget(confirm_);
        layout->addLayout(makeKeepRow());
        resize(1000, 560);

        connect(path_, &QLineEdit::textEdited, this, &GrantDialog::offerTyped);
        connect(list_, &QComboBox::currentIndexChanged, this, &GrantDialog::changeList);
        connect(choicesView_, &QListWidget::currentRowChanged, this, &GrantDialog::showChoice);
        connect(&session, &Session::policyChanged, this, &GrantDialog::showChoice);
        connect(preview_, &PreviewPanel::changed, this, &GrantDialog::showButton);
        connect(confirm_, &QCheckBox::toggled, this, &GrantDialog::showButton);
        offerPath(path);
        path.empty() ? path_->setFocus() : choicesView_->setFocus();
    }

    void accept() override {
        if (!ok_->isEnabled())
            return;
        // Return may come before the scan has told of an obstacle.
        const Access access = chosenList() == RootList::Write ? Access::Write : Access::Read;
        if (chosenList() != RootList::Deny && grantObstacle(*session_.policy(), choice()->path, access))
            return;
        std::vector<LayerEntry> entries = preview_->denials();
        // The typed spelling is kept only if it is the choice itself, and not a child of it or a link to it.
        LayerEntry chosen{chosenList(), choice()->path, note_->text().trimmed().toStdString()};
        try {
            if (!typed_.empty() && locateTyped(*session_.policy(), {chosen.list, typed_}) == chosen.path)
                chosen.path = typed_;
            const std::vector<LayerEntry> kept = entriesToKeep(*session_.policy(), chosen, place_->file());
            entries.insert(entries.begin(), kept.begin(), kept.end());
        } catch (const Error& error) {
            return preview_->showHint(displaySentence(error.what()));
        }
        place_->keep(entries);
        QDialog::accept();
    }

private:
    QLayout* makePathRow(Access access) {
        path_->setObjectName("grantPath");
        path_->setAccessibleName(tr("Path"));
        path_->setPlaceholderText(tr("A file or directory, such as ~/.config/NuGet"));
        list_->setObjectName("grantAccess");
        list_->setAccessibleName(tr("Access"));
        list_->addItem(tr("Read"), static_cast<int>(RootList::Read));
        list_->addItem(tr("Read and write"), static_cast<int>(RootList::Write));
        list_->addItem(tr("Deny"), static_cast<int>(RootList::Deny));
        list_->setCurrentIndex(access == Access::Read ? 0 : 1);
        QAction* browse = makeAction(this, "browse", tr("Browse…"));
        connect(browse, &QAction::triggered, this, [this] {
            chooseDirectory(this, tr("Choose a directory"), [this](const std::string& chosen) {
                offerPath(chosen);
            })->setDirectory(QString::fromStdString(session_.machine().home()));
        });
        auto* row = new QHBoxLayout;
        row->addWidget(list_);
        row->addWidget(path_, 1);
        row->addWidget(makeButton(browse));
        return row;
    }

    QWidget* makeChoices() {
        choicesView_->setObjectName("grantChoices");
        choicesView_->setAccessibleName(tr("The path and its parents"));
        choicesView_->setItemDelegate(new CellDelegate(choicesView_));
        choicesView_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        auto* pane = new QWidget;
        auto* column = new QVBoxLayout(pane);
        column->setContentsMargins(0, 7, 0, 0);
        column->addWidget(makeHeading(tr("Narrowest first")));
        column->addWidget(choicesView_);
        return pane;
    }

    QLayout* makeKeepRow() {
        note_->setObjectName("grantNote");
        note_->setAccessibleName(tr("Note"));
        note_->setPlaceholderText(tr("Note: why, for the next reviewer"));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        ok_ = buttons->button(QDialogButtonBox::Ok);
        ok_->setObjectName("grantOk");
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* row = new QHBoxLayout;
        row->addWidget(note_, 1);
        row->addWidget(place_);
        row->addWidget(buttons);
        return row;
    }

    RootList chosenList() const { return static_cast<RootList>(list_->currentData().toInt()); }

    const GrantChoice* choice() const {
        const auto row = static_cast<std::size_t>(choicesView_->currentRow());
        return row < choices_.size() ? &choices_[row] : nullptr;
    }

    void offerPath(const std::string& path) {
        path_->setText(displayPath(session_.machine(), path));
        typed_.clear();
        offer(path);
    }

    void offerTyped() {
        typed_ = path_->text().trimmed().toStdString();
        const LayerEntry entry{chosenList(), typed_};
        const std::optional<std::string> problem = entry.spellingProblem();
        offer(problem ? std::string() : locateTyped(*session_.policy(), entry));
        if (problem && !typed_.empty())
            preview_->showHint(displaySentence(*problem));
    }

    // The list decides which spellings are right, and where a relative path starts.
    void changeList() {
        if (typed_.empty())
            return showChoice();
        const int row = choicesView_->currentRow();
        offerTyped();
        if (row > 0 && row < choicesView_->count())
            choicesView_->setCurrentRow(row);
    }

    void offer(const std::string& path) {
        choices_.clear();
        choicesView_->clear();
        if (path.empty())
            return showChoice();
        choices_ = grantChoices(*session_.policy(), path);
        for (const GrantChoice& offered : choices_) {
            const QString shown = displayPath(session_.machine(), offered.path);
            auto* item = new QListWidgetItem(offered.needsConfirmation ? themedIcon("alert", Tone::Warning)
                                                                       : themedIcon("folder", Tone::Muted),
                                             shown == "~" ? tr("~ (all of home)") : shown, choicesView_);
            if (&offered == &choices_.front() && targetKind(offered.path) != FileKind::Directory)
                item->setIcon(themedIcon("file", Tone::Muted));
            item->setToolTip(plainToolTip(shown));
            item->setSizeHint({0, CellDelegate::rowHeight(fontMetrics())});
        }
        choicesView_->setCurrentRow(0);
    }

    // What lies above home is seldom meant, so it shows once the operator has come as far as home.
    void foldWidestChoices() {
        const auto home = std::ranges::find_if(choices_, &GrantChoice::needsConfirmation) - choices_.begin();
        for (int row = 0; row < choicesView_->count(); ++row)
            choicesView_->setRowHidden(row, row > home && choicesView_->currentRow() < home);
    }

    void showChoice() {
        foldWidestChoices();
        const GrantChoice* chosen = choice();
        confirm_->setChecked(false);
        confirm_->setVisible(chosen != nullptr && chosen->needsConfirmation);
        confirm_->setText(chosenList() == RootList::Deny
                              ? tr("I understand that this denies all of home, and any workspace in it")
                              : tr("I understand that this opens all of home, but for the listed credentials "
                                   "and my denials"));
        if (chosen == nullptr)
            preview_->showHint(tr("Type a path to see what granting it would open."));
        else
            preview_->preview(session_.policy(), chosen->path, chosenList());
    }

    void showButton() {
        const GrantChoice* chosen = choice();
        ok_->setEnabled(chosen != nullptr && !preview_->blocked() &&
                        (!chosen->needsConfirmation || confirm_->isChecked()));
        const std::size_t denials = preview_->denials().size();
        ok_->setText(chosenList() == RootList::Deny ? tr("Deny")
                     : denials == 0                 ? tr("Grant")
                                                    : tr("Grant, and deny %1").arg(displayCount(denials)));
    }

    Session& session_;
    PlaceBox* place_;
    std::vector<GrantChoice> choices_;
    std::string typed_; ///< empty for a path that was picked
    QLineEdit* path_ = new QLineEdit;
    QComboBox* list_ = new QComboBox;
    QListWidget* choicesView_ = new QListWidget;
    PreviewPanel* preview_;
    QCheckBox* confirm_ = new QCheckBox;
    QLineEdit* note_ = new QLineEdit;
    QPushButton* ok_ = nullptr;
};

} // namespace

void openGrantDialog(Session& session, QWidget* parent, const std::string& path, Access access,
                     ReportPtr report) {
    if (session.policy())
        (new GrantDialog(session, parent, path, access, std::move(report)))->open();
}

} // namespace grantscope
