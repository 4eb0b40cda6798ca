#include "gui/review/compare_dialog.h"

#include "engine/base/error.h"
#include "engine/dialects/sandboxes.h"
#include "gui/compare/comparison_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"
#include "model/compare/compared_policies.h"
#include "model/review/sandbox_files.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHBoxLayout>
#include <QPushButton>

namespace grantscope {
namespace {

enum class OtherSide { SavedFiles, DefaultPresets, OwnPolicy, Sandbox, File };

constexpr int baselineRole = Qt::UserRole + 1;

void addBaseline(QComboBox& choices, const QString& text, OtherSide baseline, std::string_view named = {}) {
    choices.addItem(text, QByteArray(named.data(), std::ssize(named)));
    choices.setItemData(choices.count() - 1, static_cast<int>(baseline), baselineRole);
}

// The other policy has the open one's workspace and platform, and none of the window's changes.
InspectedPtr loadBaseline(const PolicyPtr& open, const PolicyOptions& options, OtherSide baseline,
                          const std::string& named) {
    const PolicyInputs& inputs = open->inputs();
    if (baseline == OtherSide::OwnPolicy)
        return inspect(open, options.toolchainSpecs);
    if (baseline == OtherSide::DefaultPresets)
        return inspect(std::make_shared<const Policy>(PolicyInputs{.machine = inputs.machine,
                                                                   .platform = inputs.platform,
                                                                   .workspace = inputs.workspace,
                                                                   .presets = builtInPresets(),
                                                                   .wall = inputs.wall}));
    if (baseline == OtherSide::Sandbox)
        return inspect(loadSandbox(inputs.machine, {.name = named, .workspace = inputs.workspace}));
    if (const Dialect* dialect =
            baseline == OtherSide::File ? dialectOfFile(named, readFile(named, policySizeLimit)) : nullptr) {
        SandboxOptions sandbox = optionsForSettingsFile(inputs.machine, *dialect, named);
        sandbox.workspace = sandbox.workspace.value_or(inputs.workspace);
        return inspect(loadSandbox(inputs.machine, sandbox));
    }
    return inspect(loadPolicy(inputs.machine,
                              {.workspace = options.workspace,
                               .policyFile = baseline == OtherSide::SavedFiles ? options.policyFile : named,
                               .platform = inputs.platform,
                               .wall = inputs.wall}));
}

} // namespace

CompareDialog::CompareDialog(Session& session, ReportPtr report, QWidget* parent)
    : QDialog(parent), session_(session), report_(std::move(report)), other_(new QComboBox),
      reversed_(new QCheckBox(tr("The other way round"))),
      view_(new ComparisonView(session, "policyChanges")) {
    furnishDialog(*this, tr("Compare policies by effect"), {asDialogPart(makeChoiceRow()), view_},
                  {1000, 600});

    connect(other_, &QComboBox::currentIndexChanged, this, &CompareDialog::compare);
    connect(reversed_, &QCheckBox::toggled, this, &CompareDialog::compare);
    connect(&session, &Session::policyChanged, this, &CompareDialog::compare);
    compare();
}

QLayout* CompareDialog::makeChoiceRow() {
    other_->setObjectName("diffBaseline");
    other_->setAccessibleName(tr("The policy to compare with"));
    if (!session_.editable())
        addBaseline(*other_, tr("Grantscope's policy"), OtherSide::OwnPolicy);
    else
        addBaseline(*other_, tr("the saved policy, without this window's changes"), OtherSide::SavedFiles);
    addBaseline(*other_, tr("the default presets alone"), OtherSide::DefaultPresets);
    try {
        for (const Dialect* dialect :
             sandboxesSetUp(session_.machine(), {.workspace = session_.policy()->inputs().workspace}))
            addBaseline(*other_, tr("the settings of %1 here").arg(displayText(dialect->title)),
                        OtherSide::Sandbox, dialect->name);
    } catch (const Error& error) {
        emit session_.problem(displayLines(error.what())); // as when the workspace has been renamed
    }
    if (session_.editable() && session_.unsaved().empty() && session_.options().restrictFiles.empty())
        other_->setCurrentIndex(1);
    QAction* choose = makeAction(this, "chooseBaseline", tr("A file…"));
    connect(choose, &QAction::triggered, this, [this] {
        chooseFile(this, tr("Compare with a policy"), tr("Policies (*.json *.jsonnet *.toml)"),
                   [this](const std::string& file) { compareWithFile(file); });
    });
    auto* row = new QHBoxLayout;
    row->addWidget(new Label(tr("From")));
    row->addWidget(other_, 1);
    row->addWidget(makeButton(choose));
    row->addWidget(new Label(session_.editable()
                                 ? tr("to the open policy")
                                 : tr("to %1").arg(displayText(session_.inspected()->title()))));
    row->addSpacing(16);
    row->addWidget(reversed_);
    return row;
}

void CompareDialog::compareWithFile(const std::string& file) {
    addBaseline(*other_, displayPath(session_.machine(), file), OtherSide::File, file);
    other_->setCurrentIndex(other_->count() - 1);
}

void CompareDialog::compare() {
    job_.start(
        [open = session_.policy(), shown = session_.inspected(), options = session_.options(),
         report = report_, baseline = static_cast<OtherSide>(other_->currentData(baselineRole).toInt()),
         file = other_->currentData().toByteArray().toStdString(),
         reversed = reversed_->isChecked()](const std::stop_token& /*stop*/) {
            const InspectedPtr other = loadBaseline(open, options, baseline, file);
            return std::make_shared<const Compared>(
                comparedPolicies(open->machine(), reversed ? diffPolicies(*shown, *other, *report)
                                                           : diffPolicies(*other, *shown, *report)));
        },
        [this](ComparedPtr compared) { view_->showCompared(std::move(compared)); },
        [this](const QString& message) { view_->showFailure(message); });
}

} // namespace grantscope
