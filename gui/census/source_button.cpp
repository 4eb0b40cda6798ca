#include "gui/census/source_button.h"

#include "engine/base/error.h"
#include "engine/census/history.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"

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
        try {
            offerKept(session.machine(), *choices, *earlier);
        } catch (const Error& error) {
            choices->addAction(withoutMnemonics(displayText(error.what())))->setEnabled(false);
        }
        choices->addAction(tr("A file…"), this, [this] {
            chooseFile(this, tr("Choose a census report"), tr("Reports (*.json)"),
                       [this](const std::string& file) { emit chosen(file); });
        });
    });
}

void CensusSourceButton::offerKept(const Machine& machine, QMenu& choices, QMenu& earlier) {
    for (const std::string& source : knownCensusSources(machine))
        choices.addAction(censusSourceName(machine, source), this, [this, source] { emit chosen(source); });
    choices.addSeparator();
    constexpr std::size_t mostOffered = 40; // the rest can be opened as files
    std::vector<KeptCensus> history = censusHistory(machine);
    history.resize(std::min(history.size(), mostOffered));
    earlier.clear();
    for (const KeptCensus& kept : history)
        earlier.addAction(censusSourceName(machine, kept.file), this,
                          [this, file = kept.file] { emit chosen(file); });
    choices.addMenu(&earlier)->setEnabled(!history.empty());
}

void CensusSourceButton::setLabel(const QString& label) {
    setText(withoutMnemonics(
        fontMetrics().elidedText(label, Qt::ElideMiddle, fontMetrics().averageCharWidth() * 32)));
}

} // namespace grantscope
