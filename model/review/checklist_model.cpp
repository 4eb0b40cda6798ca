#include "model/review/checklist_model.h"

#include "engine/policy/variables/variables.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

PolicyInputs inputsToLearnUnder(const Machine& machine, const PolicyOptions& options) {
    PolicyInputs inputs = loadPolicyInputs(machine, options);
    inputs.platform = Platform::Linux;
    return inputs;
}

} // namespace

ChecklistModel::ChecklistModel(Session& session, RunOrder order, bool readOnlyWorkspace, Evidence evidence,
                               std::string output)
    : RowTable({tr("Change"), tr("State"), tr("Why")}), session_(session), order_(std::move(order)),
      readOnlyWorkspace_(readOnlyWorkspace) {
    job_.start(
        [machine = session.machine(), options = session.options(), evidence = std::move(evidence),
         output = std::move(output)](const std::stop_token& /*stop*/) {
            const PreparedRun run = prepareRun(inputsToLearnUnder(machine, options), {});
            return propose(*run.policy, evidence.attempts,
                           withheldVariablesIn(output, *run.policy, run.plan.environment));
        },
        [this](std::vector<Proposal> proposals) {
            show({.withheld = std::move(proposals)}, false);
            emit proposed();
        },
        [this](const QString& message) { emit finished(false, message, {}); });
}

ChecklistModel::~ChecklistModel() {
    // The second request ends the run without waiting for it to clean up.
    stop();
    stop();
}

void ChecklistModel::stop() {
    if (control_)
        control_->stop();
}

void ChecklistModel::start(bool acceptsHarmless, bool narrows, const std::string& file) {
    std::vector<Proposal> approved;
    std::vector<Proposal> declined;
    for (const ChecklistRow& row : rows())
        (row.ticked ? approved : declined).push_back(row.proposal);
    LearnObserver observer{.onRun = [this](const std::string& purpose, const LearnResult& soFar) {
        QMetaObject::invokeMethod(
            this,
            [this, purpose, soFar] {
                show(soFar, true);
                emit progressed(tr("Run %1 of at most %2, %3…")
                                    .arg(soFar.runs)
                                    .arg(LearnRequest::defaultRunLimit)
                                    .arg(displayText(purpose)));
            },
            Qt::QueuedConnection);
    }};
    if (!acceptsHarmless)
        observer.approve = [](const std::vector<Proposal>& /*fresh*/) { return std::vector<Proposal>(); };
    control_ = std::make_shared<RunControl>();
    job_.start(
        [machine = session_.machine(), options = session_.options(), order = order_,
         readOnly = readOnlyWorkspace_, approved, declined, narrows, observer,
         control = control_](const std::stop_token& /*stop*/) {
            LearnRequest request{.inputs = inputsToLearnUnder(machine, options),
                                 .run = {.readOnlyWorkspace = readOnly},
                                 .title = order.title.toStdString(),
                                 .approved = approved,
                                 .declined = declined,
                                 .narrows = narrows};
            order.prepare(request.inputs, request.run);
            return learn(request, observer, *control);
        },
        [this, file](const LearnResult& result) { finish(result, file); },
        [this](const QString& message) { emit finished(false, message, {}); });
}

void ChecklistModel::finish(const LearnResult& result, const std::string& file) {
    const int known = rowCount();
    show(result, false);
    if (result.passed && !result.edit.added.empty())
        file.empty() ? session_.addEntries(result.edit.added) : session_.saveEntries(file, result.edit.added);
    const bool moreToTry =
        !result.passed && std::any_of(rows().begin() + std::min(known, rowCount()), rows().end(),
                                      [](const ChecklistRow& row) { return row.proposal.isPossible(); });
    QStringList credentials;
    for (const ChecklistRow& row : rows())
        if (row.proposal.caution == Caution::Credential)
            credentials << displayPath(session_.machine(), row.proposal.subject);
    const QString tried =
        credentials.isEmpty()
            ? QString()
            : tr(" It also tried credentials, which stay refused: %1.").arg(credentials.join(", "));
    emit finished(result.passed,
                  moreToTry ? tr("It got further, and needs more. Review the new rows, and try again.")
                            : displaySentence(result.verdict) + tried,
                  displayLines(result.output));
}

// Until the command passes a row keeps its place and, once the operator has seen it, its tick.
void ChecklistModel::show(const LearnResult& result, bool running) {
    std::vector<ChecklistRow> next = rows();
    const auto place = [&next](const Proposal& proposal, ChecklistRow::State state, bool ticked) {
        const auto known = std::ranges::find_if(
            next, [&](const ChecklistRow& row) { return row.proposal.isSameAs(proposal); });
        if (known == next.end())
            next.push_back({proposal, ticked, state});
        else
            known->state = state;
    };
    for (const Proposal& proposal : result.kept)
        place(proposal,
              result.passed ? ChecklistRow::State::Needed
              : running     ? ChecklistRow::State::Trying
                            : ChecklistRow::State::Proposed,
              true);
    for (const Proposal& proposal : result.needless)
        place(proposal, ChecklistRow::State::Needless, true);
    for (const Proposal& proposal : result.withheld)
        place(proposal, ChecklistRow::State::Proposed, proposal.caution == Caution::None);
    if (result.passed) // what is kept leads
        std::ranges::stable_sort(
            next, {}, [](const ChecklistRow& row) { return row.state != ChecklistRow::State::Needed; });
    updateRows(std::move(next), [](const ChecklistRow& row) { return row.proposal.subject; });
}

Qt::ItemFlags ChecklistModel::flags(const QModelIndex& index) const {
    const bool open = index.isValid() && index.column() == Change && !busy() &&
                      row(index.row()).proposal.isPossible() &&
                      row(index.row()).state == ChecklistRow::State::Proposed;
    return RowTable::flags(index) | (open ? Qt::ItemIsUserCheckable : Qt::NoItemFlags);
}

QVariant ChecklistModel::data(const QModelIndex& index, int role) const {
    if (role != Qt::CheckStateRole || !index.isValid() || index.column() != Change)
        return RowTable::data(index, role);
    const ChecklistRow& shown = row(index.row());
    return shown.ticked && shown.state != ChecklistRow::State::Needless ? Qt::Checked : Qt::Unchecked;
}

bool ChecklistModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (role != Qt::CheckStateRole || !flags(index).testFlag(Qt::ItemIsUserCheckable))
        return false;
    std::vector<ChecklistRow> next = rows();
    next.at(static_cast<std::size_t>(index.row())).ticked = value.toInt() == Qt::Checked;
    updateRows(std::move(next), [](const ChecklistRow& each) { return each.proposal.subject; });
    return true;
}

Cell ChecklistModel::cell(const ChecklistRow& row, int column) const {
    const Proposal& proposal = row.proposal;
    if (column == Change)
        return {displayText(proposal.title(session_.machine())),
                proposal.isPossible() ? Tone::Plain : Tone::Muted};
    if (column == Why)
        return proposal.caution == Caution::None
                   ? Cell{displayText(proposal.evidence), Tone::Muted}
                   : proseCell(displaySentence(wordsFor(proposal.caution)), Tone::Warning);
    switch (row.state) {
    case ChecklistRow::State::Trying:
        return {tr("trying"), Tone::Info, true};
    case ChecklistRow::State::Needed:
        return {.text = tr("needed"), .tone = Tone::Info, .badge = true, .mark = "good"};
    case ChecklistRow::State::Needless:
        return {tr("not needed"), Tone::Muted, true};
    default:
        return !proposal.isPossible()
                   ? Cell{.text = tr("stays refused"), .tone = Tone::Muted, .badge = true, .mark = "bad"}
               : proposal.caution == Caution::None ? Cell{tr("proposed"), Tone::Muted}
                                                   : Cell{tr("your call"), Tone::Warning, true};
    }
}

} // namespace grantscope
