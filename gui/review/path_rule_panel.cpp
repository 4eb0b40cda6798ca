#include "gui/review/path_rule_panel.h"

#include "engine/base/error.h"
#include "engine/policy/files/entries.h"
#include "gui/review/preview_panel.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QListWidget>
#include <QVBoxLayout>

namespace grantscope {

PathRulePanel::PathRulePanel(ReportPtr report)
    : choicesView_(new QListWidget), preview_(new PreviewPanel(std::move(report))), confirm_(new QCheckBox) {
    choicesView_->setObjectName("grantChoices");
    choicesView_->setAccessibleName(tr("The path and its parents"));
    choicesView_->setItemDelegate(new CellDelegate(choicesView_));
    choicesView_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    confirm_->setObjectName("confirmHome");
    auto* pane = new QWidget;
    auto* column = new QVBoxLayout(pane);
    column->setContentsMargins(0, 7, 0, 0);
    column->addWidget(makeHeading(tr("Narrowest first")));
    column->addWidget(choicesView_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(makeSplitter(Qt::Horizontal, "grantChoices", {pane, preview_}, {26, 74}), 1);
    layout->addWidget(confirm_);
    confirm_->hide();
    preview_->showHint({});

    connect(choicesView_, &QListWidget::currentRowChanged, this, &PathRulePanel::showChoice);
    connect(preview_, &PreviewPanel::changed, this, &RulePanel::changed);
    connect(confirm_, &QCheckBox::toggled, this, &RulePanel::changed);
}

void PathRulePanel::focusChoices() {
    choicesView_->setFocus();
}

// The list decides which spellings are right, and where a relative path starts.
void PathRulePanel::propose(const PolicyPtr& policy, const LayerEntry& typed, const std::string& picked) {
    policy_ = policy;
    typed_ = {typed.list, picked.empty() ? typed.path : std::string()};
    const std::optional<std::string> problem = picked.empty() ? typed.spellingProblem() : std::nullopt;
    offer(problem ? std::string() : picked.empty() ? locateTyped(*policy, typed) : picked);
    if (problem && !typed.path.empty())
        showProblem(displaySentence(*problem));
}

void PathRulePanel::showProblem(const QString& problem) {
    hasProblem_ = true;
    preview_->showHint(problem);
}

// While the path stays the same, so does the choice among its parents.
void PathRulePanel::offer(const std::string& path) {
    if (std::exchange(offered_, path) == path)
        return showChoice();
    choices_.clear();
    choicesView_->clear();
    if (path.empty())
        return showChoice();
    choices_ = grantChoices(*policy_, path);
    for (const GrantChoice& offered : choices_) {
        const QString shown = displayPath(policy_->machine(), offered.path);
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

const GrantChoice* PathRulePanel::choice() const {
    const auto row = static_cast<std::size_t>(choicesView_->currentRow());
    return row < choices_.size() ? &choices_[row] : nullptr;
}

void PathRulePanel::showChoice() {
    // What lies above home is seldom meant, so it shows once the operator has come as far as home.
    const auto home = std::ranges::find_if(choices_, &GrantChoice::needsConfirmation) - choices_.begin();
    for (int row = 0; row < choicesView_->count(); ++row)
        choicesView_->setRowHidden(row, row > home && choicesView_->currentRow() < home);

    const GrantChoice* chosen = choice();
    hasProblem_ = false;
    const bool denies = typed_.list == RootList::Deny;
    confirm_->setChecked(false);
    confirm_->setVisible(chosen != nullptr && chosen->needsConfirmation);
    confirm_->setText(
        denies
            ? tr("I understand that this denies all of home, and any workspace in it")
            : tr("I understand that this opens all of home, but for the listed credentials and my denials"));
    if (chosen != nullptr)
        preview_->preview(policy_, chosen->path, typed_.list);
    else
        preview_->showHint(denies ? tr("Type a path to see what denying it would close.")
                                  : tr("Type a path to see what granting it would open."));
}

bool PathRulePanel::isReady() const {
    const GrantChoice* chosen = choice();
    return chosen != nullptr && !hasProblem_ && !preview_->blocked() &&
           (!chosen->needsConfirmation || confirm_->isChecked());
}

LayerEntry PathRulePanel::chosen() const {
    const std::string& path = choice()->path;
    // Return may come before the scan has told of an obstacle.
    if (typed_.list != RootList::Deny)
        if (const std::optional<std::string> obstacle =
                grantObstacle(*policy_, path, typed_.list == RootList::Write ? Access::Write : Access::Read))
            throw Error(*obstacle);
    // The typed spelling is kept only if it is the choice itself, and not a child of it or a link to it.
    const bool asTyped = !typed_.path.empty() && locateTyped(*policy_, typed_) == path;
    return {typed_.list, asTyped ? typed_.path : path};
}

bool PathRulePanel::choseParent() const {
    return choicesView_->currentRow() > 0;
}

std::vector<LayerEntry> PathRulePanel::denials() const {
    return preview_->denials();
}

} // namespace grantscope
