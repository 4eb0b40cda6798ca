#pragma once

class QWidget;

namespace grantscope {

/// Focus that is given to `container` goes on to `target`. With QWidget's own focus proxy, Tab would also
/// jump there, past every control that comes before it.
void passFocus(QWidget* container, QWidget* target);

} // namespace grantscope
