#pragma once

#include "engine/review/home_shares.h"
#include "model/common/job.h"

#include <QTimer>

namespace grantscope {

/// Counts the files of home in the background, and hands over each folder's share as it comes.
class HomeMeasurement : public QObject {
    Q_OBJECT

public:
    struct Progress {
        std::vector<FolderShare> shares; ///< those with most to read first; no empty folder
        FolderShare sum;
        std::size_t foldersDone = 0;
        std::size_t folders = 0; ///< 0 until home itself is listed
        std::size_t namesSeen = 0;
    };

    HomeMeasurement();

    void start(const PolicyViewPtr& policy);
    void cancel();
    bool running() const { return job_.running(); }
    Progress progress() const;

signals:
    /// Several times a second, and once more at the end.
    void progressed();
    void failed(const QString& message);

private:
    struct Shared;

    std::shared_ptr<Shared> shared_;
    QTimer pulse_;
    Job job_;
};

} // namespace grantscope
