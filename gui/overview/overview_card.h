#pragma once

#include "gui/widgets/card.h"
#include "model/session.h"

namespace grantscope {

/// A card that looks at this machine in the background, whenever the Overview asks.
class OverviewCard : public Card {
    Q_OBJECT

public:
    OverviewCard(const char* name, const QString& title, Session& session)
        : Card(name, title), session_(session) {}

    /// The session has a policy by then.
    virtual void refresh() = 0;

    /// The page has gone out of view, so slow work should end.
    virtual void rest() = 0;

signals:
    /// Its row on the Policy page.
    void pathRequested(const std::string& path);

protected:
    Session& session() const { return session_; }

private:
    Session& session_;
};

} // namespace grantscope
