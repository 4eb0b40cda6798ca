#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/reading/shapes.h"
#include "engine/dialects/srt/path_lists.h"
#include "engine/dialects/srt/record.h"
#include "engine/dialects/srt/values.h"

#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr auto runtimeShapes = std::to_array<KeyShape>({
    {"", Shape::Table},
    {"default", Shape::Text},
    {"network", Shape::OpenTable},
    {"network.default", Shape::Text},
    {"network.allowedDomains", Shape::Texts},
    {"network.deniedDomains", Shape::Texts},
    {"network.allowUnixSockets", Shape::Texts},
    {"network.allowAllUnixSockets", Shape::Flag},
    {"network.allowLocalBinding", Shape::Flag},
    {"filesystem", Shape::Table},
    {"filesystem.default", Shape::Text},
    {"filesystem.denyRead", Shape::List},
    {"filesystem.allowRead", Shape::List},
    {"filesystem.allowWrite", Shape::List},
    {"filesystem.denyWrite", Shape::List},
    {"filesystem.allowGitConfig", Shape::Flag},
    {"filesystem.disabled", Shape::Flag},
    {"network.allowRead", Shape::List},
    {"network.allowWrite", Shape::List},
    {"network.askRead", Shape::List},
    {"network.askWrite", Shape::List},
    {"network.denyRead", Shape::List},
    {"network.denyWrite", Shape::List},
    {"credentials", Shape::OpenTable},
    {"credentials.files", Shape::Tables},
    {"credentials.envVars", Shape::Tables},
    {"mandatoryDenySearchDepth", Shape::Number},
    {"enableWeakerNestedSandbox", Shape::Flag},
    {"enableWeakerNetworkIsolation", Shape::Flag},
    {"allowNestedUserNamespaces", Shape::Flag},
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

void addWriteRoots(Reading& reading, const Setting& root, RuntimeListBuilder& builder) {
    const bool asked = root.textAt("filesystem.default") == "allow";
    const Place& place = asked ? root.find("filesystem.default")->place : root.place;
    if (!asked || root.textAt("filesystem.disabled") == "false") {
        if (asked)
            reading.flag(Flaw::Kind::NoEffect, place,
                         R"(filesystem.default "allow" has no effect beside "disabled": false.)");
        return builder.addList(root, "allowWrite", RuleKind::Write, reading.directory);
    }
    // Only the entries that are marked as literal stay, and so can still open a denied directory.
    for (const Setting& entry : root.itemsAt("filesystem.allowWrite"))
        if (const std::string name(entry.textAt("path")); !name.empty())
            builder.addName(RuleKind::Write, name, reading.directory, entry.place,
                            "allowWrite " + quotedSetting(name));
        else
            reading.flag(Flaw::Kind::NoEffect, entry.place,
                         fmt::format(R"(allowWrite {} has no effect under filesystem.default "allow".)",
                                     quotedSetting(entry.text)));
    builder.lists.writesByDefault = reading.add(RuleKind::Write, "/", place, R"(filesystem.default "allow")");
    reading.flag(Flaw::Kind::WayOut, place,
                 R"(With filesystem.default "allow", a command can write all that no list denies, such as )"
                 "these settings, shell start-up files and Git's hooks.");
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
    std::vector<std::string> hosts = reviewRuntimeNetwork(reading, root);
    // A rule on requests may name only some paths or methods of a host. Its host is within reach all the
    // same.
    for (const char* list : {"network.allowRead", "network.allowWrite"})
        for (const Setting& host : hostsOfRequestRules(root.itemsAt(list))) {
            readForeignHost(reading, HostRule::Kind::Allow, host.text, host.place);
            hosts.push_back(host.text);
        }
    reading.facts.push_back({"Network", hosts.empty() ? "offline" : "only " + joinText(hosts, ", ")});

    RuntimeListBuilder builder(reading);
    builder.patternsAreNamesToo = true;
    builder.addList(root, "denyRead", RuleKind::Deny, reading.directory);
    const RuleId firstCredential = reading.rules.size();
    builder.addCredentials(root, reading.directory, true);
    for (RuleId id = firstCredential; id < reading.rules.size(); ++id)
        builder.lists.firm.insert(id);
    builder.addList(root, "allowRead", RuleKind::Read, reading.directory);
    addWriteRoots(reading, root, builder);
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
