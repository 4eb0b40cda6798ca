#include "gui/toolchains/toolchains_page.h"

#include "engine/base/text.h"
#include "gui/editor/editor_tabs.h"
#include "gui/policy/saving.h"
#include "gui/toolchains/outlines.h"
#include "gui/toolchains/tool_panel.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

/// The last that starts at or above the line, or else the first. There is at least one.
template <typename Item, typename LineOf>
const Item& itemAtLine(const std::vector<Item>& items, int line, LineOf lineOf) {
    const auto after =
        std::ranges::find_if(items, [&](const Item& item) { return std::invoke(lineOf, item) > line; });
    return after == items.begin() ? items.front() : *std::prev(after);
}

} // namespace

ToolchainsPage::ToolchainsPage(Session& session, OpenReport& report)
    : session_(session), providers_(session), preview_(session), table_(makeTable(tr("Providers"))),
      details_(new OutlineView("providerDetails", tr("The provider's details"))),
      editors_(new EditorTabs(session)), tool_(new ToolPanel(session, report, preview_)) {
    auto* column = new QVBoxLayout(this);
    column->addWidget(makeSplitter(Qt::Horizontal, "toolchainColumns",
                                   {makeProviderColumn(), editors_, tool_}, {21, 49, 30}),
                      1);
    column->addWidget(makeKeepSpecificationsBar(session)); // last, so that it moves no button
    details_->setPlaceholderText(tr("Select a provider to see its markers, roots, facts and tools."));
    passFocus(this, table_);
    connect(&providers_, &ProviderTable::surveyed, this, &ToolchainsPage::followSurvey);
    connect(&preview_, &ToolPreview::providerDiscovered, this, &ToolchainsPage::showDetails);
    connect(editors_, &EditorTabs::currentChanged, this, &ToolchainsPage::followEditor);
    connect(tool_, &ToolPanel::runRequested, this, &Page::runRequested);
    connect(tool_, &ToolPanel::grantRequested, this, &Page::grantRequested);
}

QWidget* ToolchainsPage::makeProviderColumn() {
    table_->setObjectName("providers");
    table_->setModel(&providers_);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    sizeColumns(table_, {"", "*unavailable"});
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &ToolchainsPage::followSelection);
    edit_ = makeAction(table_, "editProvider", {});
    connect(table_, &QTableView::activated, edit_, &QAction::trigger);
    connect(edit_, &QAction::triggered, this, &ToolchainsPage::editSelected);
    unload_ = makeAction(table_, "unloadProvider", tr("Unload"));
    unload_->setToolTip(
        tr("Stop using this provider's file, and take it out of the policy; the file itself stays"));
    connect(unload_, &QAction::triggered, this,
            [this] { session_.setSpecificationLoaded(selectedRow()->file, false); });
    updateRowActions();

    auto* top = new QWidget;
    auto* grid = new QGridLayout(top);
    grid->setContentsMargins({});
    grid->addWidget(table_, 0, 0, 1, 2);
    grid->addWidget(makeButton(edit_), 1, 0);
    grid->addWidget(makeButton(unload_), 1, 1);
    return makeSplitter(Qt::Vertical, "toolchainProviders", {top, details_}, {38, 62});
}

void ToolchainsPage::openDocument(const std::string& file, int line) {
    editors_->openFile(file, line);
}

bool ToolchainsPage::mayClose(const std::function<void()>& closeAgain) {
    return editors_->mayCloseAll(closeAgain);
}

void ToolchainsPage::startFinding() {
    if (EditorPane* pane = editors_->current())
        pane->find();
}

const ProviderRow* ToolchainsPage::selectedRow() const {
    const QModelIndexList selected = table_->selectionModel()->selectedRows();
    return selected.isEmpty() ? nullptr : &providers_.row(selected.front().row());
}

void ToolchainsPage::updateRowActions() {
    const ProviderRow* row = selectedRow();
    edit_->setEnabled(row != nullptr);
    edit_->setText(row != nullptr && row->file.empty() ? tr("Copy…") : tr("Edit"));
    unload_->setEnabled(row != nullptr && !row->file.empty());
}

void ToolchainsPage::editSelected() {
    const ProviderRow row = *selectedRow();
    if (row.file.empty())
        editors_->copyBuiltIn(row.name());
    else
        editors_->openFile(row.file, row.discovered ? row.discovered->provider->line : 0);
}

// Unless the editor has the preview, the selection stays, or goes to the first provider that can run.
void ToolchainsPage::followSurvey() {
    if (followsEditor_ || providers_.rows().empty())
        return updateRowActions();
    if (selectedRow() != nullptr)
        return followSelection();
    const std::vector<ProviderRow>& rows = providers_.rows();
    auto row =
        std::ranges::find(rows, preview_.provider() ? preview_.provider()->name : "", &ProviderRow::name);
    if (row == rows.end())
        row = std::ranges::find_if(rows, [](const ProviderRow& each) {
            return !each.discovered || each.discovered->status != ProviderStatus::Inactive;
        });
    table_->selectRow(row == rows.end() ? 0 : static_cast<int>(row - rows.begin()));
}

void ToolchainsPage::followSelection() {
    updateRowActions();
    const ProviderRow* row = selectedRow();
    if (row == nullptr)
        return;
    followsEditor_ = false;
    preview_.setProvider(row->discovered ? row->discovered->provider : nullptr);
    tool_->setHeld(false);
    if (row->discovered)
        return;
    tool_->showProvider();
    OutlineView::Part part{displayText(row->name()), {{tr("The whole file is refused."), Tone::Bad}}};
    for (const std::string_view line : splitText(row->refusal, '\n'))
        part.lines.append(
            {displayText(line.starts_with(row->file + ':') ? line.substr(row->file.size() + 1) : line)});
    details_->setParts({part});
}

void ToolchainsPage::followEditor() {
    const EditorPane* pane = editors_->current();
    passFocus(this, pane != nullptr ? static_cast<QWidget*>(editors_) : table_);
    if (pane == nullptr || pane->file().kind() != SourceKind::Specification) {
        editorPlace_ = {};
        if (std::exchange(followsEditor_, false))
            followSurvey();
        return;
    }
    // A check that ends in the background must not take the preview from the table.
    const bool moved = std::exchange(editorPlace_, {pane, pane->cursorLine()}) != editorPlace_;
    if (!followsEditor_ && !moved && !pane->isAncestorOf(focusWidget()))
        return;
    if (!std::exchange(followsEditor_, true)) {
        table_->clearSelection();
        toolAtCursor_.clear();
        preview_.setProvider(nullptr);
        tool_->showProvider();
        details_->setParts({});
    }
    const Specification& checked = pane->checked();
    const bool sound = checked.problems.empty() && !checked.providers.empty();
    if (sound && !pane->checking()) {
        const ProviderPtr& provider = itemAtLine(checked.providers, pane->cursorLine(), &Provider::line);
        if (provider != preview_.provider())
            preview_.setProvider(provider);
        const std::string& name = itemAtLine(provider->tools, pane->cursorLine(), &Tool::line).name;
        if (std::exchange(toolAtCursor_, name) != name)
            tool_->chooseTool(name);
    }
    const QString why = preview_.provider()
                            ? tr("Mend the problems to run a tool. This preview is from before them.")
                            : tr("Mend the problems to see what would run.");
    tool_->setHeld(!sound || pane->checking(), checked.problems.empty() ? QString() : why);
}

void ToolchainsPage::showDetails() {
    details_->setParts(outlineProvider(session_.machine(), *preview_.discovered()));
}

} // namespace grantscope
