#pragma once

#include <QSplitter>

namespace grantscope {

/// On a page, the window remembers its sizes under `name`. `shares` are its first proportions.
QSplitter* makeSplitter(Qt::Orientation orientation, const char* name, const QList<QWidget*>& panes,
                        const QList<int>& shares);

} // namespace grantscope
