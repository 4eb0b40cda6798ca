#include "gui/policy/saving.h"

#include "engine/policy/files/team_policy.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QRegularExpressionValidator>
#include <QTimer>

namespace grantscope {

void offerSavePlaces(Session& session, QWidget* button) {
    QWidget* window = button->window();
    auto* menu = new QMenu(window);
    menu->setObjectName("savePlaces");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const SavePlace& place : session.savePlaces())
        menu->addAction(withoutMnemonics(place.title), &session,
                        [&session, place] { session.saveChanges(place.file, session.unsaved()); });
    menu->addSeparator();
    menu->addAction(QObject::tr("Save as a team policy…"), window,
                    [&session, window] { askForTeamPolicyName(session, window); });
    menu->popup(button->mapToGlobal(button->rect().bottomLeft()));
}

void askForTeamPolicyName(Session& session, QWidget* parent) {
    auto* dialog = new QInputDialog(parent);
    dialog->setObjectName("teamPolicyName");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Save as a team policy"));
    dialog->setLabelText(
        QObject::tr("One file with the presets, grants, denials and specifications now in force.\n"
                    "Share it, and use it with --policy NAME. Its name:"));
    dialog->setInputMode(QInputDialog::TextInput);
    auto* field = dialog->findChild<QLineEdit*>();
    field->setValidator(new QRegularExpressionValidator(QRegularExpression("\\w[\\w-]{0,63}"), field));
    const auto nameButton = [dialog, taken = teamPolicyNames(session.machine())](const QString& name) {
        dialog->setOkButtonText(std::ranges::count(taken, name.toStdString()) > 0 ? QObject::tr("Replace")
                                                                                  : QObject::tr("Save"));
    };
    QObject::connect(dialog, &QInputDialog::textValueChanged, dialog, nameButton);
    QObject::connect(dialog, &QInputDialog::textValueSelected, &session,
                     [&session](const QString& name) { session.saveAsTeamPolicy(name.toStdString()); });
    dialog->setTextValue("team");
    dialog->open();
}

void askAboutUnsavedChanges(Session& session, QWidget* parent, const std::function<void(bool)>& settled) {
    constexpr qsizetype mostListed = 8;
    const QStringList changes = session.describeUnsaved();
    auto* question = new QMessageBox(
        QMessageBox::NoIcon, QObject::tr("Unsaved changes"),
        QObject::tr("These changes to the policy hold only in this window:\n\n• ") +
            changes.mid(0, mostListed).join("\n• ") +
            (changes.size() > mostListed ? QObject::tr("\n… and %1 more").arg(changes.size() - mostListed)
                                         : QString()),
        QMessageBox::Discard | QMessageBox::Cancel, parent);
    question->setObjectName("unsavedChanges");
    question->setTextFormat(Qt::PlainText);
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->button(QMessageBox::Discard)->setText(QObject::tr("Discard"));
    // Queued, since the window cannot close before the question has.
    const auto settle = [parent, settled](bool discarded) {
        QTimer::singleShot(0, parent, [settled, discarded] { settled(discarded); });
    };
    QObject::connect(question->button(QMessageBox::Discard), &QAbstractButton::clicked, parent,
                     [settle] { settle(true); });
    // A grant that was meant for this window must not outlive it by a hasty Return.
    if (std::ranges::any_of(session.unsaved().added, [](const LayerEntry& entry) {
            return entry.kind().effect == EntryKind::Effect::Opens;
        }))
        question->setDefaultButton(QMessageBox::Discard);
    for (const SavePlace& place : session.savePlaces()) {
        QPushButton* button = question->addButton(withoutMnemonics(place.title), QMessageBox::AcceptRole);
        if (question->defaultButton() == nullptr)
            question->setDefaultButton(button);
        QObject::connect(button, &QAbstractButton::clicked, parent, [&session, parent, place, settle] {
            session.saveChanges(place.file, session.unsaved());
            session.afterSaves(parent, [settle](const QString& failure) {
                if (failure.isEmpty())
                    settle(false);
            });
        });
    }
    question->open();
}

QWidget* makeKeepSpecificationsBar(Session& session) {
    auto* bar = new MessageBar;
    bar->setObjectName("keepSpecifications");
    bar->setClosable(false);
    const auto update = [&session, bar] {
        for (QAction* action : bar->actions())
            action->deleteLater();
        const std::vector<std::string> files = session.unsaved().addedSpecs;
        if (files.empty())
            return bar->clear();
        QList<QAction*> actions;
        for (const SavePlace& place : session.savePlaces())
            actions << makeAction(bar, actions.isEmpty() ? "keepSpecifications" : "keepSpecificationsForAll",
                                  withoutMnemonics(place.title), {}, [&session, place, files] {
                                      session.saveChanges(place.file, {.addedSpecs = files});
                                  });
        QStringList names;
        for (const std::string& file : files)
            names << displayPath(session.machine(), file);
        bar->showMessage(
            Tone::Info,
            QObject::tr("Only this window uses %1. Save it in the policy, and the command line and "
                        "the next start use it too.")
                .arg(names.join(", ")),
            actions);
    };
    QObject::connect(&session, &Session::policyChanged, bar, update);
    if (session.policy())
        update();
    return bar;
}

} // namespace grantscope
