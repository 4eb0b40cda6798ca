#include "gui/run/selection_dialog.h"

#include "engine/base/paths.h"
#include "engine/policy/files/entries.h"
#include "engine/review/advice/shell_places.h"
#include "engine/review/brief_preview.h"
#include "engine/review/proposals.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/place_box.h"
#include "model/common/row_table.h"
#include "model/common/text.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QTableView>
#include <QVBoxLayout>

namespace grantscope {
namespace {

struct ProposedEntry {
    LayerEntry entry;
    BriefPreview effect;
    bool possible = true;
    std::string directory; ///< to create first, since a run cannot
    bool onlyCreates = false;
};

std::optional<ProposedEntry> proposeDirectory(const Policy& policy, const std::string& path) {
    const std::vector<Proposal> proposals =
        propose(policy, {{.path = path, .access = Access::Entry, .makesDirectory = true}}, {});
    if (proposals.empty() || !proposals.front().creates || !proposals.front().isPossible())
        return std::nullopt;
    const Proposal& proposal = proposals.front();
    const bool onlyCreates = proposal.kind == Proposal::Kind::Directory;
    return ProposedEntry{
        .entry = grantOf(policy.machine(), proposal.subject, Access::Write),
        .effect = {.text = std::string(onlyCreates ? "Creates it, and grants nothing."
                                                   : "Creates it empty, and lets runs write in it.") +
                           (proposal.caution == Caution::None
                                ? ""
                                : " Mind that " + std::string(wordsFor(proposal.caution)) + '.'),
                   .needsCare = proposal.caution != Caution::None},
        .directory = proposal.subject,
        .onlyCreates = onlyCreates};
}

ProposedEntry proposeEntry(const Policy& policy, const std::string& path, Access access, bool deny,
                           ShellPlaces& shell) {
    const Machine& machine = policy.machine();
    const Decision decision = policy.decide(path, access);
    if (deny) {
        LayerEntry entry = denialOf(machine, path);
        if (machine.isHomeOrAbove(path) || (policy.workspace() && isWithin(*policy.workspace(), path)))
            return {std::move(entry), {"It holds home or the workspace, which a denial would close."}, false};
        if (path.find('*') != std::string::npos)
            return {std::move(entry), {"Its name would be taken for a pattern."}, false};
        return {std::move(entry), {"No grant or preset will admit it."}};
    }
    if (needsCreating(policy, path, access))
        if (std::optional<ProposedEntry> creating = proposeDirectory(policy, path))
            return std::move(*creating);
    LayerEntry entry = grantOf(machine, decision.suggestion.value_or(path), access);
    if (!decision.suggestion)
        return {std::move(entry), {decision.message}, false};
    if (access != Access::Read && shell.areOpenedBy(*decision.suggestion))
        return {
            std::move(entry), {"Take care: " + std::string(wordsFor(Caution::Executed)) + '.', true}, false};
    return {std::move(entry),
            previewBriefly(policy, {*decision.suggestion}, access == Access::Read ? access : Access::Write)};
}

class ProposedEntriesModel : public RowTable<ProposedEntry> {
public:
    ProposedEntriesModel() : RowTable({tr("Change"), tr("Path"), tr("What it does")}) {}

    using RowTable::setRows;

protected:
    Cell cell(const ProposedEntry& row, int column) const override {
        const RootList list = row.entry.list;
        if (column == 0 && !row.possible)
            return {tr("left out"), Tone::Muted, true};
        if (column == 0)
            return {row.onlyCreates ? tr("create") : displayText(kindOf(list).label),
                    list == RootList::Deny ? Tone::Muted : Tone::Info, true};
        if (column == 1)
            return {displayText(row.entry.path)};
        Cell effect{displayText(row.effect.text), row.effect.needsCare ? Tone::Warning : Tone::Plain};
        effect.prose = true;
        return effect;
    }
};

class SelectionDialog : public QDialog {
public:
    SelectionDialog(Session& session, QWidget* parent, const PathAttempts& attempts, bool deny)
        : QDialog(parent), session_(session), place_(new PlaceBox(session, "selectionPlace")) {
        setObjectName("selectionDialog");
        setWindowTitle(deny ? tr("Deny the selected paths") : tr("Grant the selected paths"));
        setAttribute(Qt::WA_DeleteOnClose);
        QTableView* table = makeTable(tr("The changes"));
        table->setObjectName("selectionEntries");
        table->setModel(&model_);
        sizeColumns(table, {"*left out", "", ""});
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        ok_ = buttons->button(QDialogButtonBox::Ok);
        ok_->setObjectName("selectionOk");
        ok_->setText(tr("Looking…"));
        ok_->setEnabled(false);
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* row = new QHBoxLayout;
        row->addStretch(1);
        row->addWidget(place_);
        row->addWidget(buttons);
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(table, 1);
        layout->addLayout(row);
        resize(900, 380);
        proposeAll(attempts, deny);
    }

    void accept() override {
        if (!ok_->isEnabled())
            return;
        std::vector<LayerEntry> entries;
        try {
            for (const ProposedEntry& row : model_.rows()) {
                if (!row.directory.empty())
                    createOperatorDirectories(*session_.policy(), row.directory);
                if (row.possible && !row.onlyCreates)
                    entries.push_back(row.entry);
            }
        } catch (const Error& error) {
            emit session_.problem(displayLines(error.what()));
            return reject();
        }
        entries.empty() ? session_.reload() : place_->keep(entries);
        QDialog::accept();
    }

private:
    void proposeAll(const PathAttempts& attempts, bool deny) {
        job_.start(
            [policy = session_.policy(), attempts, deny](const std::stop_token& stop) {
                std::vector<ProposedEntry> rows;
                ShellPlaces shell(*policy);
                for (const auto& [path, access] : attempts) {
                    if (stop.stop_requested())
                        break;
                    ProposedEntry row = proposeEntry(*policy, path, access, deny, shell);
                    if (std::ranges::find(rows, row.entry, &ProposedEntry::entry) == rows.end())
                        rows.push_back(std::move(row));
                }
                return rows;
            },
            [this, deny](std::vector<ProposedEntry> rows) {
                const auto count =
                    static_cast<std::size_t>(std::ranges::count(rows, true, &ProposedEntry::possible));
                const bool creates = rows.size() == 1 && !rows.front().directory.empty();
                ok_->setText(creates ? rows.front().onlyCreates ? tr("Create") : tr("Create and grant")
                                     : (deny ? tr("Deny %1") : tr("Grant %1")).arg(displayCount(count)));
                ok_->setEnabled(count > 0);
                model_.setRows(std::move(rows));
            },
            [this](const QString& failure) {
                emit session_.problem(failure);
                reject();
            });
    }

    Session& session_;
    PlaceBox* place_;
    ProposedEntriesModel model_;
    QPushButton* ok_ = nullptr;
    Job job_;
};

} // namespace

bool needsCreating(const Policy& policy, const std::string& path, Access access) {
    if (access != Access::Entry || fileKind(path) != FileKind::Absent)
        return false;
    const Decision decision = policy.decide(path, access);
    return !decision.suggestion && !isDenial(decision.reason) && !isProtection(decision.reason) &&
           !isWithin(path, policy.inputs().workspace);
}

void openSelectionDialog(Session& session, QWidget* parent, const PathAttempts& attempts, bool deny) {
    if (session.policy())
        (new SelectionDialog(session, parent, attempts, deny))->open();
}

} // namespace grantscope
