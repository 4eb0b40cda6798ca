#include "gui/widgets/splitter.h"

namespace grantscope {

QSplitter* makeSplitter(Qt::Orientation orientation, const char* name, const QList<QWidget*>& panes,
                        const QList<int>& shares) {
    auto* splitter = new QSplitter(orientation);
    splitter->setObjectName(name);
    splitter->setChildrenCollapsible(false);
    QList<int> sizes;
    for (qsizetype i = 0; i < panes.size(); ++i) {
        splitter->addWidget(panes[i]);
        sizes << shares[i] * 1000; // far above any minimum, so that only the proportions count
    }
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace grantscope
