#include "gui/review/preview_panel.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QPushButton>
#include <QTabWidget>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// Filtering and sorting happen on the window's thread, and stay quick up to here.
constexpr std::size_t previewRowLimit = 20'000;

} // namespace

PreviewPanel::PreviewPanel(ReportPtr report)
    : report_(std::move(report)), summary_((new Label)->bold()->wrapped()),
      stop_(makeAction(this, "stopScan", tr("Stop"))), denyAll_(makeAction(this, "denySecrets", {})),
      stopButton_(makeButton(stop_)), denyButton_(makeButton(denyAll_)), tabs_(new QTabWidget),
      secrets_(new SecretsModel(this)), exposed_(new ExposedModel(this)), refusals_(new RefusalsModel(this)),
      paths_(new PathChangesModel(this)), tools_(new ToolChangesModel(this)) {
    summary_->setObjectName("previewSummary");
    summary_->setMinimumHeight(denyButton_->sizeHint().height());
    tabs_->setDocumentMode(true);
    addTab("previewSecrets", tr("Secrets"), secrets_,
           {"", "*holds a secret", "an address with a password, on line 10", "*With this grant"},
           tr("No secret was found in what it opens."));
    addTab("previewExposed", tr("Newly open"), exposed_, {"", "readable"}, tr("Nothing that exists now."));
    addTab("previewRefused", tr("Stay refused"), refusals_, {"", "trusted-config", ""},
           tr("No credential or denial lies inside it."));
    addTab("previewPaths", tr("Access"), paths_, {"*gains", "", "no access → read and write", ""},
           tr("Access changes nowhere."));
    addTab("previewTools", tr("Tools"), tools_, {"*gains", "corepack_pnpm", "", "partly admitted → admitted"},
           tr("No tool's row changes."));

    connect(stop_, &QAction::triggered, this, [this] { progress_->stopped = true; });
    connect(denyAll_, &QAction::triggered, this, [this] {
        secrets_->setAllDenied(!secrets_->allDenied());
        tabs_->setCurrentIndex(Secrets);
    });
    connect(secrets_, &QAbstractItemModel::dataChanged, this, &PreviewPanel::showDenyButton);
    typing_.setSingleShot(true);
    typing_.setInterval(150);
    connect(&typing_, &QTimer::timeout, this, &PreviewPanel::scan);
    ticker_.setInterval(150);
    connect(&ticker_, &QTimer::timeout, this, [this] {
        summary_->setText(tr("Looking: %1 names so far…").arg(displayCount(progress_->seen)));
        stopButton_->show();
    });

    auto* head = new QHBoxLayout;
    head->addWidget(summary_, 1);
    head->addWidget(stopButton_);
    head->addWidget(denyButton_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(head);
    layout->addWidget(tabs_, 1);
}

void PreviewPanel::addTab(const char* name, const QString& title, QAbstractItemModel* model,
                          const QStringList& samples, const QString& whenEmpty) {
    auto* view = new FilteredView(makeTable(title));
    view->setObjectName(name);
    view->setContentsMargins(0, 8, 0, 0);
    view->setModel(model);
    view->setEmptyMessage({}, whenEmpty);
    sizeColumns(view->view(), samples);
    tabs_->addTab(view, title);
}

std::vector<LayerEntry> PreviewPanel::denials() const {
    return granted_ ? secrets_->denialsWithin(*granted_) : std::vector<LayerEntry>();
}

void PreviewPanel::setScanning(bool scanning) {
    scanning ? ticker_.start() : ticker_.stop();
    stop_->setEnabled(scanning);
    stopButton_->hide();
    tabs_->setEnabled(!scanning);
}

void PreviewPanel::showHint(const QString& text) {
    typing_.stop();
    job_.cancel();
    setScanning(false);
    granted_.reset();
    blocked_ = false;
    secrets_->setRows({});
    exposed_->setRows({});
    refusals_->setRows({});
    paths_->setRows({});
    tools_->setRows({});
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        auto* view = static_cast<FilteredView*>(tabs_->widget(tab));
        tabs_->setTabText(tab, view->view()->accessibleName());
        view->view()->hide(); // its message for no rows would be a claim
    }
    tabs_->setEnabled(false);
    summary_->setText(text);
    summary_->setTone(Tone::Muted);
    showDenyButton();
}

void PreviewPanel::preview(const PolicyPtr& policy, const std::string& path, RootList list) {
    showHint(tr("Looking…"));
    setScanning(true);
    if (list != RootList::Deny)
        granted_ = path;
    emit changed();
    progress_ = std::make_shared<Progress>();
    request_ = {policy, path, list};
    // The search for a pattern's matches cannot be stopped, so a denial waits for a pause in the typing.
    list == RootList::Deny ? typing_.start() : scan();
}

void PreviewPanel::scan() {
    job_.start(
        [request = request_, report = report_, progress = progress_](const std::stop_token& stop) {
            const auto& [policy, path, list] = request;
            if (list == RootList::Deny)
                return GrantPreview{.diff = diffPolicies(*inspect(policy),
                                                         *inspect(withEntries(*policy, {{list, path}})),
                                                         *report)};
            const auto proceed = [&](std::size_t seen) {
                progress->seen = seen;
                return !progress->stopped && !stop.stop_requested();
            };
            return previewGrant(*policy, path, list == RootList::Write ? Access::Write : Access::Read,
                                *report, {previewRowLimit, proceed});
        },
        [this](GrantPreview found) {
            showPreview(request_.policy->machine(), std::move(found), request_.list == RootList::Deny);
        },
        [this](const QString& message) { showHint(message); });
}

void PreviewPanel::showPreview(const Machine& machine, GrantPreview preview, bool denial) {
    setScanning(false);
    blocked_ = preview.obstacle.has_value();
    QString summary = displayText(summaryOf(preview));
    if (denial)
        summary = preview.diff.empty()
                      ? tr("It is refused already; the denial would keep it so under any later grant.")
                      : tr("Runs lose it and all beneath it, whatever is granted.");
    else if (preview.cancelled)
        summary =
            tr("Stopped early, so there may be more. %1").arg(preview.exposedCount > 0 ? summary : QString());
    else if (preview.exposed.size() < preview.exposedCount)
        summary += tr(" The %1 shallowest are listed.").arg(displayCount(preview.exposed.size()));
    summary_->setText(summary);
    const Tone ofSecrets = toneOfSecrets(preview.findings);
    summary_->setTone(blocked_ || ofSecrets == Tone::Bad ? Tone::Bad
                      : ofSecrets == Tone::Warning || preview.cancelled || preview.changesShell
                          ? Tone::Warning
                          : Tone::Plain);

    const std::array counts{preview.findings.size(), preview.exposedCount, preview.stillRefused.size(),
                            preview.diff.paths.size(), preview.diff.tools.size()};
    secrets_->show(machine, std::move(preview.findings));
    exposed_->show(machine, std::move(preview.exposed));
    refusals_->show(machine, std::move(preview.stillRefused));
    paths_->show(machine, std::move(preview.diff.paths));
    tools_->show(machine, std::move(preview.diff.tools));
    for (int tab = 0; tab < tabs_->count(); ++tab) {
        QAbstractItemView* view = static_cast<FilteredView*>(tabs_->widget(tab))->view();
        view->show();
        tabs_->setTabText(
            tab, QStringLiteral("%1 (%2)").arg(view->accessibleName(),
                                               displayCount(counts.at(static_cast<std::size_t>(tab)))));
        tabs_->setTabVisible(tab, !denial || tab >= Paths);
    }
    tabs_->setCurrentIndex(denial                            ? Paths
                           : counts[Secrets] > 0             ? Secrets
                           : blocked_ && counts[Refused] > 0 ? Refused
                                                             : Exposed);
    showDenyButton();
}

void PreviewPanel::showDenyButton() {
    const std::size_t listed = secrets_->rows().size();
    denyAll_->setEnabled(listed > 0);
    denyButton_->setVisible(listed > 0);
    denyAll_->setText(secrets_->allDenied() ? tr("Deny none")
                      : listed == 1         ? tr("Deny it")
                                            : tr("Deny all %1").arg(displayCount(listed)));
    emit changed();
}

} // namespace grantscope
