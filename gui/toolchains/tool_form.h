#pragma once

#include "engine/toolchain/tool_plan.h"

#include <QScrollArea>

class QLineEdit;

namespace grantscope {

/// A field for each of a tool's parameters, named `parameter:NAME`.
class ToolForm : public QScrollArea {
    Q_OBJECT

public:
    explicit ToolForm(int columns);

    /// What was entered stays wherever the new tool has a parameter of the same name and kind.
    void setTool(const Discovered& discovered, const Tool& tool, const std::string& workspace);

    /// Only those that were given.
    ToolArguments arguments() const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void edited();
    void submitted();

private:
    using Items = std::vector<std::string>;

    struct Field {
        std::string name;
        std::string kind;
        std::function<Items()> read;
    };

    QWidget* makeSwitch(const Parameter& parameter, const Items& entered);
    QWidget* makeChoice(const Parameter& parameter, const Items& entered, const Items& values);
    QWidget* makeLine(const Parameter& parameter, const Items& entered);
    void browse(QLineEdit* line, bool several);

    int columns_;
    std::string workspace_;
    Items shape_; ///< all that the fields were made from
    std::vector<Field> fields_;
};

} // namespace grantscope
