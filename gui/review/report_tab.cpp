#include "gui/review/report_tab.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/files/operator_file.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"
#include "model/policy/preset_list.h"

#include <QComboBox>
#include <QDate>
#include <QDesktopServices>
#include <QPushButton>
#include <QUrl>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// One of our presets by its key or, with no key, the whole.
InspectedPtr subjectOfReport(const InspectedPtr& whole, const Policy& own, const std::string& preset) {
    return preset.empty() ? whole : inspectPreset(own, presetOfKey(own, preset));
}

} // namespace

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
    const bool ours = session().editable();
    subject_->addItem(ours ? tr("The whole policy") : displayText(session().inspected()->title()),
                      QByteArray());
    for (const ListedPreset& preset : ours ? listPresets(*session().policy()) : std::vector<ListedPreset>()) {
        subject_->addItem(displayText(preset.name), QByteArray::fromStdString(preset.key));
        if (preset.key == preset_)
            subject_->setCurrentIndex(subject_->count() - 1);
    }
    if (subject_->currentIndex() == 0 && !std::exchange(preset_, {}).empty())
        emit presetChosen();
}

void ReportTab::refresh() {
    listSubjects();
    job_.start(
        [inspected = session().inspected(), own = session().policy(),
         preset = preset_](const std::stop_token& stop) {
            return makePolicyReport(subjectOfReport(inspected, *own, preset), untilStopped(stop));
        },
        [this](const PolicyReport& report) { showReport(report); },
        [this](const QString& failure) {
            model_->show(session().machine(), {});
            summary_->setText(failure);
            summary_->setTone(Tone::Bad);
        });
}

void ReportTab::showReport(const PolicyReport& report) {
    const auto existing = static_cast<std::size_t>(std::ranges::count(report.paths, true, &OpenPath::exists));
    summary_->setText((preset_.empty() ? tr("It opens %1 on this machine. %2")
                                       : tr("By itself, it opens %1 on this machine. %2"))
                          .arg(displayText(counted(existing, "path")),
                               displayText(summaryOfSecrets(report.review.findings))));
    const Tone tone = toneOfSecrets(report.review.findings);
    summary_->setTone(tone == Tone::Good ? Tone::Plain : tone);
    setEmptyMessage({}, tr("It opens no path of this machine."));
    shown_ = report.review.subject->view();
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
    if (row.finding)
        facts.append({row.finding->gap             ? tr("Not examined")
                      : row.finding->isUncertain() ? tr("May hold")
                                                   : tr("Holds"),
                      whatOf(*row.finding)});
    if (!row.open.tools.empty())
        facts.append({tr("Needed by"), displayText(joinText(row.open.tools, ", "))});
    details().showPath(row.open.path, Access::Read, facts, preset_.empty() ? nullptr : shown_);
}

void ReportTab::denySelected() {
    const Machine& machine = session().machine();
    std::vector<LayerEntry> denials;
    for (const QModelIndex& index : selectedRows()) {
        const ReportRow& row = model_->row(index.row());
        denials.push_back(denialOf(machine, row.open.path, row.finding ? denialNote(*row.finding) : ""));
    }
    session().addEntries(denials);
}

void ReportTab::askWhereToSave() {
    const std::string name = preset_.empty() ? session().inspected()->name()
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
            [machine = session().machine(), options = session().options(),
             other = session().inspected()->otherSettings(), preset, file](const std::stop_token& /*stop*/) {
                const ReportFormat format = reportFormatOf(file);
                const PolicyPtr own = loadPolicy(machine, options);
                const InspectedPtr whole = other ? inspect(loadSandbox(machine, other->options()))
                                                 : inspect(own, options.toolchainSpecs);
                OperatorFile(*own, file)
                    .save(formatPolicyReport(makePolicyReport(subjectOfReport(whole, *own, preset)), format));
                return true;
            },
            announce, fail);
    });
}

} // namespace grantscope
