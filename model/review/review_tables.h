#pragma once

#include "engine/policy/export/export.h"
#include "engine/policy/review/grant_preview.h"
#include "engine/policy/review/homes.h"
#include "engine/policy/review/lint.h"
#include "model/common/row_table.h"

#include <set>

// The tables of previews, lint, homes, diffs and exports.
namespace grantscope {

/// A table whose cells spell paths with `~`.
template <typename Row>
class HostTable : public RowTable<Row> {
public:
    using RowTable<Row>::RowTable;

    void show(const Host& host, std::vector<Row> rows) {
        host_ = std::make_unique<Host>(host);
        this->setRows(std::move(rows));
    }

protected:
    const Host& host() const { return *host_; }

private:
    std::unique_ptr<Host> host_;
};

class ExposedModel : public HostTable<ExposedPath> {
public:
    explicit ExposedModel(QObject* parent = nullptr);

protected:
    Cell cell(const ExposedPath& exposed, int column) const override;
};

/// Names that look like secrets, each with a tick to deny it. Ticks outlast a change of rows.
class SecretsModel : public HostTable<ExposedPath> {
public:
    explicit SecretsModel(QObject* parent = nullptr);

    Qt::ItemFlags flags(const QModelIndex& index) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

    void setAllDenied(bool denied);
    std::vector<LayerEntry> denials() const;

protected:
    Cell cell(const ExposedPath& secret, int column) const override;

private:
    std::set<std::string> denied_;
};

class RefusalsModel : public HostTable<Decision> {
public:
    explicit RefusalsModel(QObject* parent = nullptr);

protected:
    Cell cell(const Decision& refusal, int column) const override;
};

class PathChangesModel : public HostTable<PathChange> {
public:
    explicit PathChangesModel(QObject* parent = nullptr);

protected:
    Cell cell(const PathChange& change, int column) const override;
};

class ToolChangesModel : public HostTable<ToolChange> {
public:
    explicit ToolChangesModel(QObject* parent = nullptr);

protected:
    Cell cell(const ToolChange& change, int column) const override;
};

class FindingsModel : public HostTable<Finding> {
public:
    explicit FindingsModel(QObject* parent = nullptr);

protected:
    Cell cell(const Finding& finding, int column) const override;
};

struct HomeRow {
    QString title; ///< of a home; empty for a file in it
    std::string home;
    HomeItem item;
};

std::vector<HomeRow> homeRows(const Policy& policy);

class HomesModel : public HostTable<HomeRow> {
public:
    explicit HomesModel(QObject* parent = nullptr);

protected:
    Cell cell(const HomeRow& row, int column) const override;
};

class ExportNotesModel : public HostTable<ExportNote> {
public:
    explicit ExportNotesModel(QObject* parent = nullptr);

protected:
    Cell cell(const ExportNote& note, int column) const override;
};

} // namespace grantscope
