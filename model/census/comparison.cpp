#include "model/census/comparison.h"

#include "engine/census/words.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"
#include "model/compare/compared_censuses.h"

namespace grantscope {
namespace {

ComparisonPtr compareSides(const Policy& policy, ComparedSide before, ComparedSide after, DiffNames names,
                           CensusComparison::Order order, bool withUnchanged) {
    for (ComparedSide* side : {&before, &after})
        if (!side->report)
            side->report = loadCensusSource(side->source);
    if (order == CensusComparison::Order::OlderFirst && isOlderCensus(*after.report, *before.report))
        std::swap(before, after);
    CensusDiff diff = before.mode && after.mode
                          ? diffModes(policy, *after.report, *before.mode, *after.mode, names)
                          : diffReports(policy, *before.report, *after.report, names);
    Compared rows = comparedCensuses(policy.machine(), diff, withUnchanged);
    for (const ComparedSide* side : {&before, &after}) {
        for (const std::string& warning : censusWarnings(*side->report)) {
            rows.notes.prepend(censusSourceName(policy.machine(), side->source) + ": " +
                               displayText(warning));
            rows.notesWarn = true;
        }
    }
    rows.notes.removeDuplicates();
    return std::make_shared<const ComparisonResult>(
        ComparisonResult{std::move(before), std::move(after), std::move(diff), std::move(rows)});
}

} // namespace

CensusComparison::CensusComparison(Session& session) : session_(session) {
    connect(&session, &Session::policyChanged, this, &CensusComparison::start);
}

void CensusComparison::compare(ComparedSide before, ComparedSide after, Order order) {
    order_ = order;
    wanted_ = {std::move(before), std::move(after)};
    newSides_ = true;
    start();
}

void CensusComparison::swapSides() {
    if (wanted_)
        compare(wanted_->second, wanted_->first);
}

void CensusComparison::setNames(DiffNames names) {
    names_ = names;
    start();
}

void CensusComparison::setWithUnchanged(bool withUnchanged) {
    withUnchanged_ = withUnchanged;
    start();
}

QString CensusComparison::nameOf(const ComparedSide& side) const {
    const QString name = censusSourceName(session_.machine(), side.source);
    return side.mode ? tr("%1, %2").arg(name, displayText(wordsFor(*side.mode))) : name;
}

void CensusComparison::start() {
    if (!wanted_ || !session_.policy())
        return;
    job_.start(
        [policy = session_.policy(), sides = *wanted_, names = names_, order = order_,
         withUnchanged = withUnchanged_](const std::stop_token& /*stop*/) {
            return compareSides(*policy, sides.first, sides.second, names, order, withUnchanged);
        },
        [this](ComparisonPtr result) {
            result_ = std::move(result);
            wanted_ = {result_->before, result_->after};
            emit changed(!std::exchange(newSides_, false));
        },
        [this](const QString& message) {
            wanted_.reset();
            order_ = Order::AsGiven;
            if (result_)
                wanted_ = {result_->before, result_->after};
            emit problem(message);
        });
}

} // namespace grantscope
