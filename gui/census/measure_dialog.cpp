#include "gui/census/measure_dialog.h"

#include "engine/actions/own_commands.h"
#include "engine/base/text.h"
#include "engine/census/words.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>

namespace grantscope {
namespace {

constexpr int onProjectRole = Qt::UserRole + 1;

} // namespace

MeasureDialog::MeasureDialog(const Session& session, const CensusRequest& last, QWidget* parent)
    : QDialog(parent), machine_(session.machine()), tools_(new QListWidget),
      toolRoots_(new QLineEdit(QString::fromStdString(joinText(last.toolRoots, ":")))),
      sbtHome_(new QLineEdit(QString::fromStdString(last.sbtHome.value_or("")))), problem_(new MessageBar),
      start_(makeAction(this, "startCensus", tr("Measure"))) {
    setWindowTitle(tr("Measure this machine"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        (new Label(
             tr("Each installed tool runs confined, on a small project and a made-up home that holds dummy "
                "credentials, and reaches no host. Your own settings are never read."),
             Tone::Muted))
            ->wrapped());
    layout->addWidget(problem_);
    layout->addWidget(makeHeading(tr("Modes")));
    for (const CensusMode mode : censusModes) {
        QCheckBox* box = modes_.of(mode) =
            new QCheckBox(tr("%1: %2").arg(displaySentence(wordsFor(mode)), displayText(meaningOf(mode))));
        box->setObjectName(displayText(nameOf(mode)) + "Mode");
        box->setChecked(std::ranges::count(last.modes, mode) > 0);
        connect(box, &QCheckBox::toggled, this, &MeasureDialog::checkChoices);
        layout->addWidget(box);
    }
    layout->addLayout(makeToolChoice(session, last.only));
    layout->addWidget(tools_, 1);

    toolRoots_->setAccessibleName(tr("More installations"));
    toolRoots_->setPlaceholderText(tr("Optional: directories that are not on PATH, between colons"));
    sbtHome_->setAccessibleName(tr("Home for sbt"));
    sbtHome_->setPlaceholderText(tr("Optional: a home to copy sbt's artefacts from"));
    auto* form = new QGridLayout;
    addDirectoryField(*form, toolRoots_, true);
    addDirectoryField(*form, sbtHome_, false);
    layout->addLayout(form);

    auto* cancel = new QPushButton(tr("Cancel"));
    cancel->setAutoDefault(false);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(start_, &QAction::triggered, this, &QDialog::accept);
    auto* buttons = new QHBoxLayout;
    buttons->addStretch();
    buttons->addWidget(cancel);
    QPushButton* start = makeButton(start_);
    buttons->addWidget(start);
    layout->addLayout(buttons);
    start->setDefault(true);
    resize(QSize(fontMetrics().averageCharWidth() * 104, fontMetrics().height() * 37)
               .boundedTo(parent->window()->size()));
    checkChoices();
}

QLayout* MeasureDialog::makeToolChoice(const Session& session, const std::vector<std::string>& only) {
    tools_->setObjectName("censusToolChoice");
    tools_->setAccessibleName(tr("Tools to measure"));
    tools_->setWrapping(true);
    tools_->setResizeMode(QListView::Adjust);
    tools_->setGridSize({fontMetrics().averageCharWidth() * 23, fontMetrics().height() + 7});
    connect(tools_, &QListWidget::itemChanged, this, &MeasureDialog::checkChoices);
    catalogJob_.start(
        [machine = machine_, options = session.options()](const std::stop_token& /*stop*/) {
            return catalogForCensus(*loadPolicy(machine, options), {.specifications = options.toolchainSpecs},
                                    {});
        },
        [this, only](const CensusCatalog& catalog) {
            for (const CensusTool& tool : catalog.tools) {
                if (tool.name == censusControl)
                    continue;
                auto* item = new QListWidgetItem(displayText(tool.name), tools_);
                item->setData(Qt::UserRole, QString::fromStdString(tool.name));
                item->setData(onProjectRole, !tool.workspace.empty() && tool.specification.empty());
                item->setToolTip(plainToolTip(displayText(
                    shellJoin(tool.argv) + (tool.workspace.empty() ? "" : ", on " + tool.workspace))));
                item->setCheckState(only.empty() || std::ranges::count(only, tool.name) > 0 ? Qt::Checked
                                                                                            : Qt::Unchecked);
            }
        },
        [this](const QString& message) { problem_->showMessage(Tone::Bad, message); });

    auto* line = new QHBoxLayout;
    line->addWidget(makeHeading(tr("Tools")), 1);
    QAction* remove = makeAction(this, "removeCommand", tr("Remove"), {}, [this] { removeCurrentCommand(); });
    remove->setToolTip(tr("Take the selected command, which you added, out of the census"));
    remove->setEnabled(false);
    connect(tools_, &QListWidget::currentItemChanged, this, [remove](const QListWidgetItem* item) {
        remove->setEnabled(item != nullptr && item->data(onProjectRole).toBool());
    });
    line->addWidget(makeButton(remove));
    for (const bool all : {true, false}) {
        QAction* tick = makeAction(this, all ? "allTools" : "noTools", all ? tr("All") : tr("None"));
        connect(tick, &QAction::triggered, this, [this, all] {
            for (int row = 0; row < tools_->count(); ++row)
                tools_->item(row)->setCheckState(all ? Qt::Checked : Qt::Unchecked);
        });
        line->addWidget(makeButton(tick));
    }
    return line;
}

void MeasureDialog::removeCurrentCommand() {
    QListWidgetItem* item = tools_->currentItem();
    catalogJob_.start(
        [machine = machine_,
         name = item->data(Qt::UserRole).toString().toStdString()](const std::stop_token& /*stop*/) {
            removeCensusCommand(machine, name);
            return true;
        },
        [this, item](bool /*removed*/) {
            delete item;
            checkChoices();
        },
        [this](const QString& message) { problem_->showMessage(Tone::Bad, message); });
}

void MeasureDialog::addDirectoryField(QGridLayout& form, QLineEdit* field, bool many) {
    auto* browse = new QPushButton(many ? tr("Add…") : tr("Choose…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this, field, many] {
        chooseDirectory(this, field->accessibleName(), [field, many](const std::string& directory) {
            const QString earlier = many && !field->text().isEmpty() ? field->text() + ':' : QString();
            field->setText(earlier + QString::fromStdString(directory));
        });
    });
    const int row = form.rowCount();
    form.addWidget(new Label(field->accessibleName()), row, 0);
    form.addWidget(field, row, 1);
    form.addWidget(browse, row, 2);
}

void MeasureDialog::checkChoices() {
    const CensusRequest chosen = request();
    start_->setEnabled(!chosen.modes.empty() && !chosen.only.empty());
}

CensusRequest MeasureDialog::request() const {
    const auto locate = [this](const QString& path) { return machine_.locate(path.trimmed().toStdString()); };
    CensusRequest chosen{.modes = {}};
    for (const CensusMode mode : censusModes)
        if (modes_.of(mode)->isChecked())
            chosen.modes.push_back(mode);
    for (int row = 0; row < tools_->count(); ++row)
        if (const QListWidgetItem* item = tools_->item(row); item->checkState() == Qt::Checked)
            chosen.only.push_back(item->data(Qt::UserRole).toString().toStdString());
    for (const QString& root : toolRoots_->text().split(':'))
        if (!root.trimmed().isEmpty())
            chosen.toolRoots.push_back(locate(root));
    if (!sbtHome_->text().trimmed().isEmpty())
        chosen.sbtHome = locate(sbtHome_->text());
    return chosen;
}

} // namespace grantscope
