#include "gui/review/rule_dialog.h"

#include "engine/base/error.h"
#include "engine/policy/files/entries.h"
#include "gui/review/name_rule_panel.h"
#include "gui/review/path_rule_panel.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/place_box.h"
#include "model/common/text.h"
#include "model/policy/policy_tables.h"

#include <QDialog>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QPushButton>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace grantscope {
namespace {

struct RuleChoice {
    RootList list;
    const char* title;
    const char* verb;
    const char* example;
};

constexpr const char* pathExample = "A file or directory, such as ~/.config/NuGet";
constexpr const char* hostExample = "Such as example.com, *.example.com or localhost:5432";
constexpr auto ruleChoices = std::to_array<RuleChoice>({
    {RootList::Read, "Read", "Grant", pathExample},
    {RootList::Write, "Read and write", "Grant", pathExample},
    {RootList::Deny, "Deny", "Deny", "A file, a directory or a pattern, such as **/.env"},
    {RootList::AllowHost, "Allow a host", "Allow", hostExample},
    {RootList::DenyHost, "Deny a host", "Deny", hostExample},
    {RootList::Variable, "Pass a variable", "Pass it on", "Its name, such as CFLAGS"},
    {RootList::Expected, "Expect refusals", "Mark as expected", pathExample},
});

PolicyPtr policyWithout(const Policy& policy, const LayerEntry& entry, const std::string& source) {
    PolicyInputs inputs = policy.inputs();
    for (Layer& layer : inputs.layers)
        if (layer.source == source)
            std::erase(decidesPaths(entry.list) ? layer.entries : layer.others, entry);
    return std::make_shared<const Policy>(std::move(inputs));
}

class RuleDialog : public QDialog {
public:
    /// With a `source`, the entry is one that is there already.
    RuleDialog(Session& session, QWidget* parent, LayerEntry entry, std::string source, ReportPtr report)
        : QDialog(parent), session_(session), first_(std::move(entry)), source_(std::move(source)),
          place_(new PlaceBox(session, "grantPlace")), paths_(new PathRulePanel(std::move(report))) {
        setObjectName("grantDialog");
        setWindowTitle(edits() ? tr("Edit a rule") : tr("Add a rule"));
        setAttribute(Qt::WA_DeleteOnClose);
        auto* layout = new QVBoxLayout(this);
        layout->addLayout(makeNameRow());
        layout->addWidget(panels_, 1);
        for (RulePanel* each : std::initializer_list<RulePanel*>{paths_, names_}) {
            panels_->addWidget(each);
            connect(each, &RulePanel::changed, this, &RuleDialog::showButton);
        }
        layout->addLayout(makeKeepRow());
        resize(1000, 560);

        if (first_.namesPath() && !first_.path.empty())
            picked_ = edits() ? locateEntry(*session.policy(), first_) : first_.path;
        name_->setText(edits() ? displayText(first_.path) : displayPath(session.machine(), first_.path));
        connect(name_, &QLineEdit::textEdited, this, &RuleDialog::takeTyped);
        connect(names_, &NameRulePanel::picked, this, [this](const QString& name) {
            name_->setText(name);
            takeTyped();
        });
        connect(kind_, &QComboBox::currentIndexChanged, this, &RuleDialog::propose);
        connect(&session, &Session::policyChanged, this, &RuleDialog::loadPolicy);
        loadPolicy();
        picked_.empty() || !decidesPaths(first_.list) ? name_->setFocus() : paths_->focusChoices();
    }

    void accept() override {
        if (!ok_->isEnabled())
            return;
        std::vector<LayerEntry> entries;
        try {
            entries = chosenEntries();
        } catch (const Error& error) {
            return panel()->showProblem(displaySentence(error.what()));
        }
        edits() ? place_->replace(first_, source_, entries) : place_->keep(entries);
        QDialog::accept();
    }

private:
    bool edits() const { return !source_.empty(); }
    const RuleChoice& choice() const {
        return ruleChoices.at(static_cast<std::size_t>(kind_->currentIndex()));
    }
    RulePanel* panel() const {
        return decidesPaths(choice().list) ? static_cast<RulePanel*>(paths_) : names_;
    }

    QLayout* makeNameRow() {
        kind_->setObjectName("grantAccess");
        kind_->setAccessibleName(tr("Kind of rule"));
        for (const RuleChoice& each : ruleChoices) {
            kind_->addItem(tr(each.title));
            if (each.list == first_.list)
                kind_->setCurrentIndex(kind_->count() - 1);
        }
        name_->setObjectName("grantPath");
        name_->setAccessibleName(tr("Path, host or variable"));
        browse_ = makeAction(this, "browse", tr("Browse…"), {}, [this] {
            chooseDirectory(this, tr("Choose a directory"), [this](const std::string& chosen) {
                name_->setText(displayPath(session_.machine(), chosen));
                picked_ = chosen;
                renamed_ = true;
                propose();
            })->setDirectory(QString::fromStdString(session_.machine().home()));
        });
        auto* row = new QHBoxLayout;
        row->addWidget(kind_);
        row->addWidget(name_, 1);
        row->addWidget(makeButton(browse_));
        return row;
    }

    QLayout* makeKeepRow() {
        note_->setObjectName("grantNote");
        note_->setAccessibleName(tr("Note"));
        note_->setPlaceholderText(tr("Note: why, for the next reviewer"));
        note_->setText(displayText(first_.note));
        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
        ok_ = buttons->button(QDialogButtonBox::Ok);
        ok_->setObjectName("grantOk");
        connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* row = new QHBoxLayout;
        row->addWidget(note_, 1);
        row->addWidget(place_);
        row->addWidget(buttons);
        if (!edits())
            return row;
        place_->choose(source_);
        QAction* remove = makeAction(this, "removeRule", tr("&Remove"), {}, [this] {
            session_.removeEntry(first_, source_);
            reject();
        });
        buttons->addButton(makeButton(remove), QDialogButtonBox::DestructiveRole);
        return row;
    }

    void loadPolicy() {
        policy_ = edits() ? nullptr : session_.policy();
        propose();
        if (edits())
            job_.start([policy = session_.policy(), entry = first_, source = source_](
                           const std::stop_token& /*stop*/) { return policyWithout(*policy, entry, source); },
                       [this](PolicyPtr without) {
                           policy_ = std::move(without);
                           propose();
                       },
                       [this](const QString& failure) { panel()->showProblem(failure); });
    }

    void takeTyped() {
        picked_.clear();
        renamed_ = true;
        propose();
    }

    void propose() {
        const LayerEntry typed{choice().list, name_->text().trimmed().toStdString()};
        name_->setPlaceholderText(tr(choice().example));
        browse_->setEnabled(typed.namesPath());
        panels_->setCurrentWidget(panel());
        if (policy_)
            panel()->propose(policy_, typed, typed.namesPath() ? picked_ : std::string());
        showButton();
    }

    void showButton() {
        ok_->setEnabled(policy_ && panel()->isReady());
        const QString verb = edits() ? tr("Save") : tr(choice().verb);
        const std::size_t denials = panel()->denials().size();
        ok_->setText(denials == 0 ? verb : tr("%1, and deny %2").arg(verb, displayCount(denials)));
    }

    std::vector<LayerEntry> chosenEntries() const {
        LayerEntry chosen = panel()->chosen();
        chosen.note =
            note_->text() == displayText(first_.note) ? first_.note : note_->text().trimmed().toStdString();
        std::vector<LayerEntry> entries;
        // An entry that stays in its file keeps its spelling, which may be relative or lead through a link.
        if (edits() && !renamed_ && !panel()->choseParent() && chosen.kind().names == first_.kind().names &&
            place_->isAt(source_))
            entries = {{chosen.list, first_.path, chosen.note}};
        else
            entries = entriesToKeep(*policy_, chosen, place_->file());
        std::ranges::copy(panel()->denials(), std::back_inserter(entries));
        return entries;
    }

    Session& session_;
    LayerEntry first_; ///< as it was proposed, or as its source has it
    std::string source_;
    PolicyPtr policy_;   ///< the one that the rule would join
    std::string picked_; ///< the absolute path, until the operator types another
    bool renamed_ = false;
    QComboBox* kind_ = new QComboBox;
    QLineEdit* name_ = new QLineEdit;
    QAction* browse_ = nullptr;
    PlaceBox* place_;
    QStackedWidget* panels_ = new QStackedWidget;
    PathRulePanel* paths_;
    NameRulePanel* names_ = new NameRulePanel;
    QLineEdit* note_ = new QLineEdit;
    QPushButton* ok_ = nullptr;
    Job job_;
};

} // namespace

void openRuleDialog(Session& session, QWidget* parent, const LayerEntry& proposed, ReportPtr report) {
    openRuleEditor(session, parent, proposed, {}, std::move(report));
}

void openRuleEditor(Session& session, QWidget* parent, const LayerEntry& entry, const std::string& source,
                    ReportPtr report) {
    if (!report)
        report = ReportPtr(ReportPtr(), &publishedCensus());
    if (session.policy())
        (new RuleDialog(session, parent, entry, source, std::move(report)))->open();
}

} // namespace grantscope
