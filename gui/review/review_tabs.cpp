#include "gui/review/review_tabs.h"

#include "engine/base/paths.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QPushButton>
#include <QSortFilterProxyModel>

namespace grantscope {

ReviewTab::ReviewTab(QAbstractItemView* view, const char* name, Session& session, DecisionPane& details)
    : FilteredView(view), session_(session), details_(details) {
    setObjectName(name);
    setContentsMargins(0, 8, 0, 0);
    connect(&session, &Session::policyChanged, this, [this] {
        if (isVisible())
            refresh();
    });
    connect(this, &FilteredView::currentChanged, this, [this] {
        if (isVisible())
            showCurrent();
    });
}

void ReviewTab::showEvent(QShowEvent* event) {
    if (session_.policy())
        refresh();
    FilteredView::showEvent(event);
}

QAction* ReviewTab::addRowAction(const char* name, const QString& text, std::function<void()> act) {
    QAction* action = makeAction(view(), name, text);
    action->setEnabled(false);
    connect(action, &QAction::triggered, this, [this, act = std::move(act)] {
        if (current().isValid())
            act();
    });
    addToBar(makeButton(action));
    return action;
}

ExposureTab::ExposureTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTree(tr("Exposure of your home")), "exposure", session, details),
      model_(new ExposureModel(this)) {
    auto* readable = new QSortFilterProxyModel(this);
    readable->setSourceModel(model_);
    readable->setFilterRole(ExposureModel::ReadableRole);
    setModel(readable, false);
    setEmptyMessage({}, tr("Nothing in your home to show."));
    sizeColumns(view(), {"", "*partly admitted", "its entries", "trusted-config",
                         "looks like a token; package_manager"});

    auto* readableOnly = new QCheckBox(tr("Readable only"));
    readableOnly->setObjectName("readableOnly");
    connect(readableOnly, &QCheckBox::toggled, readable,
            [readable](bool only) { readable->setFilterFixedString(only ? "true" : ""); });
    addToBar(readableOnly);
    grant_ = addRowAction("grantExposed", tr("Grant…"), [this] {
        const bool reads = this->session().policy()->judge(currentPath(), Access::Read).admitted();
        emit grantRequested(currentPath(), reads ? Access::Write : Access::Read);
    });
    deny_ = addRowAction("denyExposed", tr("Deny"), [this] {
        this->session().addEntry({RootList::Deny, this->session().host().abbreviate(currentPath())});
    });
}

void ExposureTab::refresh() {
    model_->setPolicy(session().policy());
}

std::string ExposureTab::currentPath() const {
    return current().data(ExposureModel::PathRole).toByteArray().toStdString();
}

void ExposureTab::showCurrent() {
    grant_->setEnabled(current().isValid());
    deny_->setEnabled(current().data(ExposureModel::ReadableRole).toBool());
    if (current().isValid())
        details().showPath(currentPath(), Access::Read);
}

LintTab::LintTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Lint findings")), "lint", session, details), model_(new FindingsModel(this)) {
    setModel(model_);
    setEmptyMessage(tr("Nothing to mend"),
                    tr("Every rule does something, and no run can rewrite the policy."));
    sizeColumns(view(), {"*warning", "read-cancels-write", "~/.gradle/gradle.properties…", ""});
    mend_ = addRowAction("mend", tr("Mend"), [this] { mend(); });
}

void LintTab::refresh() {
    job_.start([policy = session().policy(), specifications = session().options().toolchainSpecs](
                   const std::stop_token& /*stop*/) { return lintPolicy(*policy, specifications); },
               [this](std::vector<Finding> findings) {
                   if (findings != model_->rows())
                       model_->show(session().host(), std::move(findings));
               });
}

void LintTab::showCurrent() {
    const Finding* finding = current().isValid() ? &model_->row(current().row()) : nullptr;
    const bool removable = finding != nullptr && finding->removal && Session::canRemoveFrom(finding->source);
    const bool deniable = finding != nullptr && finding->deniable;
    mend_->setEnabled(removable || deniable);
    mend_->setText(removable ? tr("Remove the rule") : deniable ? tr("Deny the file") : tr("Mend"));
    if (finding != nullptr)
        details().showText(tr("%1, from %2: %3")
                               .arg(displayPath(session().host(), finding->path),
                                    displayPath(session().host(), finding->source),
                                    displayText(finding->message)));
}

void LintTab::mend() {
    const Finding finding = model_->row(current().row());
    if (finding.removal)
        session().removeEntry(*finding.removal, finding.source);
    else
        session().addEntry({RootList::Deny, session().host().abbreviate(finding.path), "Can hold secrets"});
}

HomesTab::HomesTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Grantscope's homes")), "homes", session, details),
      model_(new HomesModel(this)) {
    setModel(model_, false);
    sizeColumns(view(), {"Config home", "~/.local/state/grantscope (absent)…", "*admitted", "*refused", ""});
    edit_ = addRowAction("editHomeFile", tr("Edit"),
                         [this] { emit editRequested(model_->row(current().row()).item.path); });
    connect(view(), &QAbstractItemView::activated, edit_, &QAction::trigger);
}

void HomesTab::refresh() {
    job_.start([policy = session().policy()](const std::stop_token& /*stop*/) { return homeRows(*policy); },
               [this](std::vector<HomeRow> rows) { model_->show(session().host(), std::move(rows)); });
}

void HomesTab::showCurrent() {
    const HomeItem* item = current().isValid() ? &model_->row(current().row()).item : nullptr;
    const std::string config = session().host().ownHome(XdgHome::Config);
    edit_->setEnabled(item != nullptr && item->exists && item->path.ends_with(".json") &&
                      isWithin(item->path, config) && !isWithin(item->path, joinPath(config, "presets")));
    if (item != nullptr)
        details().showPath(
            item->path, Access::Write,
            {{tr("Reading"), displayText(item->read.message)}, {tr("Holds"), displayText(item->purpose)}});
}

} // namespace grantscope
