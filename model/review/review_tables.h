#pragma once

#include "engine/dialects/export.h"
#include "engine/review/grant_preview.h"
#include "engine/review/homes.h"
#include "engine/review/lint.h"
#include "model/common/row_table.h"

#include <map>

// The tables of previews, lint, homes, diffs and exports.
namespace grantscope {

struct HomeRow {
    QString title; ///< of a home; empty for a file in it
    std::string home;
    HomeItem item;
};

std::vector<HomeRow> homeRows(const Policy& policy);

// The columns of each kind of row.
QStringList headingsFor(const ExposedPath* kind);
Cell cellFor(const Host& host, const ExposedPath& exposed, int column);
QStringList headingsFor(const Decision* kind);
Cell cellFor(const Host& host, const Decision& refusal, int column);
QStringList headingsFor(const PathChange* kind);
Cell cellFor(const Host& host, const PathChange& change, int column);
QStringList headingsFor(const ToolChange* kind);
Cell cellFor(const Host& host, const ToolChange& change, int column);
QStringList headingsFor(const Finding* kind);
Cell cellFor(const Host& host, const Finding& finding, int column);
QStringList headingsFor(const HomeRow* kind);
Cell cellFor(const Host& host, const HomeRow& row, int column);
QStringList headingsFor(const ExportNote* kind);
Cell cellFor(const Host& host, const ExportNote& note, int column);

/// A table whose cells spell paths with `~`.
template <typename Row>
class HostTable : public RowTable<Row> {
public:
    explicit HostTable(QObject* parent, QStringList headings = headingsFor(static_cast<const Row*>(nullptr)))
        : RowTable<Row>(std::move(headings), parent) {}

    void show(const Host& host, std::vector<Row> rows) {
        host_ = std::make_unique<Host>(host);
        this->setRows(std::move(rows));
    }

    /// As show, but views keep their selection if `key` finds the same rows.
    template <typename Key>
    void update(const Host& host, std::vector<Row> rows, Key key) {
        host_ = std::make_unique<Host>(host);
        this->updateRows(std::move(rows), key);
    }

protected:
    const Host& host() const { return *host_; }
    Cell cell(const Row& row, int column) const override { return cellFor(*host_, row, column); }

private:
    std::unique_ptr<Host> host_;
};

using ExposedModel = HostTable<ExposedPath>;
using RefusalsModel = HostTable<Decision>;
using PathChangesModel = HostTable<PathChange>;
using ToolChangesModel = HostTable<ToolChange>;
using FindingsModel = HostTable<Finding>;
using HomesModel = HostTable<HomeRow>;
using ExportNotesModel = HostTable<ExportNote>;

/// Names that look like secrets, each with a tick to deny it. Ticks outlast a change of rows.
class SecretsModel : public HostTable<ExposedPath> {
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
    Cell cell(const ExposedPath& secret, int column) const override;

private:
    std::map<std::string, LayerEntry> denied_;
};

} // namespace grantscope
