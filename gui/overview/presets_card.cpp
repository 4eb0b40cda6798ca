#include "gui/overview/presets_card.h"

#include "engine/base/text.h"
#include "engine/review/review.h"
#include "model/common/text.h"

#include <QAction>

namespace grantscope {

PresetsCard::PresetsCard(Session& session)
    : OverviewCard("presets", tr("Presets"), session), model_(new PresetSummariesModel(this)),
      lint_(addCardAction("showLint", tr("Lint"), [this] { emit lintRequested(); })) {
    setSummary(tr("Ready-made lists of what tools need. Choose one to review it."));
    lint_->setToolTip(tr("Rules that do nothing, or more than was meant"));
    followRows(addTable(model_, {"", "100 paths", "*no secret found"}, 6),
               [this](int row) { emit presetRequested(model_->row(row).preset.key); });
}

void PresetsCard::refresh() {
    job_.start(
        [policy = session().policy(),
         specifications = session().options().toolchainSpecs](const std::stop_token& stop) {
            return std::pair(
                summarizePresets(*policy, untilStopped(stop)),
                countToMend(review(inspect(policy, specifications), untilStopped(stop)).findings));
        },
        [this](std::pair<std::vector<PresetSummary>, std::size_t> found) {
            model_->update(session().machine(), std::move(found.first), &PresetSummary::preset);
            lint_->setText(found.second == 0
                               ? tr("Lint: nothing to mend")
                               : tr("Lint: %1").arg(displayText(counted(found.second, "finding"))));
        },
        [this](const QString& failure) { setSummary(failure, Tone::Bad); });
}

std::string PresetsCard::presetToReview() const {
    const std::vector<PresetSummary>& rows = model_->rows();
    const auto gravest = std::ranges::max_element(rows, {}, [](const PresetSummary& summary) {
        return std::tuple(summary.preset.on, summary.holding, summary.mayHold);
    });
    const bool any = gravest != rows.end() && gravest->holding + gravest->mayHold > 0;
    return any ? gravest->preset.key : "package_manager_config"; // which opens the tools' own settings
}

} // namespace grantscope
