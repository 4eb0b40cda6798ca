#pragma once

#include <QSplitter>

namespace grantscope {

/// A splitter whose sizes the window remembers under `name`. `shares` are its first proportions.
QSplitter* makeSplitter(Qt::Orientation orientation, const char* name, const QList<QWidget*>& panes,
                        const QList<int>& shares);

} // namespace grantscope
