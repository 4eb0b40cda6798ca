#include "gui/policy/wall_dialog.h"

#include "engine/policy/wall_abilities.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QGridLayout>
#include <QPushButton>
#include <QRadioButton>

namespace grantscope {
namespace {

QLayout* makeLossList() {
    auto* list = new QGridLayout;
    list->setContentsMargins(24, 0, 0, 0);
    list->setColumnStretch(1, 1);
    int row = 0;
    for (const std::string& loss : abilitiesOf(WallChoice::Landlock).losses) {
        list->addWidget(new Label(QStringLiteral("•"), Tone::Muted), row, 0, Qt::AlignTop);
        list->addWidget((new Label(displaySentence(loss), Tone::Muted))->wrapped(), row++, 1);
    }
    return list;
}

} // namespace

QDialog* openWallDialog(Session& session, QWidget* parent, WallChoice proposed) {
    auto* dialog = new QDialog(parent);
    dialog->setObjectName("wallDialog");
    dialog->setWindowTitle(QDialog::tr("Choose the wall"));
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    auto* namespaces = new QRadioButton(QDialog::tr("&Namespaces, which enforce the whole policy"));
    auto* landlock =
        new QRadioButton(QDialog::tr("&Landlock, which also works in containers, but is weaker:"));
    auto* keeps =
        new QCheckBox(QDialog::tr("&Keep this choice for every later run, also on the command line"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText(QDialog::tr("Use this wall"));

    auto* layout = new QVBoxLayout(dialog);
    layout->addWidget(makeHeading(QDialog::tr("What confines a run")));
    layout->addWidget(namespaces);
    layout->addWidget(landlock);
    layout->addLayout(makeLossList());
    layout->addStretch();
    layout->addWidget(keeps);
    layout->addWidget(buttons);
    (proposed == WallChoice::Landlock ? landlock : namespaces)->setChecked(true);

    QObject::connect(buttons, &QDialogButtonBox::accepted, dialog, &QDialog::accept);
    QObject::connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    QObject::connect(dialog, &QDialog::accepted, &session, [&session, landlock, keeps] {
        session.setWall(landlock->isChecked() ? WallChoice::Landlock : WallChoice::Namespaces,
                        keeps->isChecked());
    });
    dialog->resize(680, 300);
    dialog->open();
    return dialog;
}

} // namespace grantscope
