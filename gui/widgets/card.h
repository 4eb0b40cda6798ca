#pragma once

#include "gui/widgets/labels.h"

class QAbstractItemModel;
class QHBoxLayout;
class QTableView;
class QVBoxLayout;

namespace grantscope {

/// A titled box that answers one question: a sentence, often a short table, and the buttons that act on it.
class Card : public QWidget {
public:
    /// The sentence is named `name` + `Summary`, and the table `name`.
    Card(const char* name, const QString& title);

    void setSummary(const QString& text, Tone tone = Tone::Muted);

protected:
    /// A button beside the title.
    QAction* addCardAction(const char* name, const QString& text, const std::function<void()>& act);

    /// It is as tall as its rows, up to `mostRows`, and hidden while it has none. With no limit, it takes all
    /// the room that is left.
    QTableView* addTable(QAbstractItemModel* model, const QStringList& samples, int mostRows = 0);

    /// Below whatever was added before.
    void addToBody(QWidget* widget, int stretch = 0);

    void paintEvent(QPaintEvent* event) override;

private:
    QString name_;
    QHBoxLayout* head_;
    QVBoxLayout* body_;
    Label* summary_;
};

/// For a table whose rows each lead somewhere: one click or Return follows the row. Its selection shows
/// where the focus is.
void followRows(QTableView* table, const std::function<void(int row)>& follow);

} // namespace grantscope
