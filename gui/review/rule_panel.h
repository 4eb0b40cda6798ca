#pragma once

#include "engine/policy/policy.h"

#include <QWidget>

namespace grantscope {

/// The middle of the rule dialog, which shows what a rule of some kinds would change.
class RulePanel : public QWidget {
    Q_OBJECT

public:
    /// `picked` is the absolute path that `typed` stands for, if the operator picked it and did not type it.
    virtual void propose(const PolicyPtr& policy, const LayerEntry& typed, const std::string& picked) = 0;
    virtual void showProblem(const QString& problem) = 0;

    /// Whether the rule may be kept, as far as is known yet.
    virtual bool isReady() const = 0;
    /// Only while it is ready. Throws for a rule that would admit nothing.
    virtual LayerEntry chosen() const = 0;
    virtual bool choseParent() const { return false; }
    /// To keep along with the rule.
    virtual std::vector<LayerEntry> denials() const { return {}; }

signals:
    void changed();
};

} // namespace grantscope
