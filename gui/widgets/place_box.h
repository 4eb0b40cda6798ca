#pragma once

#include "model/session.h"

#include <QComboBox>

namespace grantscope {

/// Asks where a change to the policy is kept: in one of the session's files, or just in this window.
class PlaceBox : public QComboBox {
public:
    PlaceBox(Session& session, const char* name);

    /// Empty for just this window.
    std::string file() const;

    /// By a layer's source. A file that is not among the places joins them.
    void choose(const std::string& source);
    bool isAt(const std::string& source) const;

    void keep(const std::vector<LayerEntry>& entries);

    /// Keeps the entries, and takes `old` out of its source. Within one place, that is one change to undo.
    void replace(const LayerEntry& old, const std::string& source, const std::vector<LayerEntry>& entries);

private:
    void showFile();

    Session& session_;
    std::vector<SavePlace> places_;
};

} // namespace grantscope
