#pragma once

#include "engine/toolchain/bounded_directory.h"

#include <set>

namespace grantscope {

struct TaskfileInclude {
    std::string name;
    std::string path;
    bool optional = false;
    bool flatten = false;
    bool internal = false;
    std::set<std::string> excludes;

    /// By its name, or by a namespace that ends in `:*`.
    bool leavesOut(const std::string& task) const;
};

/// What one Taskfile defines, before its includes are followed.
struct Taskfile {
    std::string version; ///< without trailing `.0`
    bool hasDotenv = false;
    std::vector<std::string> tasks;
    std::vector<std::string> internalTasks;
    std::vector<TaskfileInclude> includes;
    std::vector<std::string> notes; ///< what cannot be decided without running Task, and was left out
};

/// Reads any bytes. Throws InputError for what Task would not read either.
Taskfile parseTaskfile(std::string_view text, const std::string& file);

struct TaskList {
    std::set<std::string> tasks;
    std::vector<std::string> notes;
};

/// What `task --list-all` would list, found by reading alone. Throws where Task would fail.
TaskList listTasks(const BoundedDirectory& workspace, const std::string& file);

} // namespace grantscope
