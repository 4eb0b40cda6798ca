#pragma once

#include <QWidget>

namespace grantscope {

/// Lays message bars over the foot of `pages`. In the layout, a bar that appears would move the button under
/// the pointer.
void floatBarsOver(QWidget* pages, const QWidgetList& bars);

} // namespace grantscope
