#include "gui/review/review_tabs.h"

#include "engine/base/paths.h"
#include "engine/review/review.h"
#include "gui/review/settings_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QPushButton>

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
        if (!selectedRows().isEmpty())
            act();
    });
    addToBar(makeButton(action));
    return action;
}

LintTab::LintTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Lint findings")), "lint", session, details), model_(new FindingsModel(this)) {
    setModel(model_);
    sizeColumns(view(), {"*warning", "a way out of the sandbox ", "~/.gradle/gradle.properties…", ""});
    edit_ = addRowAction("editFinding", tr("Edit"), [this] {
        const Finding& finding = model_->row(current().row());
        emit editRequested(finding.source, finding.line);
    });
    edit_->setToolTip(tr("Open the file that has this rule"));
    connect(view(), &QAbstractItemView::activated, edit_, &QAction::trigger);
    mend_ = addRowAction("mend", tr("Mend"), [this] { mend(); });
}

void LintTab::refresh() {
    setEmptyMessage({}, tr("Looking…"));
    job_.start(
        [inspected = session().inspected()](const std::stop_token& stop) {
            Findings findings = review(inspected, untilStopped(stop)).findings;
            std::erase_if(findings, [](const Finding& finding) {
                return finding.isUncertain() || finding.hidden;
            }); // the Review tab has those
            return findings;
        },
        [this](std::vector<Finding> findings) {
            setEmptyMessage(tr("Nothing to mend"),
                            tr("Every rule does something, and nothing is more open than it seems."));
            if (findings != model_->rows())
                model_->show(session().machine(), std::move(findings));
        },
        [this](const QString& failure) {
            setEmptyMessage(tr("The policy could not be checked"), failure);
            model_->show(session().machine(), {});
        });
}

std::vector<Finding> LintTab::selectedToMend() const {
    std::vector<Finding> findings;
    for (const QModelIndex& index : selectedRows()) {
        const Finding& finding = model_->row(index.row());
        const bool removable = finding.removal && Session::canRemoveFrom(finding.source);
        if (finding.isClosable() || removable)
            findings.push_back(finding);
    }
    return findings;
}

void LintTab::showCurrent() {
    const std::vector<Finding> findings = selectedToMend();
    const auto denials = static_cast<std::size_t>(std::ranges::count_if(findings, &Finding::isClosable));
    const QString count = displayCount(findings.size());
    mend_->setEnabled(!findings.empty());
    const std::string source = current().isValid() ? model_->row(current().row()).source : std::string();
    edit_->setEnabled(source.starts_with('/') && targetKind(source) == FileKind::Regular);
    if (!session().editable())
        mend_->setText(findings.size() <= 1 ? tr("Close it…") : tr("Close %1…").arg(count));
    else if (findings.size() <= 1)
        mend_->setText(findings.empty() ? tr("Mend")
                       : denials == 1   ? tr("Deny the file")
                                        : tr("Remove the rule"));
    else
        mend_->setText((denials == findings.size() ? tr("Deny %1 files")
                        : denials == 0             ? tr("Remove %1 rules")
                                                   : tr("Mend %1 findings"))
                           .arg(count));
    if (!current().isValid())
        return;
    const Finding& finding = model_->row(current().row());
    details().showText(tr("%1, from %2: %3")
                           .arg(displayPath(session().machine(), finding.path),
                                displayPath(session().machine(), finding.source) +
                                    (finding.line > 0 ? QStringLiteral(":%1").arg(finding.line) : QString()),
                                displayText(finding.message)));
}

void LintTab::closeExposed() {
    const auto pathsOf = [](const std::vector<Finding>& findings) {
        std::vector<std::string> paths;
        for (const Finding& finding : findings)
            if (finding.isClosable())
                paths.push_back(finding.path);
        return paths;
    };
    openClosingDialog(session(), session().inspected()->otherSettings(), pathsOf(selectedToMend()),
                      pathsOf(model_->rows()), window());
}

void LintTab::mend() {
    if (!session().editable())
        return closeExposed();
    std::map<std::string, std::vector<LayerEntry>> removals;
    for (const Finding& finding : selectedToMend())
        if (finding.removal)
            removals[finding.source].push_back(*finding.removal);
    session().addEntries(denialsOf(session().machine(), selectedToMend()));
    for (const auto& [source, entries] : removals)
        session().removeEntries(entries, source);
}

HomesTab::HomesTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Grantscope's homes")), "homes", session, details),
      model_(new HomesModel(this)) {
    setModel(model_, false);
    sizeColumns(view(),
                {"Config home", "~/.local/state/grantscope (not found)", "*admitted", "*refused", ""});
    edit_ = addRowAction("editHomeFile", tr("Edit"),
                         [this] { emit editRequested(model_->row(current().row()).item.path, 0); });
    connect(view(), &QAbstractItemView::activated, edit_, &QAction::trigger);
}

void HomesTab::refresh() {
    job_.start([policy = session().policy()](const std::stop_token& /*stop*/) { return homeRows(*policy); },
               [this](std::vector<HomeRow> rows) { model_->show(session().machine(), std::move(rows)); },
               session().asProblem());
}

void HomesTab::showCurrent() {
    const HomeItem* item = current().isValid() ? &model_->row(current().row()).item : nullptr;
    const std::string config = session().machine().ownHome(XdgHome::Config);
    edit_->setEnabled(item != nullptr && item->exists && item->path.ends_with(".json") &&
                      isWithin(item->path, config) && !isWithin(item->path, joinPath(config, "presets")));
    if (item != nullptr)
        details().showPath(
            item->path, Access::Write,
            {{tr("Reading"), displayText(item->read.message)}, {tr("Holds"), displayText(item->purpose)}});
}

} // namespace grantscope
