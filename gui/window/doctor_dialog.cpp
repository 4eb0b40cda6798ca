#include "gui/window/doctor_dialog.h"

#include "engine/sandbox/doctor/doctor.h"
#include "gui/policy/wall_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QDialogButtonBox>
#include <QVBoxLayout>

namespace grantscope {
namespace {

Tone toneOf(Check::Status status) {
    switch (status) {
    case Check::Status::Ok:
        return Tone::Good;
    case Check::Status::Warning:
        return Tone::Warning;
    case Check::Status::Failed:
        return Tone::Bad;
    }
    return {};
}

QString headingFor(Check::Status worst, WallChoice wall) {
    switch (worst) {
    case Check::Status::Ok:
        return DoctorDialog::tr("Everything works");
    case Check::Status::Warning:
        return wall == WallChoice::Landlock ? DoctorDialog::tr("Runs work, under the weaker Landlock wall")
                                            : DoctorDialog::tr("Runs work, with less than the full watch");
    case Check::Status::Failed:
        return DoctorDialog::tr("Nothing can run");
    }
    return {};
}

void addCheckBar(QLayout& checks, const Check& check, QAction* useLandlock) {
    QString text = displayText(check.name) + ": " + displayLines(check.detail);
    if (!check.remedy.empty() && !check.offersLandlock)
        text += DoctorDialog::tr("\nRemedy: %1").arg(displayText(check.remedy));
    auto* bar = new MessageBar;
    checks.addWidget(bar);
    bar->setClosable(false);
    bar->setShownLines(8);
    bar->showMessage(toneOf(check.status), text,
                     check.offersLandlock ? QList{useLandlock} : QList<QAction*>());
}

} // namespace

DoctorDialog::DoctorDialog(Session& session, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("This machine"));
    setAttribute(Qt::WA_DeleteOnClose);
    Label* heading = makeHeading(tr("Trying each facility…"));
    auto* checks = new QVBoxLayout;
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(heading);
    layout->addLayout(checks);
    layout->addStretch();
    layout->addWidget(buttons);
    resize(780, 360);

    QAction* useLandlock = makeAction(this, "offerLandlock", tr("Use Landlock…"), {}, [this, &session] {
        connect(openWallDialog(session, this, WallChoice::Landlock), &QDialog::accepted, this,
                &QDialog::accept);
    });
    job_.start(
        [machine = session.machine(), options = session.options()](const std::stop_token& /*stop*/) {
            return diagnose(machine, options);
        },
        [this, heading, checks, wall = session.wall(), useLandlock](const std::vector<Check>& results) {
            Check::Status worst = Check::Status::Ok;
            for (const Check& check : results) {
                addCheckBar(*checks, check, useLandlock);
                worst = std::max(worst, check.status);
            }
            heading->setText(headingFor(worst, wall));
            resize(width(), std::max(height(), heightForWidth(width())));
        },
        [heading](const QString& message) { heading->setText(message); });
}

} // namespace grantscope
