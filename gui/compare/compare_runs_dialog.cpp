#include "gui/compare/compare_runs_dialog.h"

#include "gui/compare/comparison_view.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"
#include "model/compare/compared_runs.h"

#include <QComboBox>
#include <QDateTime>
#include <QHBoxLayout>

namespace grantscope {

CompareRunsDialog::CompareRunsDialog(Session& session, ProjectState project, std::vector<PastRun> runs,
                                     QWidget* parent)
    : QDialog(parent), session_(session), project_(std::move(project)), runs_(std::move(runs)),
      view_(new ComparisonView(session, "runChangesCompared")) {
    auto* choices = new QHBoxLayout;
    for (const bool later : {false, true}) {
        QComboBox* box = sides_.at(later ? 1 : 0) = new QComboBox;
        box->setAccessibleName(later ? tr("The new run") : tr("The old run"));
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        for (const PastRun& run : runs_)
            box->addItem(
                QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(run.record.started))
                    .toString("yyyy-MM-dd HH:mm:ss   ") +
                displayText(run.record.title).left(80));
        box->setCurrentIndex(later ? 0 : 1);
        connect(box, &QComboBox::currentIndexChanged, this, [this] { compare(false); });
        choices->addWidget(new Label(later ? tr("New") : tr("Old"), Tone::Muted));
        choices->addWidget(box, 1);
    }
    furnishDialog(*this, tr("Compare two runs"), {asDialogPart(choices), view_}, {1000, 600});
    connect(view_, &ComparisonView::grantRequested, this, &CompareRunsDialog::grantRequested);
    connect(&session, &Session::policyChanged, this, [this] { compare(true); });
    compare(false);
}

void CompareRunsDialog::compare(bool sameSides) {
    const auto chosen = [this](std::size_t side) {
        return runs_.at(static_cast<std::size_t>(sides_.at(side)->currentIndex()));
    };
    job_.start(
        [policy = session_.policy(), project = project_, before = chosen(0),
         after = chosen(1)](const std::stop_token& /*stop*/) {
            return std::make_shared<const Compared>(comparedRuns(*policy, project, before, after));
        },
        [this, sameSides](ComparedPtr compared) { view_->showCompared(std::move(compared), sameSides); },
        [this](const QString& message) { view_->showFailure(message); });
}

} // namespace grantscope
