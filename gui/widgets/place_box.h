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

    void keep(const std::vector<LayerEntry>& entries);

private:
    void showFile();

    Session& session_;
    std::vector<SavePlace> places_;
};

} // namespace grantscope
