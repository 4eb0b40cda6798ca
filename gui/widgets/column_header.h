#pragma once

#include <QHeaderView>
#include <vector>

namespace grantscope {

/// The header of every table and tree. It shares out a width that is too small for all its columns. A
/// column's Qt::AccessibleDescriptionRole shows as a smaller line beneath its heading.
class ColumnHeader : public QHeaderView {
public:
    enum class Kind {
        Stretching, ///< takes what is left, and is mostly a path
        Firm,       ///< a badge, a path, or a column that the operator has sized
        Number,
        Words, ///< gives way, since a tool tip or the details pane has them whole
    };

    struct Column {
        Kind kind = Kind::Words;
        int wanted = 0;
        int least = 0;
    };

    ColumnHeader();

    void setColumns(std::vector<Column> columns);

protected:
    QSize sectionSizeFromContents(int column) const override;
    void paintSection(QPainter* painter, const QRect& rect, int column) const override;
    void initStyleOptionForIndex(QStyleOptionHeader* option, int column) const override;
    bool viewportEvent(QEvent* event) override;

private:
    QString subheading(int column) const;
    QFont subheadingFont() const;
    /// Zero unless some column has one.
    int subheadingHeight() const;
    void fit();
    void keepStretchingColumnsLegible();
    void noteResize(int column, int before, int after);

    std::vector<Column> columns_;
    bool fitting_ = false;
};

} // namespace grantscope
