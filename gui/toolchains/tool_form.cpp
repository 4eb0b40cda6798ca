#include "gui/toolchains/tool_form.h"

#include "engine/base/text.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"
#include "model/toolchains/tool_preview.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>

namespace grantscope {
namespace {

std::vector<std::string> formShapeOf(const Discovered& discovered, const Tool& tool) {
    std::vector<std::string> shape{tool.name};
    for (const Parameter& each : tool.parameters)
        shape.insert(shape.end(),
                     {each.name, each.kindName(), each.description, each.required ? "required" : "",
                      shellJoin(each.fallback), joinText(discovered.valuesOf(each), "\n")});
    return shape;
}

QString hintFor(const Parameter& parameter) {
    if (!parameter.description.empty())
        return displayText(parameter.description);
    if (parameter.isPath())
        return parameter.isList() ? QObject::tr("Paths in the workspace")
                                  : QObject::tr("A path in the workspace");
    return parameter.isList() ? QObject::tr("Items, parted by spaces") : QString();
}

QString lineOfItems(const Parameter& parameter, const std::vector<std::string>& items) {
    return QString::fromStdString(parameter.isList() ? shellJoin(items) : joinText(items, {}));
}

} // namespace

ToolForm::ToolForm(int columns) : columns_(columns) {
    setAccessibleName(tr("Arguments"));
    setWidgetResizable(true);
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::NoFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
}

QSize ToolForm::sizeHint() const {
    const int tallest = fontMetrics().height() * 14;
    return {0, widget() != nullptr ? std::min(widget()->sizeHint().height(), tallest) : 0};
}

QSize ToolForm::minimumSizeHint() const {
    return {0, 0};
}

void ToolForm::setTool(const Discovered& discovered, const Tool& tool, const std::string& workspace) {
    workspace_ = workspace;
    if (std::exchange(shape_, formShapeOf(discovered, tool)) == shape_)
        return;
    const std::vector<Field> former = std::exchange(fields_, {});
    auto* page = new QWidget;
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins({});
    for (const Parameter& parameter : tool.parameters) {
        const Field* kept = findNamed(former, parameter.name);
        const Items entered = kept != nullptr && kept->kind == parameter.kindName() ? kept->read() : Items();
        const int place = static_cast<int>(fields_.size());
        fields_.push_back({parameter.name, parameter.kindName()});
        QWidget* field = parameter.kind == Parameter::Kind::Boolean ? makeSwitch(parameter, entered)
                         : parameter.kind == Parameter::Kind::Enum
                             ? makeChoice(parameter, entered, discovered.valuesOf(parameter))
                             : makeLine(parameter, entered);
        const QString name = displayText(parameter.name);
        field->setObjectName("parameter:" + name);
        field->setAccessibleName(name);
        field->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        QStringList help{displayText(parameter.description),
                         displayText(parameter.kindName()) +
                             (parameter.required ? tr(", required") : QString())};
        if (parameter.isList())
            help << tr("Spaces part the items; quote one that holds a space.");
        field->setToolTip(plainToolTip(help.join('\n').trimmed()));
        auto* label = new Label(fontMetrics().elidedText(name, Qt::ElideMiddle, 140) +
                                (parameter.required ? " *" : ""));
        label->setBuddy(field);
        grid->addWidget(label, place / columns_, place % columns_ * 2);
        grid->addWidget(field, place / columns_, place % columns_ * 2 + 1);
        grid->setColumnStretch(place % columns_ * 2 + 1, 1);
    }
    setWidget(page);
    updateGeometry();
}

QWidget* ToolForm::makeSwitch(const Parameter& parameter, const Items& entered) {
    auto* box = new QCheckBox(withoutMnemonics(displayText(parameter.description)));
    const bool usual = parameter.fallback == Items{"true"};
    box->setChecked(entered.empty() ? usual : entered.front() == "true");
    connect(box, &QCheckBox::toggled, this, &ToolForm::edited);
    fields_.back().read = [box, usual, required = parameter.required] {
        return box->isChecked() == usual && !required ? Items() : Items{box->isChecked() ? "true" : "false"};
    };
    return box;
}

QWidget* ToolForm::makeChoice(const Parameter& parameter, const Items& entered, const Items& values) {
    auto* choice = new QComboBox;
    choice->setPlaceholderText(tr("No values here"));
    QStringList labels;
    if (!parameter.required && parameter.fallback.empty())
        labels << tr("(not given)");
    const auto first = static_cast<int>(labels.size());
    for (const std::string& value : values)
        labels << displayText(value);
    choice->addItems(labels);
    const Items& wanted = entered.empty() ? parameter.fallback : entered;
    const auto found = wanted.empty() ? values.end() : std::ranges::find(values, wanted.front());
    choice->setCurrentIndex(found == values.end() ? 0 : first + static_cast<int>(found - values.begin()));
    connect(choice, &QComboBox::currentIndexChanged, this, &ToolForm::edited);
    fields_.back().read = [choice, values, first] {
        const int index = choice->currentIndex() - first;
        return index < 0 ? Items() : Items{values.at(static_cast<std::size_t>(index))};
    };
    return choice;
}

QWidget* ToolForm::makeLine(const Parameter& parameter, const Items& entered) {
    auto* line = new QLineEdit(lineOfItems(parameter, entered));
    line->setPlaceholderText(parameter.fallback.empty() ? hintFor(parameter)
                                                        : lineOfItems(parameter, parameter.fallback));
    const bool several = parameter.isList();
    if (parameter.isPath()) {
        QAction* action = line->addAction(themedIcon("folder", Tone::Muted), QLineEdit::TrailingPosition);
        action->setText(tr("Choose in the workspace…"));
        connect(action, &QAction::triggered, line, [this, line, several] { browse(line, several); });
    }
    connect(line, &QLineEdit::textChanged, this, &ToolForm::edited);
    connect(line, &QLineEdit::returnPressed, this, &ToolForm::submitted);
    fields_.back().read = [line, several] {
        return several || line->text().isEmpty() ? splitListItems(line->text())
                                                 : Items{line->text().toStdString()};
    };
    return line;
}

void ToolForm::browse(QLineEdit* line, bool several) {
    const QDir workspace(QString::fromStdString(workspace_));
    QFileDialog* dialog =
        chooseFiles(line, tr("Choose in the workspace"), {}, [line, workspace, several](const Items& files) {
            Items items;
            items.reserve(files.size());
            for (const std::string& file : files)
                items.push_back(workspace.relativeFilePath(QString::fromStdString(file)).toStdString());
            line->setText(QString::fromStdString(several ? shellJoin(items) : items.front()));
        });
    dialog->setDirectory(workspace);
}

ToolArguments ToolForm::arguments() const {
    ToolArguments given;
    for (const Field& field : fields_)
        if (Items items = field.read(); !items.empty())
            given.emplace(field.name, std::move(items));
    return given;
}

} // namespace grantscope
