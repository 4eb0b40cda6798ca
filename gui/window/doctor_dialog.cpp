#include "gui/window/doctor_dialog.h"

#include "engine/sandbox/doctor.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QDialogButtonBox>
#include <QVBoxLayout>

namespace grantscope {

DoctorDialog::DoctorDialog(const Host& host, const PolicyOptions& options, QWidget* parent)
    : QDialog(parent) {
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
    resize(680, 360);

    job_.start([host, options](const std::stop_token& /*stop*/) { return diagnose(host, options); },
               [heading, checks](const std::vector<Check>& results) {
                   // In the order of Check::Status.
                   const std::array tones{Tone::Good, Tone::Warning, Tone::Bad};
                   const std::array verdicts{tr("Everything works"),
                                             tr("Runs work, with less than the full watch"),
                                             tr("Nothing can run")};
                   std::size_t worst = 0;
                   for (const Check& check : results) {
                       QString text = displayText(check.name) + ": " + displayLines(check.detail);
                       if (!check.remedy.empty())
                           text += tr("\nRemedy: %1").arg(displayText(check.remedy));
                       auto* bar = new MessageBar;
                       checks->addWidget(bar);
                       bar->setClosable(false);
                       bar->showMessage(tones.at(static_cast<std::size_t>(check.status)), text);
                       worst = std::max(worst, static_cast<std::size_t>(check.status));
                   }
                   heading->setText(verdicts.at(worst));
               },
               [heading](const QString& message) { heading->setText(message); });
}

} // namespace grantscope
