#pragma once

#include "model/session.h"

#include <QPushButton>

namespace grantscope {

/// A button whose menu offers the reports that Grantscope has, and any file.
class CensusSourceButton : public QPushButton {
    Q_OBJECT

public:
    CensusSourceButton(const Session& session, const char* name, const QString& accessibleName);

    void setLabel(const QString& label);

signals:
    void chosen(const std::string& source);

private:
    void offerKept(const Machine& machine, QMenu& choices, QMenu& earlier);
};

} // namespace grantscope
