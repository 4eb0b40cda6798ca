#include "gui/overview/accept_dialog.h"

#include "engine/actions/accept_findings.h"
#include "engine/base/text.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QDateEdit>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace grantscope {
namespace {

constexpr int usualDaysAccepted = 90;

QDate firstOfferedDay(const Finding& finding) {
    return finding.acceptance && finding.isAccepted()
               ? QDate::fromString(displayText(finding.acceptance->until), Qt::ISODate)
               : QDate::currentDate().addDays(usualDaysAccepted);
}

} // namespace

AcceptDialog::AcceptDialog(Session& session, const FindingsTable& table, const FindingRow& row,
                           std::size_t column, QWidget* parent)
    : QDialog(parent), session_(session), finding_(row.cells.at(column).finding.value()),
      reason_(new QLineEdit(finding_.acceptance ? displayText(finding_.acceptance->reason) : QString())),
      until_(new QDateEdit(firstOfferedDay(finding_))), daysLeft_(new Label({}, Tone::Muted)),
      othersToo_(new QCheckBox(this)), failure_((new Label({}, Tone::Bad))->wrapped()->selectable()),
      save_(makeAction(this, "saveAcceptance", tr("Accept"), {}, [this] { save(); })) {
    setWindowTitle(tr("Accept a finding"));
    setAttribute(Qt::WA_DeleteOnClose);
    QStringList others;
    for (std::size_t each = 0; each < row.cells.size(); ++each)
        if (const std::optional<Finding>& other = row.cells[each].finding;
            each != column && other && canBeAccepted(*other) && !other->isAccepted()) {
            inOtherSandboxes_.push_back(*other);
            others << displayText(table.columns[each].title);
        }
    othersToo_->setObjectName("acceptInOthers");
    othersToo_->setText(tr("&Also in %1").arg(withoutMnemonics(others.join(", "))));
    othersToo_->setHidden(others.isEmpty());
    reason_->setObjectName("acceptanceReason");
    reason_->setPlaceholderText(tr("Why this can stay as it is"));
    until_->setObjectName("acceptanceUntil");
    until_->setDisplayFormat("yyyy-MM-dd");
    until_->setCalendarPopup(true);
    until_->setMinimumWidth(fontMetrics().horizontalAdvance("0000-00-00") + 56);
    until_->setMinimumDate(QDate::currentDate());
    failure_->setObjectName("acceptanceFailure");
    failure_->hide();
    connect(reason_, &QLineEdit::textChanged, this, &AcceptDialog::showChoices);
    connect(until_, &QDateEdit::dateChanged, this, &AcceptDialog::showChoices);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    buttons->addButton(makeButton(save_, true), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* day = new QHBoxLayout;
    day->addWidget(until_);
    day->addWidget(daysLeft_, 1);
    auto* dayTitle = new QLabel(tr("&Until"));
    dayTitle->setBuddy(until_);
    auto* form = new QFormLayout;
    form->addRow(tr("&Reason"), reason_);
    form->addRow(dayTitle, day);
    form->addRow(QString(), othersToo_);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(makeHeading(tr("%1 in %2")
                                      .arg(displayPath(session.machine(), row.path),
                                           displayText(table.columns[column].title)))
                          ->elided());
    layout->addWidget((new Label(displaySentence(row.what)))->wrapped());
    layout->addLayout(form);
    layout->addWidget(
        (new Label(tr("It stays as open as it is, and stays in the table. It fails neither lint "
                      "nor the audit until that day has passed, or it becomes worse, as by gaining a secret "
                      "or a command."),
                   Tone::Muted))
            ->wrapped());
    layout->addWidget(failure_);
    layout->addStretch();
    layout->addWidget(buttons);
    setTabOrder(reason_, until_);
    setTabOrder(until_, othersToo_);
    resize(560, layout->totalHeightForWidth(560));
    reason_->setFocus();
    showChoices();
}

void AcceptDialog::showChoices() {
    const auto days =
        static_cast<std::size_t>(std::max<qint64>(0, QDate::currentDate().daysTo(until_->date())));
    daysLeft_->setText(days == 0 ? tr("today") : tr("in %1").arg(displayText(counted(days, "day"))));
    save_->setEnabled(!reason_->text().trimmed().isEmpty());
}

void AcceptDialog::save() {
    Findings findings = othersToo_->isChecked() ? inOtherSandboxes_ : Findings();
    findings.insert(findings.begin(), finding_);
    setEnabled(false);
    session_.saveFile(
        tr("accept %1").arg(displayPath(session_.machine(), finding_.path)),
        [findings, reason = reason_->text().toStdString(),
         until = until_->date().toString(Qt::ISODate).toStdString()](const Policy& policy) {
            return AcceptanceStore(policy, {}).accept(findings, reason, until);
        },
        this,
        [this](const QString& failure) {
            if (failure.isEmpty())
                return accept();
            setEnabled(true);
            failure_->setText(failure);
            failure_->show();
        });
}

void withdrawAcceptance(Session& session, const Finding& finding, const std::string& directory) {
    session.saveFile(
        QObject::tr("withdraw the acceptance of %1").arg(displayPath(session.machine(), finding.path)),
        [identity = finding.identity, directory](const Policy& policy) {
            return AcceptanceStore(policy, {}).withdraw(directory, {identity});
        },
        &session,
        [&session](const QString& failure) {
            if (!failure.isEmpty())
                emit session.problem(failure);
        });
}

} // namespace grantscope
