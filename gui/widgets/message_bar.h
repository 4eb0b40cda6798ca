#pragma once

#include "gui/widgets/labels.h"

class QHBoxLayout;
class QToolButton;

namespace grantscope {

/// A message above the view that it concerns. It stays until it is cleared or closed.
class MessageBar : public QWidget {
    Q_OBJECT

public:
    explicit MessageBar(QWidget* parent = nullptr);

    /// Shows the first few lines, with the rest in a tool tip, and a button for each action.
    void showMessage(Tone tone, const QString& text, const QList<QAction*>& actions = {});
    void clear();
    void setClosable(bool closable);
    void setShownLines(int lines) { shownLines_ = lines; }

    /// Empty while there is no message.
    const QString& text() const { return text_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString text_;
    Tone tone_ = Tone::Info;
    int shownLines_ = 4;
    Label* label_;
    QHBoxLayout* buttons_;
    QToolButton* close_;
};

} // namespace grantscope
