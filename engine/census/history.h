#pragma once

#include "engine/base/machine.h"
#include "engine/census/report.h"

// Every finished census of this machine, and those that the operator has named. They lie in the state home,
// which outlasts a cleared cache. Nothing removes one from the history.
namespace grantscope {

struct KeptCensus {
    std::string name; ///< a baseline's, or a time such as `2026-09-30T140507Z`
    std::string file;
};

/// The newest first.
std::vector<KeptCensus> censusHistory(const Machine& machine);

/// Sorted by name.
std::vector<KeptCensus> censusBaselines(const Machine& machine);

/// The baseline of that name, or else the newest census of the history whose name begins with that date.
std::optional<KeptCensus> findKeptCensus(const Machine& machine, std::string_view name);

/// Nothing unless the file is a baseline's.
std::optional<std::string> censusBaselineNameOf(const Machine& machine, const std::string& file);

/// Whether the history has a census of its time.
bool isInCensusHistory(const Machine& machine, const CensusReport& report);

void addToCensusHistory(const Machine& machine, const CensusReport& report);

enum class IfBaselineExists { Refuse, Replace };

/// Throws for a bad name, a void or unfinished census, or one that would replace a baseline of more tools.
KeptCensus keepCensusBaseline(const Machine& machine, const std::string& name, const CensusReport& report,
                              IfBaselineExists ifExists);

/// Throws if there is none.
void removeCensusBaseline(const Machine& machine, const std::string& name);

} // namespace grantscope
