#include "gui/overview/secrets_card.h"

#include "model/common/text.h"

#include <QAction>
#include <QTableView>

namespace grantscope {

SecretsCard::SecretsCard(Session& session)
    : OverviewCard("secrets", tr("Secrets within reach of a Grantscope run"), session),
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
    job_.start(
        [policy = session().policy()](const std::stop_token& stop) {
            return findSecrets(*policy, SecretScope::Everywhere, untilStopped(stop));
        },
        [this](const SecretSearch& search) { showSearch(search); },
        [this](const QString& failure) { setSummary(failure, Tone::Bad); });
}

void SecretsCard::showSearch(const SecretSearch& search) {
    const Machine& machine = session().machine();
    setSummary(displayText(summaryOf(search)), toneOf(search));
    model_->update(machine, search.secrets, &ReachableSecret::path);
    if (selected().empty() && !search.secrets.empty())
        table_->selectRow(0);
    updateActions();

    constexpr qsizetype mostNamed = 4;
    QStringList refused;
    for (const std::string& path : search.refusedCredentials)
        refused << displayPath(machine, path);
    QStringList lines;
    if (!refused.isEmpty())
        lines << tr("Credentials here that stay closed: %1%2.")
                     .arg(refused.mid(0, mostNamed).join(", "),
                          refused.size() > mostNamed ? tr(" and %1 more").arg(refused.size() - mostNamed)
                                                     : QString());
    QStringList gaps;
    for (const std::string& gap : search.gaps)
        gaps << displayText(gap);
    footnote_->setText((lines + gaps.mid(0, 2)).join('\n'));
    footnote_->setToolTip(plainToolTip((refused + gaps.mid(0, 30)).join('\n')));
    footnote_->setVisible(!footnote_->text().isEmpty());
}

void SecretsCard::updateActions() {
    const std::size_t count = selected().size();
    for (QAction* action : {show_, deny_})
        action->setVisible(!model_->rows().empty());
    show_->setEnabled(count == 1);
    deny_->setEnabled(count > 0);
    deny_->setText(count > 1 ? tr("Deny %1").arg(displayCount(count)) : tr("Deny"));
}

std::vector<ReachableSecret> SecretsCard::selected() const {
    std::vector<ReachableSecret> secrets;
    for (const QModelIndex& index : table_->selectionModel()->selectedRows())
        secrets.push_back(model_->row(index.row()));
    return secrets;
}

void SecretsCard::deny() {
    std::vector<LayerEntry> denials;
    for (const ReachableSecret& secret : selected())
        denials.push_back(denialOf(session().machine(), secret));
    session().addEntries(denials);
}

} // namespace grantscope
