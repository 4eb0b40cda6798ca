#pragma once

#include "gui/widgets/page.h"
#include "model/open_report.h"
#include "model/session.h"

namespace grantscope {

class CensusPage : public Page {
    Q_OBJECT

public:
    CensusPage(Session& /*session*/, OpenReport& /*report*/) {}

    void compare(const std::string& /*oldFile*/, const std::string& /*newFile*/) {}
};

} // namespace grantscope
