#include "gui/widgets/place_box.h"

#include "engine/base/paths.h"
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

void PlaceBox::choose(const std::string& source) {
    const auto row = static_cast<int>(std::ranges::find(places_, source, &SavePlace::file) - places_.begin());
    if (source != unsavedSource && row == std::ssize(places_)) {
        places_.push_back({tr("Save in %1").arg(displayText(baseName(source))), source});
        insertItem(row, places_.back().title);
    }
    setCurrentIndex(row);
}

bool PlaceBox::isAt(const std::string& source) const {
    return file().empty() ? source == unsavedSource : source == file();
}

void PlaceBox::replace(const LayerEntry& old, const std::string& source,
                       const std::vector<LayerEntry>& entries) {
    if (!isAt(source)) {
        // In this order, a failed save loses no rule.
        keep(entries);
        session_.afterSaves(&session_, [&session = session_, old, source](const QString& failure) {
            const bool moved =
                source == unsavedSource && std::ranges::count(session.options().entries, old) == 0;
            if (failure.isEmpty() && !moved)
                session.removeEntry(old, source);
        });
    } else if (entries == std::vector{old}) {
        return;
    } else if (source != unsavedSource) {
        session_.saveChanges(source, {.removed = {old}, .added = entries});
    } else {
        PolicyOptions next = session_.options();
        std::erase(next.entries, old);
        std::ranges::copy(entries, std::back_inserter(next.entries));
        session_.change(tr("edit %1").arg(displayText(old.path)), std::move(next));
    }
}

void PlaceBox::showFile() {
    setToolTip(
        plainToolTip(file().empty() ? tr("Nothing is saved") : displayPath(session_.machine(), file())));
}

} // namespace grantscope
