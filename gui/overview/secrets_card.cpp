#include "gui/overview/secrets_card.h"

#include "model/common/text.h"

#include <QAction>
#include <QTableView>

namespace grantscope {

SecretsCard::SecretsCard(Session& session)
    : SearchingCard("secrets", tr("Secrets within reach of a Grantscope run"), session),
      model_(new ReachableSecretsModel(this)),
      show_(addCardAction("showSecret", tr("Show why"),
                          [this] { emit pathRequested(selected().front().path); })),
      deny_(addCardAction("denySecret", tr("Deny"), [this] { deny(); })),
      table_(addTable(model_,
                      {"", "*holds a secret", "an address with a password, on line 10",
                       "package_manager_config, through ~/.config/pip"},
                      6, true)),
      footnote_((new Label({}, Tone::Muted))->wrapped()) {
    setSummary(tr("Looking…"));
    addFold("foldSecrets", [this] { showReview(); });
    show_->setToolTip(tr("Go to the file's row on the Policy page"));
    deny_->setToolTip(
        tr("Close the selected files to every run. The tool that owns one then goes without it."));
    footnote_->setObjectName("secretsFootnote");
    addToBody(footnote_);
    table_->addActions({show_, deny_});
    connect(table_, &QAbstractItemView::activated, show_, &QAction::trigger);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &SecretsCard::updateActions);
    updateActions();
}

void SecretsCard::refresh() {
    search([policy = session().policy()](
               const WalkProgress& progress) { return review(inspect(policy), progress); },
           [this](Review found) {
               review_ = std::move(found);
               showReview();
           });
}

void SecretsCard::showReview() {
    const Machine& machine = session().machine();
    setSummary(displayText(summaryOfSecrets(review_.findings)), toneOfSecrets(review_.findings));
    setFoldedCount(countSecrets(review_.findings, Certainty::MayHold));
    Findings rows;
    std::ranges::copy_if(review_.findings, std::back_inserter(rows), [this](const Finding& finding) {
        return finding.gap || (finding.secret && (isUnfolded() || !finding.isUncertain()));
    });
    model_->update(machine, std::move(rows), &Finding::path);
    if (selected().empty() && !model_->rows().empty())
        table_->selectRow(0);
    updateActions();

    constexpr qsizetype mostNamed = 4;
    QStringList refused;
    for (const std::string& path : review_.closedStores)
        refused << displayPath(machine, path);
    std::ranges::stable_sort(refused, {}, &QString::size); // so that ~/.ssh and ~/.aws are among those named
    footnote_->setText(tr("Credentials here that stay closed: %1%2.")
                           .arg(refused.mid(0, mostNamed).join(", "),
                                refused.size() > mostNamed
                                    ? tr(" and %1 more").arg(refused.size() - mostNamed)
                                    : QString()));
    footnote_->setToolTip(plainToolTip(refused.join('\n')));
    footnote_->setVisible(!refused.isEmpty());
}

void SecretsCard::updateActions() {
    const std::size_t count = selected().size();
    for (QAction* action : {show_, deny_})
        action->setVisible(!model_->rows().empty());
    show_->setEnabled(count == 1);
    deny_->setEnabled(std::ranges::any_of(selected(), &Finding::isClosable));
    deny_->setText(count > 1 ? tr("Deny %1").arg(displayCount(count)) : tr("Deny"));
}

Findings SecretsCard::selected() const {
    Findings secrets;
    for (const QModelIndex& index : table_->selectionModel()->selectedRows())
        secrets.push_back(model_->row(index.row()));
    return secrets;
}

void SecretsCard::deny() {
    session().addEntries(denialsOf(session().machine(), selected()));
}

} // namespace grantscope
