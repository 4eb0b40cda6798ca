#pragma once

#include "model/policy/policy_rows.h"

#include <set>

// The rows of the Policy page as they show: grouped, filtered and folded into one flat list. A tree view
// would lay out every open row on the window's thread.
namespace grantscope {

enum class Grouping { Tool, Preset, Folder };

struct PolicyQuery {
    Grouping grouping = Grouping::Tool;
    QString filter;    ///< a row must hold each of its words
    std::string asked; ///< an absolute path that leads the list, whether or not any row has it
    std::string shown; ///< by folder, a path that is listed even if it does not exist
    /// The keys of the groups, or the paths of the folders, that are open. Under a filter all are open, and
    /// this has those that are closed.
    std::set<std::string> toggled;
    bool searchesHome = false; ///< by folder, the filter also finds what is on the disk
};

struct PolicyLine {
    const PolicyGroup* group = nullptr;
    const PolicyRow* row = nullptr; ///< null for the heading of a group
    int depth = 0;
    bool foldable = false;
    bool open = false;
    std::size_t rows = 0; ///< of a heading, those that match
    std::size_t admitted = 0;

    /// What PolicyQuery::toggled knows it by.
    const std::string& foldKey() const { return row != nullptr ? row->path : group->key; }
};

struct PolicyLines {
    std::shared_ptr<const PolicyRows> source;
    Grouping grouping = Grouping::Tool;
    std::vector<PolicyLine> lines;
    std::vector<std::unique_ptr<PolicyRow>> fromDisk; ///< the rows that the source lacks
    std::size_t matching = 0;
    std::size_t total = 0;
    bool searchWasCut = false; ///< home has more matches than are listed
};

/// Slow by folder, since it lists the open ones.
PolicyLines arrangePolicyRows(std::shared_ptr<const PolicyRows> rows, const PolicyQuery& query,
                              const std::stop_token& stop);

} // namespace grantscope
