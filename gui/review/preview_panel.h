#pragma once

#include "gui/widgets/filtered_view.h"
#include "model/open_report.h"
#include "model/review/review_tables.h"

#include <QTimer>
#include <atomic>

class QPushButton;
class QTabWidget;

namespace grantscope {

/// What a grant would open, or a denial close, scanned in the background.
class PreviewPanel : public QWidget {
    Q_OBJECT

public:
    explicit PreviewPanel(ReportPtr report);

    void preview(const PolicyPtr& policy, const std::string& path, RootList list);

    /// In place of a preview.
    void showHint(const QString& text);

    /// Whether the grant is known to admit nothing.
    bool blocked() const { return blocked_; }

    /// For the secrets that are ticked, even while their directory is being scanned again.
    std::vector<LayerEntry> denials() const;

signals:
    void changed();

private:
    enum Tab { Secrets, Exposed, Refused, Paths, Tools };

    struct Request {
        PolicyPtr policy;
        std::string path;
        RootList list = RootList::Read;
    };

    struct Progress {
        std::atomic<std::size_t> seen = 0;
        std::atomic<bool> stopped = false;
    };

    void addTab(const char* name, const QString& title, QAbstractItemModel* model, const QStringList& samples,
                const QString& whenEmpty);
    void scan();
    void setScanning(bool scanning);
    void showPreview(const Machine& machine, GrantPreview preview, bool denial);
    void showDenyButton();

    ReportPtr report_;
    Label* summary_;
    QAction* stop_;
    QAction* denyAll_;
    QPushButton* stopButton_;
    QPushButton* denyButton_;
    QTabWidget* tabs_;
    SecretsModel* secrets_;
    ExposedModel* exposed_;
    RefusalsModel* refusals_;
    PathChangesModel* paths_;
    ToolChangesModel* tools_;
    std::optional<std::string> granted_;
    bool blocked_ = false;
    Request request_;
    std::shared_ptr<Progress> progress_;
    QTimer typing_;
    QTimer ticker_;
    Job job_;
};

} // namespace grantscope
