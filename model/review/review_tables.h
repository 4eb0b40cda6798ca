#pragma once

#include "engine/dialects/export.h"
#include "engine/review/grant_preview.h"
#include "engine/review/homes.h"
#include "model/common/row_table.h"

#include <map>

// The tables of previews, homes, diffs and exports.
namespace grantscope {

struct HomeRow {
    QString title; ///< of a home; empty for a file in it
    std::string home;
    HomeItem item;
};

std::vector<HomeRow> homeRows(const Policy& policy);

// The columns of each kind of row.
QStringList headingsFor(const ExposedPath* kind);
Cell cellFor(const Machine& machine, const ExposedPath& exposed, int column);
QStringList headingsFor(const Decision* kind);
Cell cellFor(const Machine& machine, const Decision& refusal, int column);
QStringList headingsFor(const PathChange* kind);
Cell cellFor(const Machine& machine, const PathChange& change, int column);
QStringList headingsFor(const ToolChange* kind);
Cell cellFor(const Machine& machine, const ToolChange& change, int column);
QStringList headingsFor(const Finding* kind);
Cell cellFor(const Machine& machine, const Finding& finding, int column);
QStringList headingsFor(const HomeRow* kind);
Cell cellFor(const Machine& machine, const HomeRow& row, int column);
QStringList headingsFor(const ExportNote* kind);
Cell cellFor(const Machine& machine, const ExportNote& note, int column);

/// A table whose cells spell paths with `~`.
template <typename Row>
class PathTable : public RowTable<Row> {
public:
    explicit PathTable(QObject* parent, QStringList headings = headingsFor(static_cast<const Row*>(nullptr)))
        : RowTable<Row>(std::move(headings), parent) {}

    void show(const Machine& machine, std::vector<Row> rows) {
        machine_ = std::make_unique<Machine>(machine);
        this->setRows(std::move(rows));
    }

    /// As show, but views keep their selection if `key` finds the same rows.
    template <typename Key>
    void update(const Machine& machine, std::vector<Row> rows, Key key) {
        machine_ = std::make_unique<Machine>(machine);
        this->updateRows(std::move(rows), key);
    }

protected:
    const Machine& machine() const { return *machine_; }
    Cell cell(const Row& row, int column) const override { return cellFor(*machine_, row, column); }

private:
    std::unique_ptr<Machine> machine_;
};

using ExposedModel = PathTable<ExposedPath>;
using RefusalsModel = PathTable<Decision>;
using PathChangesModel = PathTable<PathChange>;
using ToolChangesModel = PathTable<ToolChange>;
using HomesModel = PathTable<HomeRow>;
using ExportNotesModel = PathTable<ExportNote>;

/// Whether a finding holds a secret, may hold one or could not be examined.
Cell certaintyCell(const Finding& finding);
/// What the secret is, or why the place could not be examined.
QString whatOf(const Finding& finding);
/// Of the secrets and gaps among the findings. What only may hold a secret is neither good nor bad.
Tone toneOfSecrets(const Findings& findings);

/// The secrets and gaps that a grant opens, each with a tick to deny it. Ticks outlast a change of rows.
class SecretsModel : public PathTable<Finding> {
public:
    explicit SecretsModel(QObject* parent = nullptr);

    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

    void setAllDenied(bool denied);
    bool allDenied() const;

    /// For the ticks at or beneath a path, whether or not their rows are showing.
    std::vector<LayerEntry> denialsWithin(const std::string& root) const;

protected:
    Cell cell(const Finding& finding, int column) const override;

private:
    std::map<std::string, Finding> denied_;
};

} // namespace grantscope
