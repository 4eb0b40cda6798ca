#pragma once

#include "model/common/cell.h"

#include <QLabel>

class QPushButton;

namespace grantscope {

/// Text that is never markup, in a tone that follows the palette.
class Label : public QLabel {
public:
    explicit Label(const QString& text = {}, Tone tone = Tone::Plain, QWidget* parent = nullptr);

    void setTone(Tone tone);

    // Each gives the label itself, so that they chain.
    Label* wrapped();
    Label* bold();
    Label* selectable();
    /// One line that gives up its middle, rather than widen the window.
    Label* elided();

    QSize minimumSizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    Tone tone_;
    bool elided_ = false;
};

/// A small heading over a group of controls.
Label* makeHeading(const QString& text);

/// A button that mirrors an action, so that the menu, the key and tests all take the same way.
QPushButton* makeButton(QAction* action, bool accented = false);

/// An action of `owner`'s, with a name by which tests find it. Its key works while `owner` is showing.
QAction* makeAction(QWidget* owner, const char* name, const QString& text, const QKeySequence& key = {});

/// For text in a menu or on a button, where `&` would mark a shortcut.
QString withoutMnemonics(QString text);

} // namespace grantscope
