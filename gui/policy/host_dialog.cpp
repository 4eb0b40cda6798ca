#include "gui/policy/host_dialog.h"

#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_explanation.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/place_box.h"
#include "model/common/text.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>

namespace grantscope {
namespace {

QString reachOfHostEntry(const HostPattern& pattern) {
    const QString host = displayText(pattern.host);
    const QString hosts = pattern.host == "*"         ? QObject::tr("any public host")
                          : pattern.isWildcard()      ? QObject::tr("every name beneath %1").arg(host.mid(2))
                          : isLocalhost(pattern.host) ? QObject::tr("this machine's own services")
                                                      : host;
    return pattern.port == HostPattern::everyPort ? QObject::tr("%1, on every port").arg(hosts)
           : pattern.port == HostPattern::webPorts
               ? QObject::tr("%1, on ports 80 and 443").arg(hosts)
               : QObject::tr("%1, on port %2").arg(hosts).arg(pattern.port);
}

class HostDialog : public QDialog {
public:
    HostDialog(Session& session, QWidget* parent, const std::string& entry)
        : QDialog(parent), session_(session), place_(new PlaceBox(session, "hostPlace")) {
        setObjectName("hostDialog");
        setWindowTitle(tr("Allow or deny a host"));
        setAttribute(Qt::WA_DeleteOnClose);
        effect_->setObjectName("hostEffect");
        effect_->setAlignment(Qt::AlignTop);
        effect_->setMinimumHeight(fontMetrics().lineSpacing() * 3);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(makeHostRow(entry));
        layout->addWidget(effect_, 1);
        layout->addLayout(makeKeepRow());
        resize(fontMetrics().averageCharWidth() * 100, 0);
        connect(host_, &QLineEdit::textChanged, this, &HostDialog::showEffect);
        connect(list_, &QComboBox::currentIndexChanged, this, &HostDialog::showEffect);
        showEffect();
        host_->setFocus();
    }

    void accept() override {
        if (!ok_->isEnabled())
            return;
        const LayerEntry entry{denies() ? RootList::DenyHost : RootList::AllowHost,
                               HostPattern::parse(host_->text().toStdString()).text(),
                               note_->text().trimmed().toStdString()};
        place_->keep({entry});
        QDialog::accept();
    }

private:
    QLayout* makeHostRow(const std::string& entry) {
        list_->setObjectName("hostAccess");
        list_->setAccessibleName(tr("Access"));
        list_->addItems({tr("Allow"), tr("Deny")});
        host_->setObjectName("hostEntry");
        host_->setAccessibleName(tr("Host"));
        host_->setPlaceholderText(tr("Such as example.com, *.example.com or localhost:5432"));
        host_->setText(displayText(entry));
        auto* row = new QHBoxLayout;
        row->addWidget(list_);
        row->addWidget(host_, 1);
        return row;
    }

    QLayout* makeKeepRow() {
        note_->setAccessibleName(tr("Note"));
        note_->setPlaceholderText(tr("Note: why, for the next reviewer"));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        ok_ = buttons->button(QDialogButtonBox::Ok);
        ok_->setObjectName("hostOk");
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* row = new QHBoxLayout;
        row->addWidget(note_, 1);
        row->addWidget(place_);
        row->addWidget(buttons);
        return row;
    }

    bool denies() const { return list_->currentIndex() == 1; }

    void say(const QString& text, Tone tone, bool possible) {
        effect_->setText(text);
        effect_->setTone(tone);
        ok_->setEnabled(possible);
    }

    void showEffect() {
        ok_->setText(list_->currentText());
        const std::string typed = host_->text().trimmed().toStdString();
        if (typed.empty())
            return say(tr("Type a host to see what this would change."), Tone::Muted, false);
        std::optional<std::string> problem = hostSpellingProblem(typed);
        if (!problem && !denies())
            problem = hostObstacle(*session_.policy(), typed);
        if (problem)
            return say(displayText(*problem) + '.', Tone::Bad, false);
        HostPattern pattern = HostPattern::parse(typed);
        if (!denies())
            return say(tr("From the next run on, commands can connect to %1.\n%2")
                           .arg(reachOfHostEntry(pattern), displayText(hostWarning)),
                       Tone::Plain, true);
        if (pattern.port == HostPattern::webPorts)
            pattern.port = HostPattern::everyPort;
        say(tr("No run can connect to %1, whatever is allowed.").arg(reachOfHostEntry(pattern)), Tone::Plain,
            true);
    }

    Session& session_;
    PlaceBox* place_;
    QComboBox* list_ = new QComboBox;
    QLineEdit* host_ = new QLineEdit;
    Label* effect_ = (new Label)->wrapped();
    QLineEdit* note_ = new QLineEdit;
    QPushButton* ok_ = nullptr;
};

} // namespace

void openHostDialog(Session& session, QWidget* parent, const std::string& entry) {
    if (session.policy())
        (new HostDialog(session, parent, entry))->open();
}

} // namespace grantscope
