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
};

/// Asks, without blocking, for a file to write.
void chooseFileToSave(QWidget* parent, const QString& title, const QString& suggestion,
                      const std::function<void(const std::string&)>& chosen);

} // namespace grantscope
