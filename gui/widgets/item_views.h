#pragma once

#include <QTableView>
#include <QTreeView>

namespace grantscope {

/// A table of whole rows of one height, drawn by CellDelegate. Ctrl+C copies the selected rows as text.
QTableView* makeTable(const QString& accessibleName);

/// The same for a tree.
QTreeView* makeTree(const QString& accessibleName);

/// Gives each column room for its heading and its sample, as a badge if the sample begins with `*`.
/// A column whose sample is empty shares what is left, and one whose sample is a number has its heading on
/// the right. In a narrow view, columns of words give way first, so that paths shrink last. The view must
/// have its model.
void sizeColumns(QAbstractItemView* view, const QStringList& samples);

} // namespace grantscope
