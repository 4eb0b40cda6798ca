#pragma once

#include "engine/actions/learning.h"
#include "model/common/job.h"
#include "model/common/row_table.h"
#include "model/run/run_order.h"
#include "model/session.h"

namespace grantscope {

struct ChecklistRow {
    enum class State { Proposed, Trying, Needed, Needless };

    Proposal proposal;
    bool ticked = false;
    State state = State::Proposed;
};

/// The changes that could make a failed run pass, and the reruns that try them.
class ChecklistModel : public RowTable<ChecklistRow> {
    Q_OBJECT

public:
    enum Column { Change, State, Why };

    /// It proposes from the evidence at once, in the background. Nothing runs before start().
    ChecklistModel(Session& session, RunOrder order, bool readOnlyWorkspace, Evidence evidence,
                   std::string output);
    ~ChecklistModel() override;

    /// Learns, and if the command passes keeps the changes in `file`, or in the window if that is empty.
    void start(bool acceptsHarmless, bool narrows, const std::string& file);
    void stop();
    bool busy() const { return job_.running(); }

    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void proposed();
    void progressed(const QString& text);
    void finished(bool passed, const QString& text, const QString& output);

protected:
    Cell cell(const ChecklistRow& row, int column) const override;

private:
    void show(const LearnResult& result, bool running);
    void finish(const LearnResult& result, const std::string& file);

    Session& session_;
    RunOrder order_;
    bool readOnlyWorkspace_;
    std::shared_ptr<RunControl> control_;
    Job job_;
};

} // namespace grantscope
