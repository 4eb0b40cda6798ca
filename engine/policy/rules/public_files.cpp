#include "engine/policy/rules/public_files.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/secrets/credentials.h"
#include "engine/secrets/lazy_regex.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fnmatch.h>
#include <map>
#include <span>

namespace grantscope {
namespace {

constexpr std::size_t publicFileLimit = 16 * mebibyte;

bool hasPublicName(const Machine& machine, const std::string& path) {
    const std::string store = parentPath(path);
    return std::ranges::any_of(credentialPlaces(machine), [&](const CredentialPlace& place) {
        const std::string& names = place.credential->publicNames;
        return !names.empty() && realPath(place.path) == realPath(store) &&
               LazyRegex(names).matchesAll(baseName(path));
    });
}

// A run cannot list ~/.ssh, so the files that an `Include` names there take its place. One inside a Host
// block is left as it is, since it holds only for those hosts.
std::string withSshIncludes(const Machine& machine, const std::string& directory, std::string_view settings) {
    std::string whole;
    bool isInBlock = false;
    for (const std::string_view line : splitText(settings, '\n')) {
        const std::string spaced = replaceEvery(replaceEvery(trimmed(line), "\t", " "), "\"", "");
        const std::vector<std::string_view> words = splitText(spaced, ' ');
        const std::string keyword = words.empty() ? "" : asciiLowerCase(words.front());
        isInBlock = isInBlock || keyword == "host" || keyword == "match";
        if (keyword != "include" || isInBlock) {
            whole.append(line) += '\n';
            continue;
        }
        for (const std::string_view word : std::span(words).subspan(1)) {
            const std::string pattern = word.empty() ? "" : machine.expand(word, directory);
            const std::string folder = word.empty() ? "" : parentPath(pattern);
            if (folder != directory && folder != joinPath(directory, "config.d") &&
                folder != joinPath(directory, "conf.d")) {
                whole.append(word.empty() ? "" : "Include \"")
                    .append(word)
                    .append(word.empty() ? "" : "\"\n");
                continue;
            }
            for (const DirectoryEntry& entry : tryListDirectory(folder).value_or(DirectoryEntries()))
                if (const std::string file = joinPath(folder, entry.name);
                    ::fnmatch(pattern.c_str(), file.c_str(), FNM_PERIOD | FNM_PATHNAME) == 0 &&
                    (folder != directory || hasPublicName(machine, file)))
                    whole.append(readRegularFile(file, mebibyte).value_or("")).append("\nHost *\n");
        }
    }
    return whole;
}

} // namespace

const Rule* grantOfSshAgent(const Machine& machine, const std::vector<Rule>& rules) {
    const std::optional<std::string> socket = machine.pathVariable("SSH_AUTH_SOCK");
    const auto grant = std::ranges::find_if(rules, [&socket](const Rule& rule) {
        return socket && rule.kind == RuleKind::Write && rule.reason == Reason::Grant && rule.inForce() &&
               rule.real == realPath(*socket);
    });
    return grant != rules.end() ? &*grant : nullptr;
}

std::optional<std::string> publicCopyOf(const Machine& machine, const std::string& path) {
    std::optional<std::string> text =
        hasPublicName(machine, path) ? readRegularFile(path, publicFileLimit) : std::nullopt;
    const std::string directory = joinPath(machine.home(), ".ssh");
    const std::string name = baseName(path);
    // SSH takes the first value of a setting, and these would have it write in ~/.ssh, which fails.
    if (text && name == "config" && realPath(parentPath(path)) == realPath(directory))
        text = "ControlMaster no\nControlPath none\nUpdateHostKeys no\n" +
               withSshIncludes(machine, directory, *text);
    if (!text || text->find("PRIVATE KEY") != std::string::npos || text->starts_with("PuTTY-User-Key-File"))
        return std::nullopt;
    // The others are lists of public keys, which look much like secrets.
    const bool isSettings = name.starts_with("config") || name.ends_with(".conf");
    return isSettings ? copyWithoutSecrets(*text) : text;
}

bool givesPublicFiles(const PolicyInputs& inputs) {
    return inputs.platform == Platform::Linux && inputs.abilities().makesUpPaths &&
           std::ranges::none_of(inputs.layers, &Layer::harn);
}

void givePublicFiles(const PolicyInputs& inputs, RuleList& list) {
    if (!givesPublicFiles(inputs))
        return;
    const Machine& machine = inputs.machine;
    std::map<std::string, std::string> wanted; // with the cause
    if (grantOfSshAgent(machine, list.rules) != nullptr) {
        const std::string directory = joinPath(machine.home(), ".ssh");
        for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
            if (!entry.name.starts_with("authorized_keys")) // only a server reads those
                wanted[joinPath(directory, entry.name)] = "the SSH agent is granted";
    }
    for (const Rule& grant : list.rules) {
        const auto deniesIt = [&grant](const Rule& rule) {
            return rule.reason == Reason::Credential && rule.covers(grant.real);
        };
        if (grant.kind == RuleKind::Read && grant.reason == Reason::Grant &&
            grant.state == RuleState::Active && std::ranges::any_of(list.rules, deniesIt))
            wanted[grant.path] = "a grant names it";
    }
    for (const auto& [path, cause] : wanted)
        if (std::optional<std::string> copy = publicCopyOf(machine, path))
            list.addSparingWhatRunsNeed({.kind = RuleKind::Deny,
                                         .reason = Reason::Redacted,
                                         .path = path,
                                         .source = std::string(builtInSource),
                                         .note = "is a public file of a credential store, and " + cause,
                                         .copy = std::make_shared<const std::string>(std::move(*copy))},
                                        machine.realHome(), false);
}

} // namespace grantscope
