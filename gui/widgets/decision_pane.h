#pragma once

#include "engine/policy/hosts/host_explanation.h"
#include "model/common/cell.h"
#include "model/session.h"

#include <QFrame>

class QAbstractItemView;
class QPushButton;
class QTextBrowser;

namespace grantscope {

/// Explains the verdict on one path, and offers the grant that would admit it. It follows the session's
/// policy.
class DecisionPane : public QFrame {
    Q_OBJECT

public:
    /// A label and its text.
    using Facts = QList<std::pair<QString, QString>>;

    DecisionPane(Session& session, QString hint, QWidget* parent = nullptr);

    /// `facts` follow those of the decision. With `other`, that policy decides in place of the session's.
    void showPath(const std::string& absolutePath, Access access, const Facts& facts = {},
                  const PolicyViewPtr& other = {});

    /// It then speaks of another sandbox while the session shows one. Otherwise it keeps to what runs use.
    /// Its rule becomes a link, and the buttons of `actions` take the place of its own.
    void followView(const QList<QAction*>& actions);

    /// The same for a connection.
    void showHost(const Endpoint& endpoint, const Facts& facts = {});

    /// In place of a decision; with no text, the hint.
    void showText(const QString& text = {});

    /// Enabled while some grant would help.
    QAction* grantAction() const { return grant_; }

    /// Puts that action in the view's menu, and behind Return and a double click.
    void offerGrantIn(QAbstractItemView* view);

    QString text() const;

signals:
    void grantRequested(const std::string& path, grantscope::Access access);
    void ruleRequested(const grantscope::Rule& rule);
    /// For an entry of allow_hosts.
    void hostRequested(const std::string& entry);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void decide();
    void render();
    void renderVerdict(const QString& outcome, Tone tone, const QString& subject, const std::string& message,
                       const Facts& facts);
    InspectedPtr subject() const { return followsView_ ? session_.inspected() : inspect(session_.policy()); }
    bool canGrant() const { return !followsView_; }

    Session& session_;
    QString hint_;
    QString message_;
    std::optional<std::pair<std::string, Access>> question_;
    Facts facts_;
    PolicyViewPtr other_;
    bool followsView_ = false;
    std::optional<Decision> decision_;
    std::optional<HostDecision> hostDecision_;
    Facts channelFacts_;
    QTextBrowser* body_;
    QAction* grant_;
    QPushButton* grantButton_;
    Job job_;
};

} // namespace grantscope
