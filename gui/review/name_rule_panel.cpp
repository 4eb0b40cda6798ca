#include "gui/review/name_rule_panel.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_explanation.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"
#include "model/policy/host_tables.h"
#include "model/policy/variables_model.h"

#include <QCheckBox>
#include <QVBoxLayout>

namespace grantscope {
namespace {

QString reachOfHostEntry(const HostPattern& pattern) {
    const QString host = displayText(pattern.host);
    const QString hosts = pattern.host == "*"         ? QObject::tr("any public host")
                          : pattern.isWildcard()      ? QObject::tr("every name beneath %1").arg(host.mid(2))
                          : isLocalhost(pattern.host) ? QObject::tr("this machine's own services")
                                                      : host;
    return pattern.port == HostPattern::everyPort ? QObject::tr("%1, on every port").arg(hosts)
           : pattern.port == HostPattern::webPorts
               ? QObject::tr("%1, on ports 80 and 443").arg(hosts)
               : QObject::tr("%1, on port %2").arg(hosts).arg(pattern.port);
}

QString effectOfHostEntry(const Policy& policy, const LayerEntry& entry) {
    HostPattern pattern = HostPattern::parse(entry.path);
    if (entry.list == RootList::AllowHost) {
        if (const std::optional<std::string> obstacle = hostObstacle(policy, entry.path))
            throw Error(*obstacle);
        return QObject::tr("From the next run on, commands can connect to %1.\n%2")
            .arg(reachOfHostEntry(pattern), displayText(hostWarning));
    }
    if (pattern.port == HostPattern::webPorts)
        pattern.port = HostPattern::everyPort;
    return QObject::tr("No run can connect to %1, whatever is allowed.").arg(reachOfHostEntry(pattern));
}

} // namespace

NameRulePanel::NameRulePanel()
    : effect_((new Label)->wrapped()), hostsModel_(new HostRulesModel(this)),
      variablesModel_(new VariablesModel(this)),
      hosts_(new FilteredView(makeTable(tr("The policy's hosts")))),
      variables_(new FilteredView(makeTable(tr("Your environment's variables")))),
      confirm_(new QCheckBox(tr("I understand that everything in a run can read and use this token"))) {
    effect_->setObjectName("ruleEffect");
    effect_->setAlignment(Qt::AlignTop);
    effect_->setMinimumHeight(fontMetrics().lineSpacing() * 3);
    hosts_->setObjectName("hostRules");
    hosts_->setModel(hostsModel_);
    hosts_->setEmptyMessage({}, tr("No host is allowed, so runs have no network."));
    sizeColumns(hosts_->view(), {"*host ceiling", "*.packages.example.com:8443", "all projects", ""});
    variables_->setObjectName("variables");
    variables_->setModel(variablesModel_);
    variables_->view()->setSelectionMode(QAbstractItemView::SingleSelection);
    sizeColumns(variables_->view(), {"", "*admitted", ""});
    confirm_->setObjectName("confirmToken");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 7, 0, 0);
    layout->addWidget(effect_);
    for (FilteredView* table : {hosts_, variables_}) {
        table->addToBar(makeHeading(table->view()->accessibleName()), true);
        layout->addWidget(table, 1);
    }
    layout->addStretch();
    layout->addWidget(confirm_);

    connect(confirm_, &QCheckBox::toggled, this, &RulePanel::changed);
    connect(variables_->view()->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this] {
        if (const QModelIndexList rows = variables_->selectedRows(); !rows.isEmpty())
            emit picked(displayText(variablesModel_->row(rows.front().row()).ruling.name));
    });
}

void NameRulePanel::propose(const PolicyPtr& policy, const LayerEntry& typed, const std::string& picked) {
    if (std::exchange(policy_, policy) != policy) {
        hostsModel_->show(policy);
        variablesModel_->show(*policy);
    }
    entry_ = {typed.list, picked.empty() ? typed.path : picked};
    hosts_->setVisible(typed.namesHost());
    variables_->setVisible(typed.list == RootList::Variable);
    confirm_->setChecked(false);
    confirm_->hide();
    possible_ = !entry_.path.empty();
    effect_->setTone(possible_ ? Tone::Plain : Tone::Muted);
    try {
        effect_->setText(describe());
    } catch (const Error& error) {
        showProblem(displaySentence(error.what()) + '.');
    }
}

QString NameRulePanel::describe() {
    const QString name = displayPath(policy_->machine(), entry_.path);
    if (entry_.path.empty())
        return entry_.namesHost()   ? tr("Type a host to see what this would change.")
               : entry_.namesPath() ? tr("Type a path whose refusal is no news.")
                                    : tr("Type or select a variable. Values are never shown or stored.");
    entry_.requireWellSpelt();
    if (entry_.namesHost())
        return effectOfHostEntry(*policy_, entry_);
    if (entry_.namesPath())
        return tr("Refusals of %1 and what is in it stay folded away. No verdict changes.").arg(name);
    const VariableRuling ruling = judgeVariable(*policy_, entry_.path, true);
    if (!ruling.passes())
        throw Error(entry_.path + " would stay refused: " + ruling.why(policy_->machine()));
    if (!looksLikeToken(policy_->machine(), entry_.path))
        return tr("From the next run on, commands get %1 as it is set when they start.").arg(name);
    confirm_->show();
    effect_->setTone(Tone::Warning);
    return tr("%1 looks like a token. Everything in a run could read and use it.").arg(name);
}

void NameRulePanel::showProblem(const QString& problem) {
    possible_ = false;
    effect_->setText(problem);
    effect_->setTone(Tone::Bad);
    emit changed();
}

bool NameRulePanel::isReady() const {
    return possible_ && (confirm_->isHidden() || confirm_->isChecked());
}

} // namespace grantscope
