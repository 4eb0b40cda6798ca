#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/reading/shapes.h"
#include "engine/dialects/srt/path_lists.h"
#include "engine/dialects/srt/record.h"

#include <charconv>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr auto runtimeShapes = std::to_array<KeyShape>({
    {"", Shape::Table},
    {"network", Shape::OpenTable},
    {"network.allowedDomains", Shape::Texts},
    {"network.deniedDomains", Shape::Texts},
    {"network.allowUnixSockets", Shape::Texts},
    {"network.allowAllUnixSockets", Shape::Flag},
    {"network.allowLocalBinding", Shape::Flag},
    {"filesystem", Shape::Table},
    {"filesystem.denyRead", Shape::Texts},
    {"filesystem.allowRead", Shape::Texts},
    {"filesystem.allowWrite", Shape::Texts},
    {"filesystem.denyWrite", Shape::Texts},
    {"filesystem.allowGitConfig", Shape::Flag},
    {"filesystem.disabled", Shape::Flag},
    {"credentials", Shape::OpenTable},
    {"credentials.files", Shape::Tables},
    {"credentials.envVars", Shape::Tables},
    {"mandatoryDenySearchDepth", Shape::Number},
    {"enableWeakerNestedSandbox", Shape::Flag},
    {"enableWeakerNetworkIsolation", Shape::Flag},
    {"$schema"},
    {"ignoreViolations"},
    {"allowAppleEvents"},
    {"ripgrep"},
    {"allowPty"},
    {"seccomp"},
    {"bwrapPath"},
    {"socatPath"},
    {"javaAgentJarPath"},
    {"windows"},
    {"git"},
});

bool isRuntimeDomain(const std::string& pattern, bool mayBeAll) {
    static const RE2 domain(
        R"((?:localhost|\[[0-9A-Fa-f:.]+\]|\*(?:\.[^.:/]+){2,}|[^.*:/][^*:/]*\.[^*:/]*[^.*:/])(?::\d+)?)");
    static const RE2 all(R"(\*(?::\d+)?)");
    return RE2::FullMatch(pattern, domain) || (mayBeAll && RE2::FullMatch(pattern, all));
}

// What srt's schema refuses, beyond the shapes of values.
void checkRuntimeValues(Reading& reading, const Setting& root) {
    const auto refuse = [&reading](const Setting& setting, std::string message) {
        reading.flag(Flaw::Kind::DoesNotStart, setting.place, std::move(message));
    };
    for (const char* list : {"allowedDomains", "deniedDomains"})
        for (const Setting& entry : root.itemsAt(fmt::format("network.{}", list)))
            if (!isRuntimeDomain(entry.text, list[0] == 'd'))
                refuse(entry,
                       fmt::format("{} cannot hold {}; write a host such as example.com, *.example.com "
                                   "or example.com:443.",
                                   list, quotedSetting(entry.text)));
    for (const char* list : {"denyRead", "denyWrite", "allowRead", "allowWrite"})
        for (const Setting& entry : root.itemsAt(fmt::format("filesystem.{}", list))) {
            const std::string& path = entry.text;
            if (path.empty())
                refuse(entry, fmt::format("{} cannot hold an empty path.", list));
            else if (list[0] == 'd' && path.ends_with('/') && hasGlobCharacter(path) &&
                     (path[0] == '/' || path[0] == '~') && !root.isTrue("filesystem.disabled"))
                refuse(entry, fmt::format("A pattern in {} cannot end in a slash; write {}.", list,
                                          quotedSetting(path.substr(0, path.find_last_not_of('/') + 1))));
        }
    for (const Setting& entry : root.itemsAt("credentials.files")) {
        const Setting* mode = entry.member("mode");
        if (entry.member("path") == nullptr || mode == nullptr ||
            (mode->text != "deny" && mode->text != "mask"))
            refuse(entry,
                   R"(An entry of credentials.files needs a "path", and a "mode" of "deny" or "mask".)");
        else if (mode->text == "mask" && root.find("network.tlsTerminate") == nullptr &&
                 !root.isTrue("credentials.allowPlaintextInject"))
            refuse(*mode, R"(The mode "mask" needs network.tlsTerminate.)");
    }
}

Setting readRuntimeFile(Reading& reading) {
    const std::string file = sandboxRuntimeFiles(reading).front().path;
    const std::optional<std::string> text = reading.open(file, "user");
    if (!text)
        return {};
    Setting root = parseJsonSettings(*text, file);
    if (const std::optional<Place> comment = firstJsonComment(*text, file))
        reading.flag(Flaw::Kind::DoesNotStart, *comment, "srt reads strict JSON, which has no comments.");
    if (withoutByteOrderMark(*text) != *text)
        reading.flag(Flaw::Kind::DoesNotStart, {file, 1, 1},
                     "srt cannot read a file with a byte-order mark.");
    for (const std::string_view key :
         {"network.allowedDomains", "network.deniedDomains", "filesystem.denyRead", "filesystem.allowWrite",
          "filesystem.denyWrite"}) {
        const Setting* table = root.member(key.substr(0, key.find('.')));
        if (root.find(key) == nullptr)
            reading.flag(Flaw::Kind::DoesNotStart, (table != nullptr ? *table : root).place,
                         fmt::format("{} is required, even as an empty list.", key));
    }
    checkShapes(reading, root, runtimeShapes, Flaw::Kind::DoesNotStart);
    checkRuntimeValues(reading, root);
    return root;
}

void checkRuntimeHelper(Reading& reading, const Channel& shell) {
    const std::optional<std::string> helper = runtimeHelperDirectory(reading.machine);
    if (!helper)
        return;
    if (const Judgement found = shell.judge(reading, *helper, Access::Read);
        isDenial(found.reason) && found.rule)
        reading.flag(
            Flaw::Kind::DoesNotStart, reading.placeOf(*found.rule),
            fmt::format(
                "srt runs a helper of its own inside the sandbox, which {} hides; add {} to allowRead.",
                reading.rules[*found.rule].note, quotedSetting(reading.machine.abbreviate(*helper))),
            *helper);
}

int searchDepthOf(Reading& reading, const Setting& root) {
    const Setting* given = root.member("mandatoryDenySearchDepth");
    int depth = 0;
    if (given != nullptr)
        std::from_chars(given->text.data(), given->text.data() + given->text.size(), depth);
    if (depth >= 1 && depth <= 10)
        return depth;
    if (given != nullptr)
        reading.flag(Flaw::Kind::DoesNotStart, given->place,
                     "mandatoryDenySearchDepth must be from 1 to 10.");
    return RuntimeLists().searchDepth;
}

} // namespace

std::optional<std::string> runtimeHelperDirectory(const Machine& machine) {
    const std::optional<std::string> program = findProgram(machine, "srt");
    const std::string helper = program ? normalPath(realPath(*program) + "/../../vendor/seccomp") : "";
    return fileKind(helper) == FileKind::Directory ? std::optional(helper) : std::nullopt;
}

std::vector<SettingsFile> sandboxRuntimeFiles(const Reading& reading) {
    return {{reading.userFile(joinPath(reading.machine.home(), ".srt-settings.json")), "user"}};
}

Channels readSandboxRuntime(Reading& reading) {
    const Setting root = readRuntimeFile(reading);
    readRuntimeHosts(reading, root);
    const std::vector<std::string> hosts = reviewRuntimeNetwork(reading, root);
    reading.facts.push_back({"Network", hosts.empty() ? "offline" : "only " + joinText(hosts, ", ")});

    RuntimeListBuilder builder(reading);
    builder.addList(root, "denyRead", RuleKind::Deny, reading.directory);
    builder.addCredentials(root, reading.directory, true);
    builder.addList(root, "allowRead", RuleKind::Read, reading.directory);
    builder.addList(root, "allowWrite", RuleKind::Write, reading.directory);
    builder.addList(root, "denyWrite", RuleKind::DenyWrite, reading.directory);
    builder.lists.allowGitConfig = root.isTrue("filesystem.allowGitConfig");
    builder.lists.searchDepth = searchDepthOf(reading, root);

    Channels channels;
    if (!root.isTrue("filesystem.disabled")) {
        channels.push_back(builder.finish());
        if (!root.isTrue("network.allowAllUnixSockets"))
            checkRuntimeHelper(reading, *channels.front());
        return channels;
    }
    const Place& place = root.find("filesystem.disabled")->place;
    reading.flag(Flaw::Kind::WayOut, place,
                 "With filesystem.disabled, a command can read and write everything.");
    for (RuleId id = 0; id < reading.rules.size(); ++id)
        reading.ignore(id, "filesystem.disabled lifts every path rule");
    auto shell = std::make_unique<ShellChannel>(reading.machine);
    shell->mountEverything(reading, reading.add(RuleKind::Write, "/", place, "filesystem.disabled"));
    channels.push_back(std::move(shell));
    return channels;
}

} // namespace grantscope
