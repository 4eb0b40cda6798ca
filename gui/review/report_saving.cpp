#include "gui/review/report_saving.h"

#include "engine/base/paths.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/operator_file.h"
#include "engine/review/policy_report.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"
#include "model/policy/preset_list.h"

#include <QDate>
#include <QDesktopServices>
#include <QUrl>

namespace grantscope {
namespace {

// The policy is loaded afresh, so that no report is made of a stand-in for broken files.
void saveReportAs(Session& session, const std::string& preset, const SandboxOptions& other,
                  const std::string& file, MessageBar& outcome) {
    auto* job = new Job;
    job->setParent(&outcome);
    outcome.showMessage(Tone::Info, QObject::tr("Writing the report…"));
    job->start(
        [machine = session.machine(), options = session.options(), other, preset,
         file](const std::stop_token& stop) {
            const ReportFormat format = reportFormatOf(file);
            const PolicyPtr own = loadPolicy(machine, options);
            const PolicyReport report =
                !preset.empty() ? makePresetReport(*own, presetOfKey(*own, preset), untilStopped(stop))
                : !other.name.empty()
                    ? makePolicyReport(inspect(loadSandbox(machine, other)), untilStopped(stop), {.own = own})
                    : makePolicyReport(inspect(own, options.toolchainSpecs), untilStopped(stop));
            OperatorFile(*own, file).save(formatPolicyReport(report, format));
            return summaryOfSecrets(report.review.findings);
        },
        [&outcome, job, file, shown = displayPath(session.realMachine(), file)](const std::string& summary) {
            QAction* open = makeAction(&outcome, "openSavedReport", QObject::tr("Open"), {}, [file] {
                QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(file)));
            });
            outcome.showMessage(Tone::Info, QObject::tr("Saved %1. %2").arg(shown, displayText(summary)),
                                {open});
            job->deleteLater();
        },
        [&outcome, job](const QString& failure) {
            outcome.showMessage(Tone::Bad, failure);
            job->deleteLater();
        });
}

} // namespace

void askToSaveReport(Session& session, const std::string& preset, MessageBar& outcome,
                     const std::optional<SandboxOptions>& sandbox) {
    const ForeignPolicyPtr inspected = session.inspected()->otherSettings();
    SandboxOptions other = sandbox.value_or(inspected ? inspected->options() : SandboxOptions());
    other.workspace = other.workspace.value_or(session.policy()->inputs().workspace);
    std::string name = !preset.empty() ? baseName(preset) : other.name.empty() ? "policy" : other.name;
    if (name.ends_with(".json"))
        name.erase(name.rfind('.'));
    const std::string day = QDate::currentDate().toString(Qt::ISODate).toStdString();
    chooseFileToSave(outcome.window(), QObject::tr("Save the report, as .html or .md"),
                     joinPath(session.realMachine().home(), name + "-review-" + day + ".html"),
                     [&session, &outcome, preset, other](const std::string& file) {
                         session.afterSaves(
                             &outcome, [&session, &outcome, preset, other, file](const QString& failure) {
                                 failure.isEmpty() ? saveReportAs(session, preset, other, file, outcome)
                                                   : outcome.showMessage(Tone::Bad, failure);
                             });
                     });
}

} // namespace grantscope
