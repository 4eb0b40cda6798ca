#pragma once

#include "tests/gui/window_fixture.h"

namespace grantscope::test {

/// The rows beneath the groups of a comparison view, each as its cells joined by ` | `.
inline QStringList comparedRows(const WindowFixture& app, const QString& name) {
    const QAbstractItemModel* model = app.view(name)->model();
    QStringList lines;
    for (int number = 0; number < model->rowCount(); ++number) {
        const QModelIndex group = model->index(number, 0);
        for (int row = 0; row < model->rowCount(group); ++row) {
            QStringList cells;
            for (int column = 0; column < model->columnCount(); ++column)
                cells << model->index(row, column, group).data().toString();
            lines << cells.join(" | ");
        }
    }
    return lines;
}

} // namespace grantscope::test
