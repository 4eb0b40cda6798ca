#pragma once

#include "gui/widgets/page.h"
#include "model/session.h"

namespace grantscope {

class OverviewCard;

/// What should I worry about? It paints at once, and each card fills in behind it.
class OverviewPage : public Page {
    Q_OBJECT

public:
    explicit OverviewPage(Session& session);

signals:
    void exampleRequested();
    void censusRequested();
    void pathRequested(const std::string& path);
    void inspectionRequested(const grantscope::SandboxOptions& sandbox, const std::string& path);
    void questionRequested(const std::string& path);

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeWelcome();
    QWidget* makeCards();
    void refresh();

    Session& session_;
    std::vector<OverviewCard*> cards_;
    bool painted_ = false; ///< since it last came into view
};

} // namespace grantscope
