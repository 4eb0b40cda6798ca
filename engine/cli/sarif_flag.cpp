#include "engine/cli/sarif_flag.h"

#include "engine/cli/sandbox_flags.h"
#include "engine/policy/files/operator_file.h"

#include <CLI/CLI.hpp>

namespace grantscope::cli {

void SarifFlag::addTo(CLI::App& command) {
    command.add_option("--sarif", file_, "Also save the findings as SARIF 2.1.0, with file and line")
        ->type_name("FILE");
}

void SarifFlag::save(const Invocation& call, bool ours, SarifRun run, Severity mildest) const {
    if (!file_)
        return;
    std::erase_if(run.findings,
                  [mildest](const Finding& each) { return each.severity > mildest && !each.gap; });
    const PolicyPtr policy = ours ? call.policy() : SandboxFlags::ownPolicy(call);
    OperatorFile(*policy, call.locate(*file_)).save(formatSarif(*policy, run));
}

} // namespace grantscope::cli
