#include "gui/review/report_tab.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/operator_file.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"
#include "model/policy/preset_list.h"
#include "model/review/inspected.h"

#include <QComboBox>
#include <QDate>
#include <QDesktopServices>
#include <QPushButton>
#include <QUrl>
#include <QVBoxLayout>

namespace grantscope {

ReportTab::ReportTab(Session& session, DecisionPane& details)
    : ReviewTab(makeTable(tr("Open paths")), "openPaths", session, details), subject_(new QComboBox),
      summary_((new Label)->wrapped()), saved_(new MessageBar), model_(new ReportModel(this)) {
    setModel(model_);
    sizeColumns(view(), {"~/.config/coursier/mirror.properties", "*holds a secret", "read and write", ""});
    subject_->setObjectName("reportSubject");
    subject_->setAccessibleName(tr("What to review"));
    subject_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(subject_, &QComboBox::activated, this,
            [this] { choosePreset(subject_->currentData().toByteArray().toStdString()); });
    addToBar(subject_, true);
    deny_ = addRowAction("denyOpenPath", tr("Deny"), [this] { denySelected(); });
    QAction* save = makeAction(this, "saveReport", tr("Save report…"), {}, [this] { askWhereToSave(); });
    save->setToolTip(tr("One HTML or Markdown page for a reviewer. It shows no secret's value."));
    addToBar(makeButton(save, true));

    summary_->setObjectName("reportSummary");
    saved_->setObjectName("reportMessage");
    auto* column = static_cast<QVBoxLayout*>(layout());
    column->insertWidget(1, summary_);
    column->insertWidget(1, saved_);
}

void ReportTab::choosePreset(const std::string& key) {
    if (std::exchange(preset_, key) == key)
        return;
    saved_->clear();
    model_->show(session().machine(), {});
    summary_->setText(tr("Looking…"));
    summary_->setTone(Tone::Muted);
    details().showText();
    emit presetChosen();
    if (session().policy())
        refresh();
}

void ReportTab::listSubjects() {
    subject_->clear();
    const ForeignPolicyPtr& foreign = session().foreign();
    subject_->addItem(foreign ? displayText(foreign->dialect().title) : tr("The whole policy"), QByteArray());
    for (const ListedPreset& preset :
         foreign ? std::vector<ListedPreset>() : listPresets(*session().policy())) {
        subject_->addItem(displayText(preset.name), QByteArray::fromStdString(preset.key));
        if (preset.key == preset_)
            subject_->setCurrentIndex(subject_->count() - 1);
    }
    if (subject_->currentIndex() == 0 && !std::exchange(preset_, {}).empty())
        emit presetChosen();
}

void ReportTab::refresh() {
    listSubjects();
    job_.start([inspected = session().inspected(),
                preset = preset_](const std::stop_token& stop) { return inspected.report(preset, stop); },
               [this](const PolicyReport& report) { showReport(report); },
               [this](const QString& failure) {
                   model_->show(session().machine(), {});
                   summary_->setText(failure);
                   summary_->setTone(Tone::Bad);
               });
}

void ReportTab::showReport(const PolicyReport& report) {
    const auto existing = static_cast<std::size_t>(std::ranges::count(report.paths, true, &OpenPath::exists));
    summary_->setText(
        (preset_.empty() ? tr("It opens %1 on this machine. %2")
                         : tr("By itself, it opens %1 on this machine. %2"))
            .arg(displayText(counted(existing, "path")), displayText(summaryOf(report.search))));
    summary_->setTone(report.search.secrets.empty() ? Tone::Plain : toneOf(report.search));
    setEmptyMessage({}, tr("It opens no path of this machine."));
    shown_ = report.subject.policy;
    const bool explaining = current().isValid();
    model_->update(session().machine(), reportRows(report),
                   [](const ReportRow& row) { return row.open.path; });
    if (explaining && !current().isValid()) // the details may be of the preset as it was before a denial
        details().showText();
}

void ReportTab::showCurrent() {
    deny_->setEnabled(current().isValid() && session().editable());
    if (!current().isValid())
        return;
    const ReportRow& row = model_->row(current().row());
    DecisionPane::Facts facts;
    if (row.secret)
        facts.append({row.secret->certainty == Certainty::Holds ? tr("Holds") : tr("May hold"),
                      displayText(row.secret->what())});
    if (!row.open.tools.empty())
        facts.append({tr("Needed by"), displayText(joinText(row.open.tools, ", "))});
    details().showPath(row.open.path, Access::Read, facts, preset_.empty() ? nullptr : shown_);
}

void ReportTab::denySelected() {
    const Machine& machine = session().machine();
    std::vector<LayerEntry> denials;
    for (const QModelIndex& index : selectedRows()) {
        const ReportRow& row = model_->row(index.row());
        denials.push_back(row.secret ? denialOf(machine, *row.secret)
                                     : LayerEntry{RootList::Deny, machine.abbreviate(row.open.path)});
    }
    session().addEntries(denials);
}

void ReportTab::askWhereToSave() {
    const std::string name = session().foreign() ? std::string(session().foreign()->dialect().name)
                             : preset_.empty()   ? "policy"
                                                 : subject_->currentText().replace('/', '-').toStdString();
    const std::string day = QDate::currentDate().toString(Qt::ISODate).toStdString();
    chooseFileToSave(this, tr("Save the report, as .html or .md"),
                     joinPath(session().realMachine().home(), name + "-review-" + day + ".html"),
                     [this](const std::string& file) { saveAs(file); });
}

// The policy is loaded afresh, so that no report is made of a stand-in for broken files.
void ReportTab::saveAs(const std::string& file) {
    const auto fail = [this](const QString& failure) { saved_->showMessage(Tone::Bad, failure); };
    const auto announce = [this, file](bool /*saved*/) {
        QAction* open = makeAction(saved_, "openSavedReport", tr("Open"), {}, [file] {
            QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(file)));
        });
        saved_->showMessage(Tone::Good, tr("Saved %1.").arg(displayPath(session().realMachine(), file)),
                            {open});
    };
    session().afterSaves(this, [this, file, fail, announce, preset = preset_](const QString& failure) {
        if (!failure.isEmpty())
            return fail(failure);
        saveJob_.start(
            [machine = session().machine(), options = session().options(), foreign = session().foreign(),
             preset, file](const std::stop_token& /*stop*/) {
                const ReportFormat format = reportFormatOf(file);
                const Inspected fresh{loadPolicy(machine, options),
                                      foreign ? loadSandbox(machine, foreign->options()) : nullptr,
                                      options.toolchainSpecs};
                // With no stop token, since a search that was cut short must not be saved as whole.
                OperatorFile(*fresh.own, file).save(formatPolicyReport(fresh.report(preset, {}), format));
                return true;
            },
            announce, fail);
    });
}

} // namespace grantscope
