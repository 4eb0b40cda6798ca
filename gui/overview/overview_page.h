#pragma once

#include "gui/widgets/page.h"
#include "model/session.h"

#include <QElapsedTimer>

namespace grantscope {

class OverviewCard;
class SignOffBanner;

/// What should I worry about? It paints at once, and each card fills in behind it.
class OverviewPage : public Page {
    Q_OBJECT

public:
    explicit OverviewPage(Session& session);

    void signOff();

signals:
    void exampleRequested();
    void censusRequested();
    void pathRequested(const std::string& path);
    void inspectionRequested(const grantscope::SandboxOptions& sandbox, const std::string& path);
    void reportRequested(const grantscope::SandboxOptions& sandbox);
    void questionRequested(const std::string& path);

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeCards();
    void refresh();
    void noteApplicationState(Qt::ApplicationState state);

    Session& session_;
    SignOffBanner* banner_;
    std::vector<OverviewCard*> cards_;
    bool painted_ = false; ///< since it last came into view
    QElapsedTimer away_;   ///< valid while the operator is in another program
};

} // namespace grantscope
