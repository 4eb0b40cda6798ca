#pragma once

#include "gui/widgets/page.h"
#include "model/session.h"

namespace grantscope {

class OverviewCard;
class PresetsCard;

/// What can a run reach on this machine? It paints at once, and each card fills in behind it.
class OverviewPage : public Page {
    Q_OBJECT

public:
    explicit OverviewPage(Session& session);

signals:
    void exampleRequested();
    void runPageRequested();
    void censusRequested();
    void lintRequested();
    void presetRequested(const std::string& key);
    void pathRequested(const std::string& path);
    void inspectionRequested(const std::string& sandbox, const std::string& path);
    void questionRequested(const std::string& path);

protected:
    void paintEvent(QPaintEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeWelcome();
    QLayout* makeCards();
    void refresh();

    Session& session_;
    std::vector<OverviewCard*> cards_;
    PresetsCard* presets_ = nullptr;
    bool painted_ = false; ///< since it last came into view
};

} // namespace grantscope
