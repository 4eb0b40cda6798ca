#include "gui/run/question_bar.h"

#include "engine/policy/hosts/host_explanation.h"
#include "engine/review/brief_preview.h"
#include "engine/sandbox/plan/notices.h"
#include "engine/sandbox/terminal/answer_keys.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAccessible>
#include <QApplication>
#include <QComboBox>
#include <QKeyEvent>
#include <QPainter>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

QuestionBar::QuestionBar(Session& session)
    : session_(session), headline_((new Label)->bold()->wrapped()), timeLeft_(new Label({}, Tone::Muted)),
      choice_(new QComboBox), exposure_((new Label)->wrapped()),
      admit_(makeAction(this, "admitOnce", tr("Admit for this run"),
                        QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_Y), [this] { answer(true, false); })),
      keep_(makeAction(this, "admitForGood", tr("Admit for good"), {}, [this] { answer(true, true); })) {
    setObjectName("question");
    headline_->setObjectName("questionText");
    exposure_->setObjectName("questionExposure");
    choice_->setObjectName("questionChoice");
    choice_->setAccessibleName(tr("What to admit"));
    choice_->setMinimumContentsLength(28);
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    QAction* refuse = makeAction(this, "refuse", tr("Refuse"), QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_N),
                                 [this] { answer(false, false); });
    refuse->setToolTip(tr("Refuse this, and the rest of its directory, for this run"));

    auto* top = new QHBoxLayout;
    top->addWidget(headline_, 1);
    top->addWidget(timeLeft_, 0, Qt::AlignTop);
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(choice_, 1);
    for (QAction* action : {admit_, keep_, refuse})
        bottom->addWidget(makeButton(action));
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 10, 8);
    layout->addLayout(top);
    layout->addLayout(bottom);
    layout->addWidget(exposure_);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    connect(choice_, &QComboBox::currentIndexChanged, this, &QuestionBar::showExposure);
    connect(&ticker_, &QTimer::timeout, this, &QuestionBar::showTimeLeft);
    admit_->setAutoRepeat(false);
    refuse->setAutoRepeat(false);
    pause_.setSingleShot(true);
    pause_.setInterval(pauseBeforeAnswer);
    connect(&pause_, &QTimer::timeout, this, [this] { setAnswerable(true); });
    hide();
}

void QuestionBar::ask(const std::optional<Question>& question) {
    question_ = question;
    setAnswerable(false);
    choice_->clear();
    setVisible(question.has_value());
    if (!question)
        return ticker_.stop();
    headline_->setText(displayText(question->headline()));
    for (std::size_t choice = 0; choice < question->choices(); ++choice) {
        const QString paths =
            displayText(listedPaths(question->policy->machine(), question->grantsOf(choice), 8));
        const QString what = choice == 0 ? paths : tr("all of %1").arg(paths);
        choice_->addItem((question->isAboutHost()            ? tr("Connect to %1")
                          : question->access == Access::Read ? tr("Read %1")
                                                             : tr("Read and write %1"))
                             .arg(what));
    }
    const std::vector<SavePlace> places = session_.savePlaces();
    keep_->setToolTip(places.empty() ? QString() : places.front().title);
    deadline_.setRemainingTime(question->patience);
    ticker_.start(std::chrono::milliseconds(500));
    showTimeLeft();
    setAccessibleName(headline_->text());
    QAccessibleEvent alert(this, QAccessible::Alert);
    QAccessible::updateAccessibility(&alert);
}

// A disabled button also loses the focus, so "for good" always takes more than one key.
void QuestionBar::setAnswerable(bool answerable) {
    admit_->setEnabled(answerable);
    keep_->setEnabled(answerable && !session_.savePlaces().empty());
    if (question_ && !answerable) {
        pause_.start();
        qApp->installEventFilter(this);
    } else {
        pause_.stop();
        qApp->removeEventFilter(this);
    }
}

bool QuestionBar::eventFilter(QObject* /*receiver*/, QEvent* event) {
    // A key that types nothing, such as Ctrl, may be the start of an answer.
    if (event->type() == QEvent::MouseButtonPress ||
        (event->type() == QEvent::KeyPress && !static_cast<QKeyEvent*>(event)->text().isEmpty()))
        pause_.start();
    return false;
}

void QuestionBar::showTimeLeft() {
    timeLeft_->setText(tr("Refused in %1 s").arg((deadline_.remainingTime() + 999) / 1000));
}

void QuestionBar::showExposure() {
    job_.cancel();
    exposure_->setText(tr("Looking at what this would open…"));
    exposure_->setTone(Tone::Muted);
    if (!question_ || choice_->currentIndex() < 0)
        return;
    if (question_->isAboutHost()) {
        exposure_->setTone(Tone::Plain);
        return exposure_->setText(displayText(hostWarning));
    }
    job_.start(
        [question = *question_,
         choice = static_cast<std::size_t>(choice_->currentIndex())](const std::stop_token& /*stop*/) {
            return previewBriefly(*question.policy, question.grantsOf(choice), question.access);
        },
        [this](const BriefPreview& preview) {
            exposure_->setText(displaySentence(preview.text));
            exposure_->setTone(preview.needsCare ? Tone::Bad : Tone::Plain);
        },
        [this](const QString& failure) {
            exposure_->setText(tr("What this would open is unknown: %1").arg(failure));
            exposure_->setTone(Tone::Bad);
        });
}

void QuestionBar::answer(bool admit, bool keep) {
    if (!question_)
        return;
    const auto choice = static_cast<std::size_t>(choice_->currentIndex());
    if (const std::vector<SavePlace> places = session_.savePlaces(); keep && !places.empty())
        session_.saveEntries(places.front().file, question_->entriesFor(choice));
    emit answered({question_->id, admit ? std::optional(choice) : std::nullopt});
    ask(std::nullopt);
}

void QuestionBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(toneColour(Tone::Warning, palette()));
    painter.setBrush(toneFill(Tone::Warning, palette()));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
}

} // namespace grantscope
