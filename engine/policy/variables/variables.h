#pragma once

#include "engine/policy/policy.h"

// Which of the operator's variables a run gets. Only names ever leave these functions, never a value.
namespace grantscope {

struct VariableRuling {
    enum class Cause { BuiltIn, Granted, Restricted, Unlisted };

    std::string name;
    Cause cause = Cause::Unlisted;
    std::string source; ///< of the entry or restrict file that decides
    bool isSet = false; ///< in the operator's environment

    bool passes() const { return cause == Cause::BuiltIn || cause == Cause::Granted; }
    /// Such as `granted (~/p.json)`.
    std::string why(const Machine& machine) const;
};

/// The first restrict file that keeps the variable from runs. Null if none does.
const Layer* restrictFileWithholding(const std::vector<Restriction>& restrictions, const std::string& name);

/// The one function that decides a variable. `named` says that the run itself asks for it, as with --env.
VariableRuling judgeVariable(const Policy& policy, const std::string& name, bool named = false);

/// Every variable that is set or that the policy names, by name.
std::vector<VariableRuling> describeVariables(const Policy& policy);

/// The names that the policy passes besides those that every run gets, in order.
std::vector<std::string> grantedVariables(const Policy& policy);

/// The withheld variables that a command's output mentions, the latest first.
std::vector<std::string> withheldVariablesIn(std::string_view output, const Policy& policy,
                                             const Environment& ofRun);

/// Whether the variable looks like a token, by its name or by what it holds now.
bool looksLikeToken(const Machine& machine, const std::string& name);

/// A line that points at those of withheldVariablesIn; empty if there are none.
std::string adviceOnVariables(std::string_view output, const Policy& policy, const Environment& ofRun);

} // namespace grantscope
