#pragma once

#include "engine/census/path_table.h"
#include "model/common/row_table.h"

// The operator's own rules, as the Policy page lists them.
namespace grantscope {

struct EntryRow {
    LayerEntry entry;
    std::string source;
    QString sourceText;
    QString scope; ///< a short name for the source
};

/// The absolute path that an entry of a layer names.
std::string locateEntry(const Policy& policy, const LayerEntry& entry);

/// The operator's entry from which the rule was made, if it was made from one.
std::optional<EntryRow> entryOfRule(const Policy& policy, const Rule& rule);

/// The operator's own paths, hosts and variables, from every layer.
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
