#include "gui/review/ceiling_dialog.h"

#include "engine/review/ceiling/ceiling.h"
#include "gui/compare/comparison_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"
#include "model/compare/compared_ceiling.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QPushButton>

namespace grantscope {

CeilingDialog::CeilingDialog(Session& session, QWidget* parent)
    : QDialog(parent), session_(session), ceilings_(new QComboBox),
      view_(new ComparisonView(session, "beyondCeiling")) {
    furnishDialog(*this, tr("Check against a ceiling"), {asDialogPart(makeChoiceRow()), view_}, {1100, 600});

    connect(ceilings_, &QComboBox::currentIndexChanged, this, &CeilingDialog::check);
    connect(&session, &Session::policyChanged, this, &CeilingDialog::check);
    check();
}

QLayout* CeilingDialog::makeChoiceRow() {
    ceilings_->setObjectName("ceiling");
    ceilings_->setAccessibleName(tr("The ceiling"));
    for (const ReadyCeiling& ceiling : readyCeilings())
        ceilings_->addItem(
            QStringLiteral("%1 (%2)").arg(displayText(ceiling.description), displayText(ceiling.name)),
            QByteArray::fromStdString(ceiling.name));
    QAction* choose = makeAction(this, "chooseCeiling", tr("A restrict file…"));
    connect(choose, &QAction::triggered, this, [this] {
        chooseFile(this, tr("Choose a ceiling"), tr("Restrict files (*.json)"),
                   [this](const std::string& file) { checkWithinFile(file); });
    });
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("Ceiling")));
    row->addWidget(ceilings_, 1);
    row->addWidget(makeButton(choose));
    return row;
}

// Choosing the same file again reads it afresh, which is how to check after an edit of the ceiling.
void CeilingDialog::checkWithinFile(const std::string& file) {
    const QByteArray named = QByteArray::fromStdString(file);
    if (ceilings_->findData(named) < 0)
        ceilings_->addItem(displayPath(session_.machine(), file), named);
    if (const int index = ceilings_->findData(named); index != ceilings_->currentIndex())
        ceilings_->setCurrentIndex(index);
    else
        check();
}

void CeilingDialog::check() {
    // The last answer must not stand under another ceiling's name while this one is worked out.
    view_->showCompared(std::make_shared<const Compared>(
        Compared{.summary = tr("Checking…"), .headings = ceilingHeadings()}));
    job_.start(
        [subject = session_.inspected(),
         ceiling = ceilings_->currentData().toByteArray().toStdString()](const std::stop_token& /*stop*/) {
            return std::make_shared<const Compared>(
                comparedWithCeiling(*subject, checkWithin(*subject, {ceiling})));
        },
        [this](ComparedPtr compared) { view_->showCompared(std::move(compared)); },
        [this](const QString& message) { view_->showFailure(message); });
}

} // namespace grantscope
