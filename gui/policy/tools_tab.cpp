#include "gui/policy/tools_tab.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"

#include <QEvent>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

ToolsTab::ToolsTab(Session& session, OpenReport& report, DecisionPane& details)
    : session_(session), report_(report), details_(details), toolsModel_(new ToolsModel(this)),
      pathsModel_(new PathsModel(this)), tools_(new FilteredView(makeTable(tr("Tools")))),
      paths_(new FilteredView(makeTable(tr("Paths")))) {
    tools_->setObjectName("tools");
    tools_->setModel(toolsModel_);
    tools_->setFirstRowIsSummary();
    tools_->view()->setSelectionMode(QAbstractItemView::SingleSelection);
    sizeColumns(tools_->view(), {"", "0", "0", "0"});
    tools_->installEventFilter(this);
    paths_->setObjectName("paths");
    paths_->setModel(pathsModel_);
    paths_->setEmptyMessage({}, tr("This tool tried no path under ~/.config or ~/.cache."));
    details.offerGrantIn(paths_->view());
    sizeColumns(paths_->view(), {"corepack_pnpm", "", "not found, found", "*partly admitted",
                                 "only some things inside are admitted"});

    connect(tools_, &FilteredView::currentChanged, this, &ToolsTab::showTool);
    connect(paths_->view()->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ToolsTab::showPath);
    connect(paths_->view(), &QAbstractItemView::clicked, this, &ToolsTab::showPath);
    connect(&session, &Session::policyChanged, this, &ToolsTab::rebuild);
    connect(&report, &OpenReport::changed, this, &ToolsTab::rebuild);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(makeSourceLine());
    layout->addWidget(makeSplitter(Qt::Horizontal, "policyTools", {tools_, paths_}, {32, 68}), 1);
    rebuild();
}

// A narrow list keeps its names and its refusals, and leaves the room to the paths.
bool ToolsTab::eventFilter(QObject* /*watched*/, QEvent* event) {
    if (event->type() == QEvent::Resize) {
        const bool narrow =
            tools_->width() < fontMetrics().horizontalAdvance("composer Admitted Partly Refused") + 70;
        for (const int column : {ToolsModel::Admitted, ToolsModel::Partial})
            static_cast<QTableView*>(tools_->view())->setColumnHidden(column, narrow);
    }
    return false;
}

QLayout* ToolsTab::makeSourceLine() {
    Label* source = (new Label)->elided();
    source->setObjectName("reportSource");
    QAction* open = makeAction(this, "openReport", tr("Open a report…"));
    QAction* close = makeAction(this, "closeReport", tr("Close"));
    close->setToolTip(tr("Go back to the published paths"));
    QPushButton* closeButton = makeButton(close);
    connect(open, &QAction::triggered, this, &ToolsTab::openRequested);
    connect(close, &QAction::triggered, &report_, &OpenReport::close);

    auto* line = new QHBoxLayout;
    line->addWidget(source, 1);
    line->addWidget(closeButton);
    line->addWidget(makeButton(open));
    const auto describe = [this, source, closeButton] {
        QStringList parts{report_.file().empty()
                              ? tr("Installed tools first. %1").arg(displayText(publishedCensusCredit))
                              : tr("Paths from %1").arg(displayPath(session_.machine(), report_.file()))};
        if (!report_.file().empty())
            for (const std::string& warning : censusWarnings(*report_.report()))
                parts << displayText(warning);
        source->setText(parts.join(" · "));
        source->setTone(parts.size() > 1 ? Tone::Warning : Tone::Muted);
        closeButton->setHidden(report_.file().empty());
    };
    closeButton->setParent(this);
    describe();
    connect(&report_, &OpenReport::changed, this, describe);
    return line;
}

void ToolsTab::rebuild() {
    if (!session_.policy())
        return;
    job_.start(
        [policy = session_.view(), ours = session_.editable(),
         report = report_.report()](const std::stop_token& /*stop*/) {
            const auto tables = std::make_shared<std::vector<ToolTable>>(buildPathTable(*policy, *report));
            if (!ours) // only our runs move a tool's cache
                for (ToolTable& table : *tables)
                    for (PathRow& row : table.rows)
                        row.relocatedBy.clear();
            return std::pair(tables, installedTools(policy->machine(), *tables));
        },
        [this](const std::pair<ToolTables, std::set<std::string>>& found) {
            tables_ = found.first;
            toolsModel_->show(*tables_, found.second);
            if (!tools_->current().isValid())
                tools_->setCurrent(toolsModel_->index(0, 0));
            emit filled();
        },
        session_.asProblem());
}

void ToolsTab::showTool() {
    const QModelIndex current = tools_->current();
    const std::string tool = current.isValid() ? toolsModel_->row(current.row()).tool : std::string();
    // The paths need the room; the details still give what was observed.
    auto* table = static_cast<QTableView*>(paths_->view());
    table->setColumnHidden(PathsModel::Tool, !tool.empty());
    table->setColumnHidden(PathsModel::Observed, tool.empty());
    pathsModel_->show(tables_, tool);
}

void ToolsTab::showPath() {
    if (!paths_->current().isValid())
        return;
    const ToolPath& entry = pathsModel_->row(paths_->current().row());
    DecisionPane::Facts facts{
        {tr("When measured"), displayText(entry.table->tool) + ": " + observationText(*entry.row)}};
    if (!entry.row->relocatedBy.empty())
        facts.append({tr("Moved"), tr("A run points %1 at a cache of its own. That starts warm if all of "
                                      "this one is admitted, and else cold.")
                                       .arg(displayText(entry.row->relocatedBy))});
    details_.showPath(entry.row->absolute, Access::Read, facts);
}

} // namespace grantscope
