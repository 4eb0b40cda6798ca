#pragma once

#include "engine/census/path_table.h"
#include "model/common/row_table.h"
#include "model/open_report.h"

// The tables of one report.
namespace grantscope {

/// A report by tool. It keeps the report alive.
struct CensusOverview {
    ReportPtr report;
    std::vector<ToolSummary> tools; ///< those with a finding first
    std::vector<CensusMode> modes;
    std::vector<std::string> credentialReaders;

    /// The policy, which may be null, only says what is a credential.
    static CensusOverview of(ReportPtr report, const PolicyView* policy);
};

class CensusMatrixModel : public RowTable<ToolSummary> {
public:
    enum Column { Tool, FirstMode, Finding = FirstMode + censusModes.size() };

    explicit CensusMatrixModel(QObject* parent = nullptr);

    void show(const CensusOverview& overview);

protected:
    Cell cell(const ToolSummary& tool, int column) const override;

private:
    ReportPtr report_;
};

class CensusPathsModel : public RowTable<PathRow> {
public:
    enum Column { Path, FirstMode, Verdict = FirstMode + censusModes.size() };

    explicit CensusPathsModel(QObject* parent = nullptr);

protected:
    Cell cell(const PathRow& path, int column) const override;
};

Cell censusResultCell(CensusResult result);

/// A dash where there are none.
Cell censusOutcomesCell(const std::vector<std::string>& outcomes);

} // namespace grantscope
