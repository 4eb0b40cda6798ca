#pragma once

#include "model/common/cell.h"

#include <QLabel>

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

} // namespace grantscope
