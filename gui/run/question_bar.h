#pragma once

#include "engine/sandbox/ask/question.h"
#include "engine/sandbox/terminal/run_control.h"
#include "model/session.h"

#include <QDeadlineTimer>
#include <QFrame>
#include <QTimer>

class QComboBox;

namespace grantscope {

class Label;

/// Asks whether to admit what a run is waiting for. It never takes the focus, and admits nothing until the
/// keyboard and the mouse's buttons have been still for a moment, so nothing that was under way can answer
/// it.
class QuestionBar : public QFrame {
    Q_OBJECT

public:
    explicit QuestionBar(Session& session);

    /// Without one it hides.
    void ask(const std::optional<Question>& question);

signals:
    void answered(const grantscope::Answer& answer);

protected:
    bool eventFilter(QObject* receiver, QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void setAnswerable(bool answerable);
    void showExposure();
    void showTimeLeft();
    void answer(bool admit, bool keep);

    Session& session_;
    std::optional<Question> question_;
    QDeadlineTimer deadline_;
    QTimer ticker_;
    QTimer pause_;
    Label* headline_;
    Label* timeLeft_;
    QComboBox* choice_;
    Label* exposure_;
    QAction* admit_;
    QAction* keep_;
    Job job_;
};

} // namespace grantscope
