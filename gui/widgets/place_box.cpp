#include "gui/widgets/place_box.h"

#include "model/common/text.h"

namespace grantscope {

PlaceBox::PlaceBox(Session& session, const char* name) : session_(session), places_(session.savePlaces()) {
    setObjectName(name);
    setAccessibleName(tr("Where to keep the change"));
    for (const SavePlace& place : places_)
        addItem(place.title);
    addItem(tr("Just in this window"));
    // A file that was opened to be inspected, or the policy of all projects, is changed only on request.
    if (session.options().policyFile || !session.policy()->workspace())
        setCurrentIndex(count() - 1);
    connect(this, &QComboBox::currentIndexChanged, this, &PlaceBox::showFile);
    showFile();
}

std::string PlaceBox::file() const {
    const auto row = static_cast<std::size_t>(currentIndex());
    return row < places_.size() ? places_[row].file : std::string();
}

void PlaceBox::keep(const std::vector<LayerEntry>& entries) {
    if (file().empty())
        session_.addEntries(entries);
    else
        session_.saveEntries(file(), entries);
}

void PlaceBox::showFile() {
    setToolTip(
        plainToolTip(file().empty() ? tr("Nothing is saved") : displayPath(session_.machine(), file())));
}

} // namespace grantscope
