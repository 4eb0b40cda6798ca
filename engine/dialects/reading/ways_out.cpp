#include "engine/dialects/reading/ways_out.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/reading/container_channel.h"
#include "engine/secrets/redaction.h"
#include "engine/secrets/secret_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace grantscope {
namespace {

// Claude Code keeps its history in the file that lists its servers, so this is well above other settings.
constexpr std::size_t companionSizeLimit = 32 * mebibyte;

struct ServiceSocket {
    std::string path;
    std::string_view name;
    std::string_view risk;
};

// The value of `key` in each of a D-Bus variable's addresses, such as `unix:path=/run/user/1000/bus,guid=…`.
std::vector<std::string> busAddresses(const Machine& machine, std::string_view key) {
    const std::string list = machine.variable("DBUS_SESSION_BUS_ADDRESS").value_or("");
    std::vector<std::string> values;
    for (const std::string_view address : splitText(list, ';'))
        for (const std::string_view pair : splitText(address.substr(address.find(':') + 1), ','))
            if (pair.starts_with(key))
                values.emplace_back(pair.substr(key.size()));
    return values;
}

std::vector<ServiceSocket> serviceSockets(const Machine& machine) {
    const std::string runtime =
        machine.pathVariable("XDG_RUNTIME_DIR").value_or(fmt::format("/run/user/{}", ::getuid()));
    std::vector<ServiceSocket> sockets;
    const auto add = [&sockets](std::string_view name, std::string_view risk,
                                const std::vector<std::string>& paths) {
        for (const std::string& path : paths)
            if (path.starts_with('/'))
                sockets.push_back({realPath(path), name, risk});
    };
    const std::string host = machine.variable("DOCKER_HOST").value_or("");
    const std::string_view scheme = "unix://";
    add(containerSocketName, "start a container that reads any file",
        {host.starts_with(scheme) ? host.substr(scheme.size()) : "", "/run/docker.sock",
         joinPath(runtime, "docker.sock"), joinPath(runtime, "podman/podman.sock"),
         joinPath(machine.home(), ".docker/desktop/docker.sock")});
    add("the SSH agent's socket", "log in with your keys",
        {machine.variable("SSH_AUTH_SOCK").value_or(""), joinPath(runtime, "openssh_agent"),
         joinPath(runtime, "keyring/ssh"), joinPath(runtime, "gcr/ssh")});
    std::vector<std::string> buses = busAddresses(machine, "path=");
    buses.push_back(joinPath(runtime, "bus"));
    add("the session bus", "read your keyring and start programs outside the sandbox", buses);
    return sockets;
}

std::string textWithoutSecrets(const Machine& machine, const Setting& setting) {
    std::vector<std::string> words;
    if (setting.type == Setting::Type::List) {
        for (const Setting& item : setting.children)
            words.push_back(textWithoutSecrets(machine, item));
        return joinText(withoutSecrets(machine, std::move(words)), "\n");
    }
    if (setting.type != Setting::Type::Table)
        return withoutSecrets(machine, setting.text);
    // The order of a table's keys does not count. Nor do its numbers and switches, such as a time limit.
    for (const Setting& member : setting.children)
        if (member.type == Setting::Type::Text)
            words.push_back(member.key + '\0' + shownValueOf(machine, member.key, member.text));
        else if (!member.children.empty())
            words.push_back(member.key + '\0' + textWithoutSecrets(machine, member));
    std::ranges::sort(words);
    return joinText(words, "\n");
}

void flagCommands(Reading& reading, const Place& place, std::string_view what,
                  std::vector<OutsideCommand> commands) {
    reading.flag({.kind = Flaw::Kind::WayOut,
                  .place = place,
                  .message = fmt::format("{} runs outside the sandbox, with all your rights.", what),
                  .commands = std::move(commands)});
}

} // namespace

std::vector<Setting> settingsInForce(const Reading& reading) {
    std::vector<Setting> layers;
    for (const SettingsFile& file : reading.files) {
        try {
            if (file.exists && file.whySkipped.empty())
                layers.push_back(reading.dialect.parse(file.text, file.path));
        } catch (const InputError&) {
            continue; // the dialect's reader has reported it
        }
    }
    return layers;
}

const Setting* strongestSetting(const std::vector<Setting>& layers, std::string_view dottedPath) {
    const Setting* strongest = nullptr;
    for (const Setting& layer : layers)
        if (const Setting* own = layer.find(dottedPath))
            strongest = own;
    return strongest;
}

Place placeOfDefaults(const Reading& reading) {
    const auto user = std::ranges::find(reading.files, "user", &SettingsFile::scope);
    return {user != reading.files.end() ? user->path : std::string(builtInSource)};
}

Setting readCompanionFile(Reading& reading, const std::string& file) {
    if (reading.options.alone || targetKind(file) == FileKind::Absent)
        return {};
    Problem problem{0, 0, "it is not a readable file of at most 32 MiB"};
    try {
        if (const std::optional<std::string> text = readRegularFile(file, companionSizeLimit))
            return trimmed(*text).empty() ? Setting() : parseJsonSettings(*text, file);
    } catch (const InputError& error) {
        problem = {error.problems().front().line, error.problems().front().column, "it is not valid JSON"};
    }
    reading.flag(
        Flaw::Kind::WayOut, {file, problem.line, problem.column},
        fmt::format("It is not known what this file runs outside the sandbox, since {}.", problem.message));
    return {};
}

CommandVariables inheritedVariables(const Machine& machine) {
    CommandVariables variables;
    for (const auto& [name, value] : machine.environment())
        variables[name] = {value};
    return variables;
}

void flagSecretVariables(Reading& reading, const CommandVariables& variables, std::string_view remedy) {
    for (const auto& [name, variable] : variables)
        reading.variables[name] = variable.setAt;
    for (const auto& [name, variable] : variables)
        if (variableHoldsSecret(name, variable.value))
            reading.flag(Flaw::Kind::SecretVariable, variable.setAt.value_or(placeOfDefaults(reading)),
                         fmt::format("The variable {} looks like a secret, and every command gets it; {}.",
                                     name,
                                     variable.setAt ? "remove it from these settings"
                                                    : replaceEvery(remedy, "{}", name)),
                         '$' + name);
}

bool sharesHostNetwork(const Reading& reading) {
    return reading.hosts.unlisted == HostRules::open().unlisted;
}

void flagOpenSockets(Reading& reading, const Channel& shell, const std::optional<Place>& allowedAt) {
    std::set<std::string> seen;
    for (const ServiceSocket& socket : serviceSockets(reading.machine)) {
        // Connecting needs the right to write, which a read-only mount does not take away.
        if (fileKind(socket.path) != FileKind::Other || ::access(socket.path.c_str(), W_OK) != 0 ||
            !seen.insert(socket.path).second)
            continue;
        const Judgement found = shell.judgeFile(reading, socket.path, Access::Read);
        if (!found.admitted())
            continue;
        const bool hasRule = found.rule && reading.rules[*found.rule].source != builtInSource;
        reading.flag(
            {.kind = Flaw::Kind::WayOut,
             .place = allowedAt.value_or(hasRule ? reading.placeOf(*found.rule) : placeOfDefaults(reading)),
             .message = fmt::format("A command can connect to {}, {}, and so {}.", socket.name,
                                    reading.machine.abbreviate(socket.path), socket.risk),
             .path = socket.path,
             .startsContainers = socket.name == containerSocketName});
    }
    if (sharesHostNetwork(reading) && !busAddresses(reading.machine, "abstract=").empty())
        reading.flag(Flaw::Kind::WayOut, allowedAt.value_or(placeOfDefaults(reading)),
                     "A command can connect to the session bus, whose abstract socket comes with the host's "
                     "network, and so read your keyring and start programs outside the sandbox.");
}

OutsideCommand outsideCommandOf(const Reading& reading, const Setting& setting) {
    return {replaceEvery(textWithoutSecrets(reading.machine, setting), reading.machine.home() + '/', "~/"),
            setting.place};
}

void flagProgramOutside(Reading& reading, const Setting& program, std::string_view what) {
    flagCommands(reading, program.place, what, {outsideCommandOf(reading, program)});
}

void flagMcpServer(Reading& reading, const Setting& server) {
    const std::string what = "The MCP server " + quotedSetting(server.key);
    if (server.member("command") != nullptr)
        flagProgramOutside(reading, server, what);
    else if (server.member("url") != nullptr)
        reading.flag({.kind = Flaw::Kind::WayOut,
                      .place = server.place,
                      .message = what + " is reached from outside the sandbox, whatever hosts that refuses.",
                      .commands = {outsideCommandOf(reading, server)}});
}

void flagHooks(Reading& reading, const Setting& root) {
    for (const Setting& event : root.itemsAt("hooks")) {
        if (event.type != Setting::Type::List || event.children.empty())
            continue;
        std::vector<OutsideCommand> commands;
        for (const Setting& group : event.children) {
            if (group.itemsAt("hooks").empty())
                commands.push_back(outsideCommandOf(reading, group));
            for (const Setting& hook : group.itemsAt("hooks"))
                commands.push_back(outsideCommandOf(reading, hook));
        }
        flagCommands(reading, event.place, "A hook on " + quotedSetting(event.key), std::move(commands));
    }
}

} // namespace grantscope
