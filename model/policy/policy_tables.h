#pragma once

#include "engine/census/path_table.h"
#include "model/common/row_table.h"

#include <set>

// The tables of the Policy page.
namespace grantscope {

using ToolTables = std::shared_ptr<const std::vector<ToolTable>>;

struct ToolRow {
    std::string tool; ///< empty for all tools together
    std::size_t admitted = 0;
    std::size_t partial = 0;
    std::size_t refused = 0;
    bool installed = true;
};

/// Which of the tables' tools this machine has. It looks at the disk.
std::set<std::string> installedTools(const Machine& machine, const std::vector<ToolTable>& tables);

class ToolsModel : public RowTable<ToolRow> {
public:
    enum Column { Tool, Admitted, Partial, Refused };

    explicit ToolsModel(QObject* parent = nullptr);

    /// The installed ones come first.
    void show(const std::vector<ToolTable>& tables, const std::set<std::string>& installed);

protected:
    Cell cell(const ToolRow& row, int column) const override;
};

struct ToolPath {
    std::shared_ptr<const ToolTable> table;
    const PathRow* row = nullptr;
};

class PathsModel : public RowTable<ToolPath> {
public:
    enum Column { Tool, Path, Observed, Verdict, Reason };

    explicit PathsModel(QObject* parent = nullptr);

    /// The paths of one tool, or of all for an empty name.
    void show(const ToolTables& tables, const std::string& tool);

protected:
    Cell cell(const ToolPath& entry, int column) const override;
};

class RulesModel : public RowTable<const Rule*> {
public:
    enum Column { Access, Path, Source, State, Tools, Note };

    explicit RulesModel(QObject* parent = nullptr);

    void show(PolicyViewPtr policy);

protected:
    Cell cell(const Rule* const& rule, int column) const override;

private:
    PolicyViewPtr policy_;
};

struct EntryRow {
    LayerEntry entry;
    std::string source;
    QString sourceText;
    QString scope; ///< a short name for the source
};

/// The operator's own grants and denials, from every layer.
class EntriesModel : public RowTable<EntryRow> {
public:
    enum Column { Access, Path, Scope };

    explicit EntriesModel(QObject* parent = nullptr);

    void show(const Policy& policy);

protected:
    Cell cell(const EntryRow& row, int column) const override;
};

/// What the census saw of a path in each mode, as a sentence.
QString observationText(const PathRow& row);

} // namespace grantscope
