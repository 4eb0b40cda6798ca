#include "gui/widgets/card.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/theme.h"

#include <QApplication>
#include <QHeaderView>
#include <QPainter>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

Card::Card(const char* name, const QString& title)
    : name_(name), head_(new QHBoxLayout), body_(new QVBoxLayout(this)),
      summary_((new Label({}, Tone::Muted))->wrapped()) {
    setAccessibleName(title);
    summary_->setObjectName(name_ + "Summary");
    Label* heading = makeHeading(title)->elided();
    head_->addWidget(heading, 1);
    body_->setContentsMargins(14, 10, 14, 12);
    body_->addLayout(head_);
    body_->addWidget(summary_);
    body_->addStretch();
}

void Card::setSummary(const QString& text, Tone tone) {
    summary_->setText(text);
    summary_->setTone(tone);
}

QAction* Card::addCardAction(const char* name, const QString& text, const std::function<void()>& act) {
    QAction* action = makeAction(this, name, text, {}, act);
    QPushButton* button = makeButton(action);
    head_->addWidget(button);
    connect(action, &QAction::visibleChanged, button,
            [action, button] { button->setVisible(action->isVisible()); });
    return action;
}

QTableView* Card::addTable(QAbstractItemModel* model, const QStringList& samples, int mostRows) {
    QTableView* table = makeTable(accessibleName());
    table->setObjectName(name_);
    table->setModel(model);
    table->setFrameShape(QFrame::NoFrame);
    table->setAlternatingRowColors(false);
    table->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table->horizontalHeader()->hide();
    sizeColumns(table, samples);
    addToBody(table, mostRows == 0 ? 1 : 0);
    if (mostRows == 0)
        return table;
    const auto fit = [table, model, mostRows] {
        table->setFixedHeight(std::min(model->rowCount(), mostRows) *
                              table->verticalHeader()->defaultSectionSize());
        table->setVisible(model->rowCount() > 0);
    };
    connect(model, &QAbstractItemModel::modelReset, table, fit);
    fit();
    return table;
}

void Card::addToBody(QWidget* widget, int stretch) {
    body_->insertWidget(body_->count() - 1, widget, stretch);
}

void Card::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(lineColour(palette()));
    painter.setBrush(palette().base());
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
}

void followRows(QTableView* table, const std::function<void(int)>& follow) {
    table->setSelectionMode(QAbstractItemView::SingleSelection);
    QObject::connect(qApp, &QApplication::focusChanged, table, [table](QWidget* former, QWidget* focused) {
        if (focused == table)
            table->selectRow(std::max(table->currentIndex().row(), 0));
        else if (former == table)
            table->clearSelection();
    });
    table->viewport()->setCursor(Qt::PointingHandCursor);
    for (const auto signal : {&QAbstractItemView::clicked, &QAbstractItemView::activated})
        QObject::connect(table, signal, table, [follow](const QModelIndex& index) { follow(index.row()); });
}

} // namespace grantscope
