#include "gui/review/variables_tab.h"

#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QAction>
#include <QMessageBox>
#include <QPushButton>

namespace grantscope {

VariablesTab::VariablesTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Your environment's variables")), "variables", session, details),
      model_(new VariablesModel(this)) {
    setModel(model_);
    sizeColumns(view(), {"", "*withheld", ""});
    change_ = addRowAction("changeVariable", tr("Pass it on"), [this] { passOrWithhold(); });
}

void VariablesTab::refresh() {
    model_->show(*session().policy());
    showCurrent();
}

void VariablesTab::showCurrent() {
    using Cause = VariableRuling::Cause;
    const VariableRow* row = current().isValid() ? &model_->row(current().row()) : nullptr;
    const bool granted = row != nullptr && row->ruling.cause == Cause::Granted;
    change_->setText(granted ? tr("Withhold it") : tr("Pass it on"));
    change_->setEnabled(granted ? Session::canRemoveFrom(row->ruling.source)
                                : row != nullptr && row->ruling.cause == Cause::Unlisted);
    details().showText(
        row == nullptr
            ? tr("A run gets only the variables that are passed. Their values are never shown or stored.")
            : tr("%1 is %2: %3.")
                  .arg(displayText(row->ruling.name), row->ruling.passes() ? tr("passed") : tr("withheld"),
                       row->why));
}

// The other tabs share the pane, and a note on variables means nothing there.
void VariablesTab::hideEvent(QHideEvent* event) {
    details().showText();
    ReviewTab::hideEvent(event);
}

void VariablesTab::passOrWithhold() {
    const VariableRow row = model_->row(current().row());
    const std::string name = row.ruling.name;
    if (row.ruling.passes())
        return session().removeEntry({RootList::Variable, name}, row.ruling.source);
    if (!row.looksLikeToken)
        return pass(name);
    auto* question = new QMessageBox(
        QMessageBox::Warning, tr("Pass a token?"),
        tr("%1 looks like a token. Everything in a run could read and use it.").arg(displayText(name)),
        QMessageBox::Cancel, this);
    question->setTextFormat(Qt::PlainText);
    question->setAttribute(Qt::WA_DeleteOnClose);
    QPushButton* confirm = question->addButton(tr("Pass it on"), QMessageBox::DestructiveRole);
    confirm->setObjectName("confirmToken");
    connect(confirm, &QPushButton::clicked, this, [this, name] { pass(name); });
    question->open();
}

void VariablesTab::pass(const std::string& name) {
    session().addEntry({RootList::Variable, name});
}

} // namespace grantscope
