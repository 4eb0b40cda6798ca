#include "gui/census/source_button.h"

#include "engine/census/history.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "model/census/census_sources.h"

#include <QMenu>

namespace grantscope {

CensusSourceButton::CensusSourceButton(const Session& session, const char* name,
                                       const QString& accessibleName) {
    setObjectName(name);
    setAccessibleName(accessibleName);
    setToolTip(accessibleName);
    auto* choices = new QMenu(this);
    setMenu(choices);
    auto* earlier = new QMenu(tr("History"), this);
    connect(choices, &QMenu::aboutToShow, this, [this, choices, earlier, &session] {
        choices->clear();
        for (const std::string& source : knownCensusSources(session.machine()))
            choices->addAction(censusSourceName(session.machine(), source), this,
                               [this, source] { emit chosen(source); });
        choices->addSeparator();
        constexpr std::size_t mostOffered = 40; // the rest can be opened as files
        std::vector<KeptCensus> history = censusHistory(session.machine());
        history.resize(std::min(history.size(), mostOffered));
        earlier->clear();
        for (const KeptCensus& kept : history)
            earlier->addAction(censusSourceName(session.machine(), kept.file), this,
                               [this, file = kept.file] { emit chosen(file); });
        choices->addMenu(earlier)->setEnabled(!history.empty());
        choices->addAction(tr("A file…"), this, [this] {
            chooseFile(this, tr("Choose a census report"), tr("Reports (*.json)"),
                       [this](const std::string& file) { emit chosen(file); });
        });
    });
}

void CensusSourceButton::setLabel(const QString& label) {
    setText(withoutMnemonics(
        fontMetrics().elidedText(label, Qt::ElideMiddle, fontMetrics().averageCharWidth() * 32)));
}

} // namespace grantscope
