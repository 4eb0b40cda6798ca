#pragma once

#include "model/policy/preset_list.h"

#include <QAbstractButton>

class QCheckBox;

namespace grantscope {

class Label;

/// A preset in the list. Its box switches it on and off; a click anywhere else asks to review it.
class PresetRow : public QAbstractButton {
public:
    explicit PresetRow(const ListedPreset& preset);

    QCheckBox* box() const { return box_; }
    void setSelected(bool selected);

    /// In a low window, the description goes to the tool tip.
    void setCompact(bool compact);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QCheckBox* box_;
    Label* description_;
    bool selected_ = false;
};

} // namespace grantscope
