#include "gui/census/diff_view.h"

#include "engine/census/words.h"
#include "engine/policy/files/operator_file.h"
#include "gui/census/source_button.h"
#include "gui/compare/comparison_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/labels.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"

#include <QComboBox>
#include <QMenu>
#include <QVBoxLayout>

namespace grantscope {

CensusDiffView::CensusDiffView(Session& session, CensusComparison& comparison)
    : session_(session), comparison_(comparison), view_(new ComparisonView(session, "censusChanges")) {
    connect(view_, &ComparisonView::grantRequested, this, &CensusDiffView::grantRequested);
    connect(&comparison, &CensusComparison::changed, this, &CensusDiffView::showComparison);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(makeSidesLine());
    layout->addWidget(view_, 1);
    passFocus(this, view_);
}

QLayout* CensusDiffView::makeSidesLine() {
    auto* options = new QMenu(this);
    options->addAction(
        makeAction(this, "swapSides", tr("Swap old and new"), {}, [this] { comparison_.swapSides(); }));
    const auto addChoice = [&](const char* name, const QString& text, const std::function<void(bool)>& set) {
        QAction* choice = makeAction(this, name, text);
        choice->setCheckable(true);
        connect(choice, &QAction::toggled, this, set);
        options->addAction(choice);
    };
    addChoice("showUnchanged", tr("Show what has not changed"),
              [this](bool on) { comparison_.setWithUnchanged(on); });
    addChoice("rawNames", tr("Count random names, such as UUIDs and dates"),
              [this](bool on) { comparison_.setNames(on ? DiffNames::Raw : DiffNames::Stable); });
    options->addSeparator();
    options->addAction(
        makeAction(this, "exportPage", tr("Export as HTML…"), QKeySequence::Save, [this] { exportPage(); }));

    auto* line = new QHBoxLayout;
    addSideControls(*line, false);
    line->addSpacing(10);
    addSideControls(*line, true);
    line->addSpacing(10);
    dates_ = (new Label({}, Tone::Muted))->elided();
    line->addWidget(dates_, 1);
    auto* more = new QPushButton(tr("More"));
    more->setMenu(options);
    line->addWidget(more);
    return line;
}

void CensusDiffView::addSideControls(QLayout& line, bool later) {
    SideControls& side = sides_.at(later ? 1 : 0);
    side.source = new CensusSourceButton(session_, later ? "newSource" : "oldSource",
                                         later ? tr("The new report") : tr("The old report"));
    side.mode = new QComboBox;
    side.mode->setObjectName(later ? "newMode" : "oldMode");
    side.mode->setAccessibleName(later ? tr("The new mode") : tr("The old mode"));
    side.mode->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(side.source, &CensusSourceButton::chosen, this, [this, later](const std::string& source) {
        const ComparedSide& other = later ? shown_->before : shown_->after;
        const ComparedSide kept{.source = other.source, .report = other.report};
        later ? comparison_.compare(kept, {source}) : comparison_.compare({source}, kept);
    });
    connect(side.mode, &QComboBox::activated, this, [this, later, box = side.mode] {
        ComparedSide before = shown_->before;
        ComparedSide after = shown_->after;
        (later ? after : before).mode = static_cast<CensusMode>(box->currentData().toInt());
        comparison_.compare(before, after);
    });
    line.addWidget(new Label(later ? tr("New") : tr("Old"), Tone::Muted));
    line.addWidget(side.source);
    line.addWidget(side.mode);
}

void CensusDiffView::showComparison(bool sameSides) {
    shown_ = comparison_.result();
    view_->showCompared({shown_, &shown_->rows}, sameSides);
    if (sameSides)
        return;
    showSides();
    view_->selectGroup(displayText(std::exchange(wantedTool_, {})));
}

void CensusDiffView::showSides() {
    QStringList dates{displayText(censusDateText(*shown_->before.report)),
                      displayText(censusDateText(*shown_->after.report))};
    dates.removeAll(QString(""));
    dates.removeDuplicates();
    dates_->setText(dates.join(" → "));
    for (const bool later : {false, true}) {
        const ComparedSide& side = later ? shown_->after : shown_->before;
        const SideControls& controls = sides_.at(later ? 1 : 0);
        const QString name = censusSourceName(session_.machine(), side.source);
        controls.source->setLabel(name);
        controls.source->setToolTip(plainToolTip(censusOrigin(*side.report).join('\n')));
        controls.mode->clear();
        for (const CensusMode mode : modesOf(*side.report))
            controls.mode->addItem(displayText(wordsFor(mode)), static_cast<int>(mode));
        controls.mode->setCurrentText(displayText(wordsFor(side.mode.value_or(CensusMode::Readable))));
        controls.mode->setVisible(side.mode.has_value());
    }
}

void CensusDiffView::exportPage() {
    chooseFileToSave(this, tr("Export the changes"), "census-changes.html", [this](const std::string& file) {
        exportJob_.start(
            [shown = shown_, file, policy = session_.policy(),
             before = comparison_.nameOf(shown_->before).toStdString(),
             after = comparison_.nameOf(shown_->after).toStdString()](const std::stop_token& /*stop*/) {
                OperatorFile(*policy, file).save(censusDiffPage(shown->diff, before, after));
                return true;
            },
            [](bool /*saved*/) {}, [this](const QString& message) { emit problem(message); });
    });
}

} // namespace grantscope
