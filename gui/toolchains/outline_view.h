#pragma once

#include "model/common/cell.h"

#include <QTextBrowser>

namespace grantscope {

/// Headings with lines beneath them. The text wraps, can be selected, and is never markup.
class OutlineView : public QTextBrowser {
public:
    struct Line {
        QString text;
        Tone tone = Tone::Plain;
        bool fixed = false;
    };

    struct Part {
        QString heading;
        QList<Line> lines; ///< a part with none is left out
    };

    OutlineView(const char* name, const QString& accessibleName);

    void setParts(QList<Part> parts);

protected:
    void changeEvent(QEvent* event) override;

private:
    void render();

    QList<Part> parts_;
};

} // namespace grantscope
