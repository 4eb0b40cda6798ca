#include "engine/base/paths.h"
#include "engine/dialects/claude_code/shell.h"

#include <algorithm>
#include <array>

namespace grantscope {
namespace {

// In home. No variable moves them, except that Claude Code's own login also follows CLAUDE_CONFIG_DIR.
constexpr std::array claudeCredentialStores{".ssh",
                                            ".aws",
                                            ".azure",
                                            ".config/gcloud",
                                            ".gnupg",
                                            ".okta",
                                            ".vault-token",
                                            ".terraformrc",
                                            ".terraform.d/credentials.tfrc.json",
                                            ".claude/.credentials.json"};

// The files of ~/.ssh that stay readable, unless some other denial covers them.
void admitPublicSshFiles(const Machine& machine, RuntimeListBuilder& builder) {
    const std::string directory = realPath(machine.locate("~/.ssh"));
    // Where it cannot be listed, the program finds none of them either.
    for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries())) {
        const std::string path = joinPath(directory, entry.name);
        if (entry.kind == FileKind::Regular &&
            (entry.name == "known_hosts" || entry.name == "allowed_signers" ||
             entry.name.ends_with(".pub")) &&
            std::ranges::none_of(builder.lists.denyRead, [&path](const RuntimePath& denial) {
                return isWithin(path, realPath(denial.path));
            }))
            builder.lists.firm.insert(
                builder.addBuiltIn(RuleKind::Read, path, "Claude Code's exception for SSH's public files"));
    }
}

} // namespace

void addClaudeCredentialPreset(Reading& reading, const ClaudeSettings& settings,
                               RuntimeListBuilder& builder) {
    const Machine& machine = reading.machine;
    std::set<std::string> stores{joinPath(claudeHome(machine), "ide")};
    if (const Setting* preset = settings.value("sandbox.credentials.preset", false);
        preset == nullptr || preset->text != "none") {
        admitPublicSshFiles(machine, builder);
        stores.insert(joinPath(claudeHome(machine), ".credentials.json"));
        for (const char* name : claudeCredentialStores)
            stores.insert(joinPath(machine.home(), name));
    }
    // A mask of one file in a store takes the place of the store's denial.
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("sandbox.credentials.files"))
            if (!scope.isProjects() && entry.textAt("mode") == "mask")
                std::erase_if(stores, [&](const std::string& store) {
                    return isWithin(expandTilde(machine, entry.textAt("path"), scope.pathBase), store);
                });
    for (const std::string& store : stores)
        builder.lists.firm.insert(
            builder.addBuiltIn(RuleKind::Deny, store, "Claude Code's own list of credentials"));
}

} // namespace grantscope
