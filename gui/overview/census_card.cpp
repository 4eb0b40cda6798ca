#include "gui/overview/census_card.h"

#include "engine/base/text.h"
#include "model/common/text.h"

#include <QAction>

namespace grantscope {

CensusCard::CensusCard(Session& session)
    : OverviewCard("lastCensus", tr("Last census"), session), model_(new CensusFindingsModel(this)),
      open_(addCardAction("openCensus", tr("Open"), [this] { emit censusRequested(); })) {
    followRows(addTable(model_, {""}, 3), [this](int row) {
        const CensusFinding& finding = model_->row(row);
        if (finding.kind == CensusFinding::Kind::UnmetNeed)
            emit questionRequested(finding.path);
        else
            emit censusRequested();
    });
}

void CensusCard::refresh() {
    job_.start([policy = session().policy()](const std::stop_token& /*stop*/) { return lastCensus(*policy); },
               [this](const std::optional<LastCensus>& census) { showCensus(census); },
               [this](const QString& failure) {
                   showCensus({});
                   setSummary(failure, Tone::Bad);
               });
}

void CensusCard::showCensus(const std::optional<LastCensus>& census) {
    model_->show(session().machine(), census ? census->findings : std::vector<CensusFinding>());
    open_->setText(census ? tr("Open") : tr("Take one"));
    if (!census)
        return setSummary(
            tr("None yet. A census runs your tools on a made-up home, and records what each reads."));
    const QString findings = census->findings.empty()
                                 ? tr("nothing to report")
                                 : displayText(counted(census->findings.size(), "finding"));
    setSummary(tr("%1, measured %2: %3.")
                       .arg(displayText(counted(census->tools, "tool")), displayText(census->age), findings) +
                   (census->stale ? tr(" Tools may have changed since.") : QString()),
               census->stale ? Tone::Warning : Tone::Plain);
}

} // namespace grantscope
