#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

enum class Shape {
    Any,
    Flag,
    Number,
    Text,
    Texts,
    Tables,    ///< a list of tables
    List,      ///< whose items the reader checks
    Table,     ///< whose keys are all listed
    OpenTable, ///< which also has keys that are none of our business
};

/// One key of a program's settings. In `path`, `*` stands for any name; the empty path is the file itself.
struct KeyShape {
    std::string_view path;
    Shape shape = Shape::Any;
};

/// Reports each value of the wrong shape as `wrong` and removes it, so that readers may trust the rest. Also
/// reports the keys that the program drops in silence. True if no value was wrong.
bool checkShapes(Reading& reading, Setting& root, std::span<const KeyShape> shapes, Flaw::Kind wrong);

} // namespace grantscope
