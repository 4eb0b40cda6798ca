#include "gui/overview/home_card.h"

#include "engine/policy/words.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAction>
#include <QPainter>
#include <QProgressBar>
#include <QTableView>

namespace grantscope {
namespace {

// The warning tone is dark enough for text on white, and would make a muddy bar.
QColor shareColour(Reach reach, const QPalette& palette) {
    return reach == Reach::None   ? lineColour(palette)
           : reach == Reach::Read ? palette.color(QPalette::Link)
                                  : QColor(isDark(palette) ? 0xE5B454 : 0xE09A12);
}

class ShareBarDelegate : public CellDelegate {
public:
    ShareBarDelegate(const SharesModel& model, QObject* parent) : CellDelegate(parent), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        constexpr double thickness = 8;
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, selectionFill(option.palette));
        const FolderShare& share = model_.row(index.row());
        const QRectF track(option.rect.left() + 6, option.rect.center().y() - thickness / 2 + 1,
                           option.rect.width() - 12, thickness);
        const auto drawPart = [&](std::size_t count, const QColor& colour) {
            if (count == 0)
                return;
            QRectF part = track; // one file among thousands must still show
            part.setWidth(std::max(thickness, track.width() * static_cast<double>(count) /
                                                  static_cast<double>(share.files)));
            painter->setBrush(colour);
            painter->drawRoundedRect(part, thickness / 2, thickness / 2);
        };
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        drawPart(share.files, shareColour(Reach::None, option.palette));
        drawPart(share.readable, shareColour(Reach::Read, option.palette));
        drawPart(share.writable, shareColour(Reach::Write, option.palette));
        painter->restore();
    }

private:
    const SharesModel& model_;
};

class ShareLegend : public QWidget {
public:
    ShareLegend() {
        int width = 0;
        for (const Reach reach : {Reach::Write, Reach::Read, Reach::None})
            width += fontMetrics().horizontalAdvance(displayText(wordsFor(reach))) + 25;
        setMinimumWidth(width);
        setFixedHeight(fontMetrics().height());
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        constexpr int dot = 8;
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        int left = 6;
        for (const Reach reach : {Reach::Write, Reach::Read, Reach::None}) {
            const QString text = displayText(wordsFor(reach));
            painter.setPen(Qt::NoPen);
            painter.setBrush(shareColour(reach, palette()));
            painter.drawEllipse(left, (height() - dot) / 2 + 1, dot, dot);
            painter.setPen(toneColour(Tone::Muted, palette()));
            painter.drawText(rect().adjusted(left + dot + 5, 0, 0, 0), Qt::AlignVCenter, text);
            left += fontMetrics().horizontalAdvance(text) + dot + 20;
        }
    }
};

} // namespace

HomeCard::HomeCard(Session& session)
    : OverviewCard("shares", tr("How much of your home is open"), session), model_(new SharesModel(this)),
      progress_(new QProgressBar) {
    setSummary(tr("Counting…"));
    progress_->setObjectName("sharesProgress");
    progress_->setAccessibleName(tr("Folders counted"));
    progress_->setTextVisible(false);
    progress_->setFixedHeight(4);
    addToBody(progress_);
    progress_->hide();
    // The counts are sized as words, so that in a narrow card they give way to the folders' names.
    QTableView* table = addTable(model_, {"", "~~~", "n,nnn of nn,nnn"});
    table->setItemDelegateForColumn(1, new ShareBarDelegate(*model_, table));
    followRows(table, [this](int row) { emit pathRequested(model_->row(row).path); });
    addToBody(new ShareLegend);
    connect(&measurement_, &HomeMeasurement::failed, &session, &Session::problem);
    connect(&measurement_, &HomeMeasurement::progressed, this, &HomeCard::showProgress);
}

void HomeCard::refresh() {
    measurement_.start(session().policy());
}

void HomeCard::showProgress() {
    HomeMeasurement::Progress now = measurement_.progress();
    const bool counting = measurement_.running();
    progress_->setRange(0, static_cast<int>(now.folders));
    progress_->setValue(static_cast<int>(now.foldersDone));
    progress_->setVisible(counting);
    const std::string& home = session().machine().home();
    if (counting) {
        setSummary(tr("Counting… %1 names so far.").arg(displayCount(now.namesSeen)));
        if (wholeFor_ == home) // a recount replaces the bars only once it is whole
            return;
    } else {
        setSummary(tr("Of %1 files, a run can read %2 and write %3.")
                       .arg(displayCount(now.sum.files), displayCount(now.sum.readable),
                            displayCount(now.sum.writable)),
                   Tone::Plain);
        wholeFor_ = home;
    }
    model_->update(session().machine(), std::move(now.shares), &FolderShare::path);
}

} // namespace grantscope
