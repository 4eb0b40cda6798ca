#pragma once

#include "gui/widgets/page.h"
#include "model/session.h"

namespace grantscope {

class ToolchainsPage : public Page {
    Q_OBJECT

public:
    explicit ToolchainsPage(Session& /*session*/) {}

    /// Opens a specification, or a policy file, in the editor.
    void openDocument(const std::string& /*file*/) {}
};

} // namespace grantscope
