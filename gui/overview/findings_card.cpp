#include "gui/overview/findings_card.h"

#include "engine/policy/files/entries.h"
#include "engine/review/acceptances.h"
#include "engine/review/grant_preview.h"
#include "gui/overview/accept_dialog.h"
#include "gui/overview/probe_dialog.h"
#include "gui/review/settings_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QMenu>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>

namespace grantscope {
namespace {

/// Rings the cell that the details and the fix are about, in the accent colour while the table has the focus.
class ChosenCellDelegate : public CellDelegate {
public:
    ChosenCellDelegate(std::function<int()> chosenColumn, QAbstractItemView* view)
        : CellDelegate(view), chosenColumn_(std::move(chosenColumn)), view_(view) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        CellDelegate::paint(painter, option, index);
        if (!option.state.testFlag(QStyle::State_Selected) || index.column() != chosenColumn_())
            return;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(view_->hasFocus() ? QPen(option.palette.color(QPalette::Highlight), 2)
                                          : QPen(toneColour(Tone::Muted, option.palette), 1));
        painter->drawRoundedRect(QRectF(option.rect).adjusted(1.5, 1, -1.5, -1), 5, 5);
        painter->restore();
    }

private:
    std::function<int()> chosenColumn_;
    QAbstractItemView* view_;
};

} // namespace

FindingsCard::FindingsCard(Session& session)
    : OverviewCard("findings", tr("What needs your attention"), session),
      model_(new FindingsTableModel(this)), view_(new FilteredView(makeTable(tr("Findings")))),
      notes_(new QCheckBox(tr("Notes"))), heading_(makeHeading({})->elided()), why_(new QPlainTextEdit) {
    setSummary(tr("Looking…"));
    view_->setObjectName("findings");
    view_->setModel(model_, false);
    view_->setEmptyMessage({}, tr("Looking…"));
    table()->setSelectionMode(QAbstractItemView::SingleSelection);
    table()->setItemDelegate(new ChosenCellDelegate(
        [this] {
            const std::optional<Choice> chosen = choice();
            return chosen ? FindingsTableModel::FirstSandbox + static_cast<int>(chosen->column) : -1;
        },
        table()));
    sizeColumns(table(), {"", "What"});
    notes_->setObjectName("showNotes");
    notes_->setToolTip(tr("Files that only may hold a secret, and remarks that need no change"));
    view_->addToBar(notes_);
    measure_ = makeAction(this, "measureSandbox", tr("Measure a sandbox…"), {}, [this] { measure(); });
    measure_->setToolTip(tr("Try each secret in a real sandbox: srt, Codex, any wrapper, or an agent's own"));
    measure_->setEnabled(false);
    view_->addToBar(makeButton(measure_));
    report_ = makeAction(this, "reportFindings", tr("Report…"), {}, [this] { report(); });
    report_->setToolTip(tr("Save a page for a reviewer: what is open and why, the findings and acceptances"));
    report_->setEnabled(false);
    QPushButton* reportButton = makeButton(report_);
    reportButton->setObjectName("reportButton");
    view_->addToBar(reportButton);
    addToBody(view_, 1);
    addToBody(makeDetails());

    connect(notes_, &QCheckBox::toggled, this,
            [this](bool shown) { keepingSelection([this, shown] { model_->setNotesShown(shown); }); });
    connect(view_, &FilteredView::currentChanged, this, &FindingsCard::showChoice);
    connect(table()->selectionModel(), &QItemSelectionModel::currentColumnChanged, this,
            &FindingsCard::showChoice);
    connect(table(), &QAbstractItemView::activated, this,
            [this] { (fix_->isEnabled() ? fix_ : inspect_)->trigger(); });
    ticker_.setInterval(200);
    connect(&ticker_, &QTimer::timeout, this, [this] {
        setSummary(tr("Looking for secrets: %1 names so far…").arg(displayCount(*namesSeen_)));
    });
    showChoice();
}

QAbstractItemView* FindingsCard::table() const {
    return view_->view();
}

// Its height is fixed, so that no row moves under the pointer when another is chosen.
QWidget* FindingsCard::makeDetails() {
    inspect_ = makeAction(table(), "inspectFinding", tr("Show in Policy"), {}, [this] {
        if (const std::optional<Choice> chosen = choice())
            emit inspectionRequested(model_->table().columns[chosen->column].options, chosen->row.path);
    });
    inspect_->setToolTip(tr("Go to this path on the Policy page, under this sandbox's rules"));
    fix_ = makeAction(table(), "fixFinding", {}, {}, [this] { fix(); });
    accept_ = makeAction(table(), "acceptFinding", {}, {}, [this] { acceptOrWithdraw(); });
    changeAcceptance_ =
        makeAction(table(), "changeAcceptance", tr("Change the reason or date…"), {}, [this] { accept(); });
    heading_->setObjectName("findingHeading");
    why_->setObjectName("findingWhy");
    why_->setAccessibleName(tr("Why"));
    why_->setReadOnly(true);
    why_->setFocusPolicy(Qt::ClickFocus);
    why_->setFrameShape(QFrame::NoFrame);
    why_->document()->setDocumentMargin(0);
    why_->setFixedHeight(6 * fontMetrics().lineSpacing() + 6);
    QPushButton* acceptButton = makeButton(accept_);
    acceptButton->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Withdraw")) + 32);
    QPushButton* fixButton = makeButton(fix_, true);
    fixButton->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Remove the rule…")) + 32);

    auto* details = new QWidget;
    auto* grid = new QGridLayout(details);
    grid->setContentsMargins(0, 2, 0, 0);
    grid->setColumnStretch(0, 1);
    grid->addWidget(heading_, 0, 0);
    grid->addWidget(makeButton(inspect_), 0, 1);
    grid->addWidget(acceptButton, 0, 2);
    grid->addWidget(fixButton, 0, 3);
    grid->addWidget(why_, 1, 0, 1, 4);
    return details;
}

void FindingsCard::refresh() {
    namesSeen_ = std::make_shared<std::atomic<std::size_t>>(0);
    ticker_.start();
    emit audited(nullptr, {}, {});
    job_.start(
        [policy = session().policy(), specifications = session().options().toolchainSpecs,
         opened = session().inspected()->otherSettings(), seen = namesSeen_](const std::stop_token& stop) {
            const auto audit = std::make_shared<const Audit>(
                auditEverySandbox(policy, specifications, opened, [&](std::size_t names) {
                    *seen = names;
                    return !stop.stop_requested();
                }));
            return std::pair(audit, tabulateFindings(*audit));
        },
        [this](std::pair<AuditPtr, FindingsTable> found) {
            view_->setEmptyMessage(tr("Nothing to mend"),
                                   tr("No secret was seen within reach, and no mistake in the rules."));
            showTable(std::move(found.second));
            emit audited(found.first, displayText(model_->table().summary), {});
        },
        [this](const QString& failure) {
            view_->setEmptyMessage(tr("This machine could not be checked"), failure);
            showTable({.summary = failure.toStdString(), .concern = Concern::Error});
            emit audited(nullptr, {}, failure);
        });
}

void FindingsCard::rest() {
    ticker_.stop();
    job_.cancel();
}

void FindingsCard::showTable(FindingsTable found) {
    ticker_.stop();
    setSummary(displayText(found.summary),
               found.concern == Concern::Note || found.concern == Concern::Accepted ? Tone::Plain
                                                                                    : toneOf(found.concern));
    const auto headings = [this] {
        std::vector<std::string> texts;
        for (const SandboxColumn& column : model_->table().columns)
            texts.push_back(column.title + column.evidence);
        return texts;
    };
    const std::vector<std::string> before = headings();
    keepingSelection([&] { model_->show(session().machine(), std::move(found)); });
    notes_->setText(tr("Notes (%1)").arg(displayCount(model_->noteCount())));
    measure_->setEnabled(!model_->table().columns.empty());
    report_->setEnabled(!model_->table().columns.empty());
    if (before == headings())
        return;
    // Among many sandboxes, the words share the room with the paths, where they would otherwise vanish.
    QStringList samples{
        "", model_->table().columns.size() > 4
                ? ""
                : "a command can write ~/.codex/config.toml, and so choose what the next one may do"};
    while (samples.size() < model_->columnCount())
        samples << "*Asks first";
    sizeColumns(table(), samples);
}

void FindingsCard::keepingSelection(const std::function<void()>& change) {
    const auto identity = [](const FindingRow& row) { return std::tuple(row.path, row.what, row.concern); };
    const std::optional<Choice> chosen = choice();
    const auto before = identity(chosen ? chosen->row : FindingRow());
    const int row = table()->currentIndex().row();
    const int column = table()->currentIndex().column();
    change();
    for (int each = 0; each < model_->rowCount(); ++each)
        if (identity(model_->row(each)) == before)
            view_->setCurrent(model_->index(each, std::clamp(column, 0, model_->columnCount() - 1)));
    if (const QAbstractItemModel* shown = table()->model(); !choice() && shown->rowCount() > 0)
        table()->setCurrentIndex(shown->index(std::clamp(row, 0, shown->rowCount() - 1), 0));
}

std::optional<FindingsCard::Choice> FindingsCard::choice() const {
    const QModelIndex current = view_->current();
    if (!current.isValid())
        return std::nullopt;
    const FindingRow& row = model_->row(current.row());
    const auto column = static_cast<std::size_t>(current.column() - FindingsTableModel::FirstSandbox);
    const bool isOwnCell =
        current.column() >= FindingsTableModel::FirstSandbox && !row.cells[column].isEmpty();
    return Choice{row, isOwnCell ? column : row.gravestColumn()};
}

FindingsCard::Fix FindingsCard::fixFor(const Choice& chosen) const {
    const FindingCell& cell = chosen.cell();
    const std::string check = cell.finding ? cell.finding->check : "";
    if (model_->table().columns[chosen.column].isWrapper || cell.openness == Openness::Unknown ||
        check == "stale-measurement" || check == "other-version" || check == "disagreement")
        return cell.concern == Concern::None ? Fix::None : Fix::Measure;
    if (cell.isClosable())
        return Fix::Close;
    if (!cell.finding || cell.openness)
        return Fix::None;
    const bool changeable = Session::canRemoveFrom(cell.finding->source);
    if (changeable && cell.finding->removal)
        return Fix::RemoveRule;
    if (changeable && cell.finding->check == "missing-specification")
        return Fix::RemoveSpecification;
    return cell.sourceIsFile && !cell.finding->gap ? Fix::Edit : Fix::None;
}

void FindingsCard::showChoice() {
    const std::optional<Choice> chosen = choice();
    const Fix kind = chosen ? fixFor(*chosen) : Fix::None;
    fix_->setEnabled(kind != Fix::None);
    fix_->setText(kind == Fix::Edit                  ? tr("Edit the file")
                  : kind == Fix::Measure             ? tr("Measure it…")
                  : kind == Fix::RemoveRule          ? tr("Remove the rule…")
                  : kind == Fix::RemoveSpecification ? tr("Take it out…")
                                                     : tr("Close it…"));
    fix_->setToolTip(kind == Fix::Edit      ? tr("Open the file at this rule")
                     : kind == Fix::Measure ? tr("Try each secret in this sandbox as it is now")
                                            : tr("See the change that mends this, and then save it"));
    showAcceptanceActions(chosen && chosen->cell().finding ? &*chosen->cell().finding : nullptr);
    table()->viewport()->update();
    if (!chosen) {
        inspect_->setEnabled(false);
        heading_->clear();
        return why_->clear();
    }
    const Machine& machine = session().machine();
    const SandboxColumn& sandbox = model_->table().columns[chosen->column];
    const FindingCell& cell = chosen->cell();
    inspect_->setEnabled(sandbox.error.empty() && !sandbox.isWrapper && chosen->row.path.starts_with('/'));
    heading_->setText((sandbox.isWrapper ? tr("%1, %2") : tr("%1 in %2"))
                          .arg(displayPath(machine, chosen->row.path), displayText(sandbox.title)));
    QString why = displayLines(cell.why);
    if (cell.openness && chosen->row.secret) {
        if (!why.contains(displayText(chosen->row.what)))
            why.prepend(displaySentence(chosen->row.what) + ". ");
    } else if (cell.finding && !cell.finding->source.empty() && !sandbox.isWrapper) {
        why += tr("\nFrom %1").arg(displayPath(machine, cell.finding->source));
        if (cell.finding->line > 0)
            why += tr(", line %1").arg(cell.finding->line);
    }
    if (sandbox.measurement && !sandbox.measurement->command.empty())
        why += tr("\nThrough %1").arg(displayText(sandbox.measurement->command));
    if (cell.finding && cell.finding->acceptance)
        why.prepend(displayText(cell.finding->acceptance->sentence()) + '\n');
    why_->setPlainText(why);
}

void FindingsCard::showAcceptanceActions(const Finding* finding) {
    const bool accepted = finding != nullptr && finding->isAccepted();
    accept_->setEnabled(finding != nullptr && canBeAccepted(*finding));
    accept_->setText(accepted ? tr("Withdraw") : tr("Accept…"));
    accept_->setToolTip(accepted ? tr("Take the acceptance back, so that this counts again")
                                 : tr("Leave this as it is, with a reason and an end date"));
    changeAcceptance_->setVisible(accepted);
}

void FindingsCard::acceptOrWithdraw() {
    table()->setFocus(); // the button is disabled while the table refills, and would pass the focus on
    const std::optional<Choice> chosen = choice();
    if (!chosen || !chosen->cell().isAccepted())
        return accept();
    withdrawAcceptance(session(), chosen->cell().finding.value(),
                       model_->table().columns[chosen->column].directory);
}

void FindingsCard::accept() {
    if (const std::optional<Choice> chosen = choice(); chosen && chosen->cell().finding)
        (new AcceptDialog(session(), model_->table(), chosen->row, chosen->column, window()))->open();
}

// A report is on one sandbox, so where there are several, a menu asks which.
void FindingsCard::report() {
    auto* menu = new QMenu(this);
    menu->setObjectName("reportChoices");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const SandboxColumn& sandbox : model_->table().columns)
        if (!sandbox.isWrapper && sandbox.error.empty())
            menu->addAction(withoutMnemonics(tr("On %1…").arg(displayText(sandbox.title))), this,
                            [this, options = sandbox.options] { emit reportRequested(options); });
    if (menu->actions().size() > 1) {
        const auto* button = findChild<QWidget*>("reportButton");
        return menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
    }
    menu->deleteLater();
    emit reportRequested({});
}

void FindingsCard::fix() {
    const std::optional<Choice> chosen = choice();
    if (!chosen)
        return;
    const SandboxColumn& sandbox = model_->table().columns[chosen->column];
    const Finding finding = chosen->cell().finding.value_or(Finding());
    switch (fixFor(*chosen)) {
    case Fix::Close:
        return sandbox.policy
                   ? openClosingDialog(session(), sandbox.policy, {chosen->row.path}, sandbox.open, window())
                   : denyInOurs(*chosen);
    case Fix::RemoveRule:
        return removeRule(finding);
    case Fix::RemoveSpecification:
        return openRemovalDialog(session(), finding.source, {.removedSpecs = {finding.path}}, {}, window());
    case Fix::Measure:
        return measure();
    case Fix::Edit:
        emit editRequested(finding.source, finding.line);
        break;
    case Fix::None:
        break;
    }
}

void FindingsCard::measure() {
    const std::optional<Choice> chosen = choice();
    auto* dialog =
        new ProbeDialog(session().policy(), model_->table().columns, chosen ? chosen->column : 0, window());
    connect(dialog, &ProbeDialog::measurementsChanged, this, &FindingsCard::refresh);
    dialog->open();
}

void FindingsCard::denyInOurs(const Choice& chosen) {
    const Machine& machine = session().machine();
    Findings all;
    for (const FindingRow& row : model_->table().rows)
        if (const FindingCell& cell = row.cells.front();
            cell.finding && cell.isClosable() && (cell.concern < Concern::Note || &row == &chosen.row))
            all.push_back(*cell.finding);
    openDenialDialog(session(),
                     {denialOf(machine, chosen.row.path, denialNote({.secret = chosen.row.secret}))},
                     denialsOf(machine, std::move(all)), window());
}

void FindingsCard::removeRule(const Finding& finding) {
    PolicyEdit all;
    for (const FindingRow& row : model_->table().rows)
        if (const std::optional<Finding>& other = row.cells.front().finding;
            other && other->removal && other->source == finding.source &&
            std::ranges::count(all.removed, *other->removal) == 0)
            all.removed.push_back(*other->removal);
    openRemovalDialog(session(), finding.source, {.removed = {finding.removal.value()}}, all, window());
}

} // namespace grantscope
