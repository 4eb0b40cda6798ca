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
    std::vector<std::string> hostTriers; ///< each as `tool (host:port)`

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

/// A path that one tool tried.
struct CensusPathRow {
    std::string path; ///< as the report spells it
    std::string absolute;
    Decision decision;
    std::string use;      ///< such as `reads: curl`
    std::string outcomes; ///< such as `found; refused without settings`
    bool readsCredential = false;

    /// Slow.
    static std::vector<CensusPathRow> allOf(const PolicyView& policy, const ToolSummary& tool);
};

class CensusPathsModel : public RowTable<CensusPathRow> {
public:
    enum Column { Path, Use, Verdict, Outcomes };

    explicit CensusPathsModel(QObject* parent = nullptr);

protected:
    Cell cell(const CensusPathRow& path, int column) const override;
};

} // namespace grantscope
