#include "engine/review/measured_settings.h"

#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/dialects/installed_version.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_wall.h"
#include "engine/policy/inputs.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Near enough to a shell's words to find the files that a line names. Nothing is expanded.
std::vector<std::string> roughShellWords(std::string_view text) {
    static const RE2 word(R"re((#[^\n]*|>|(?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s'"\\;&|()<>])+))re", RE2::Latin1);
    static const RE2 quoting(R"(['"]|\\(.))", RE2::Latin1);
    std::vector<std::string> words;
    re2::StringPiece rest(text.data(), text.size());
    for (std::string found; RE2::FindAndConsume(&rest, word, &found);)
        if (!found.starts_with('#')) {
            RE2::GlobalReplace(&found, quoting, "\\1");
            words.push_back(found);
        }
    return words;
}

// What is mounted, hidden or written to is the sandbox's subject, and often changes without altering it.
bool namesDataOfWrapper(const std::vector<std::string>& words, std::size_t index) {
    static const RE2 option("--[a-z-]*(?:bind|blacklist|whitelist|volume|mount)[a-z-]*(=.*)?|-v|>");
    const auto takesValue = [&](std::size_t back, std::string_view part) {
        std::string attached;
        return index >= back && RE2::FullMatch(words[index - back], option, &attached) && attached.empty() &&
               words[index - back].find(part) != std::string::npos;
    };
    return RE2::FullMatch(words[index], option) || takesValue(1, "") || takesValue(2, "bind");
}

const Dialect* dialectOfProgram(std::string_view name) {
    const auto found = std::ranges::find(dialects(), name, &Dialect::program);
    return found != dialects().end() ? &*found : nullptr;
}

class WrapperFiles {
public:
    WrapperFiles(const Machine& machine, const std::string& directory)
        : machine_(machine), directory_(directory) {}

    std::set<std::string> paths;

    std::string locateProgram(const std::string& word) const {
        return word.find('/') == std::string::npos
                   ? findProgram(machine_, word).value_or(joinPath(directory_, word))
                   : machine_.expand(word, directory_);
    }

    void addProgram(const std::string& word) {
        addFile(locateProgram(word));
        const std::string name = baseName(word);
        const std::string config = machine_.xdgHome(XdgHome::Config);
        if (const Dialect* dialect = dialectOfProgram(name);
            dialect != nullptr && dialect->files != nullptr) {
            for (const SettingsFile& file : dialect->files(
                     Reading(machine_, {.name = std::string(dialect->name), .workspace = directory_})))
                paths.insert(file.path);
        } else if (name == "grantscope") {
            paths.insert({globalPolicyFile(machine_), computedPolicyFile(machine_), keptWallFile(machine_),
                          projectPolicyFile(machine_, directory_),
                          joinPath(machine_.ownHome(XdgHome::Config), "presets"),
                          joinPath(machine_.ownHome(XdgHome::Config), "policies"), "/etc/grantscope"});
        } else {
            paths.insert({joinPath(config, name), joinPath("/etc", name),
                          joinPath(machine_.home(), fmt::format(".{}.json", name)),
                          joinPath(directory_, name + ".json"), joinPath(directory_, name + ".jsonc")});
        }
    }

    // `folder` is that of the script which has these words.
    void addNamedIn(const std::vector<std::string>& words, const std::string& folder) {
        static const std::set<std::string> otherSandboxes{"grantscope", "firejail", "nono", "fence"};
        for (std::size_t index = 0; index < words.size(); ++index) {
            const std::string word = words[index].substr(words[index].find('=') + 1);
            if (word.empty() || namesDataOfWrapper(words, index))
                continue;
            if (dialectOfProgram(baseName(word)) != nullptr || otherSandboxes.contains(baseName(word)))
                addProgram(word);
            addFile(machine_.expand(word, directory_));
            // Such as "$(dirname "$0")/jail.conf".
            if (word.find('$') != std::string::npos)
                addFile(joinPath(folder, baseName(word)));
        }
    }

private:
    void addFile(const std::string& path) {
        static const RE2 shellScript(R"(\A#![^\n]*\b(?:ba|da|z|k|fi)?sh\b)", RE2::Latin1);
        static const RE2 everChanging("/(?:proc|sys|dev|run)/.*", RE2::Latin1);
        if (targetKind(path) != FileKind::Regular || RE2::FullMatch(realPath(path), everChanging) ||
            !paths.insert(path).second || paths.size() > 200)
            return;
        if (const std::string text = readRegularFile(path, mebibyte / 4).value_or("");
            path.ends_with(".sh") || RE2::PartialMatch(text, shellScript))
            addNamedIn(roughShellWords(text), parentPath(realPath(path)));
    }

    const Machine& machine_;
    const std::string& directory_;
};

} // namespace

SettingsMarks marksOfSettings(const ForeignPolicy& policy) {
    SettingsMarks marks;
    for (const SettingsFile& file : policy.files())
        if (file.exists && file.whySkipped.empty())
            marks[printable(file.path)] = shortDigest(file.text);
    if (const std::optional<std::string> program = findProgram(policy.machine(), policy.dialect().program)) {
        const std::string version = versionOfProgram(*program, policy.dialect().title);
        marks["the installed program"] = version.empty() ? markOfPath(*program) : version;
    }
    return marks;
}

WrapperFacts factsOfWrapper(const Machine& machine, const std::string& directory, const std::string& command,
                            const Inventory& inventory) {
    static const RE2 leadsToProgram(
        R"(-.*|\w+=.*|\d+|(?:.*/)?(?:env|exec|sudo|nice|timeout|sh|bash|dash|zsh))");
    const std::vector<std::string> words = roughShellWords(command);
    const auto own = std::ranges::find_if(words, [](const std::string& word) {
        return !word.empty() && !RE2::FullMatch(word, leadsToProgram);
    });
    const std::string word = own != words.end() ? *own : words.empty() ? "sh" : words.front();
    WrapperFiles files(machine, directory);
    files.addProgram(word);
    files.addNamedIn(words, directory);
    for (const Secret& secret : inventory.secrets)
        if (secret.isStore)
            for (const std::string& file : filesToProbe(secret))
                files.paths.erase(file);

    WrapperFacts facts{baseName(word)};
    const Dialect* dialect = dialectOfProgram(facts.program);
    const std::string program = files.locateProgram(word);
    facts.version = realPath(program) == joinPath(parentPath(realPath("/proc/self/exe")), "grantscope")
                        ? GRANTSCOPE_VERSION
                        : versionOfProgram(program, dialect != nullptr ? dialect->title : facts.program);
    for (const std::string& path : files.paths)
        facts.settings[path] = markOfPath(path);
    return facts;
}

SettingsMarks markedAgain(SettingsMarks marks) {
    for (auto& [path, mark] : marks)
        mark = markOfPath(path);
    return marks;
}

std::vector<std::string> changesBetween(const Machine& machine, const SettingsMarks& then,
                                        const SettingsMarks& now) {
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(then, now, std::back_inserter(differing));
    std::vector<std::string> names;
    for (const auto& [name, mark] : differing)
        if (std::string shown = machine.abbreviate(name); names.empty() || names.back() != shown)
            names.push_back(std::move(shown));
    return names;
}

} // namespace grantscope
