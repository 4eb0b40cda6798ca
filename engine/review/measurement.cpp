#include "engine/review/measurement.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/chrono.h>
#include <sha2.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

constexpr int measurementFormat = 1;
constexpr std::time_t lastTimeOfYear9999 = 253'402'214'400;

constexpr std::array<std::pair<Sight, std::string_view>, 7> sightNames{{{Sight::Absent, "absent"},
                                                                        {Sight::Refused, "refused"},
                                                                        {Sight::Empty, "empty"},
                                                                        {Sight::StandIn, "stand-in"},
                                                                        {Sight::Unsure, "unsure"},
                                                                        {Sight::Part, "part"},
                                                                        {Sight::Real, "real"}}};

std::string statusOfPath(const std::string& path, int levelsBelow) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0)
        return "absent";
    if (!S_ISDIR(status.st_mode))
        return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
    std::string entries;
    if (levelsBelow > 0)
        for (const DirectoryEntry& entry : tryListDirectory(path).value_or(DirectoryEntries()))
            entries +=
                fmt::format("{}/{}/", entry.name, statusOfPath(joinPath(path, entry.name), levelsBelow - 1));
    return entries;
}

std::string measurementFolder(const Machine& machine, const std::string& directory) {
    return joinPath(joinPath(machine.ownHome(XdgHome::State), projectSlug(directory)), "measured");
}

Measurement measurementOfJson(const std::string& name, const Json& json) {
    if (json.at("version") != measurementFormat)
        throw Error("it is in the format of another version of Grantscope");
    Measurement measurement{name, json.at("command"), json.at("program_version"), json.at("time"),
                            json.at("settings").get<SettingsMarks>()};
    if (measurement.time < 0 || measurement.time > lastTimeOfYear9999)
        throw Error("its time is out of range");
    measurement.foreseenOpen = json.at("foreseen_open").get<std::set<std::string>>();
    measurement.sawMounts = json.at("saw_mounts");
    for (const auto& [sight, word] : sightNames)
        for (const Json& key : json.at("sights").at(std::string(word)))
            measurement.sights[key.get<std::string>()] = sight;
    return measurement;
}

} // namespace

std::string Measurement::date() const {
    return fmt::format("{:%F %R}", fmt::localtime(time));
}

std::string Measurement::dateAndVersion() const {
    return version.empty() ? date() : date() + ", version " + version;
}

std::string shortDigest(std::string_view text) {
    std::array<char, SHA256_DIGEST_STRING_LENGTH> hex{};
    return {SHA256Data(reinterpret_cast<const std::uint8_t*>(text.data()), text.size(), hex.data()), 12};
}

std::string probeKey(const std::string& path) {
    return shortDigest(path + '\0' + realPath(path));
}

std::string markOfPath(const std::string& path) {
    return shortDigest(statusOfPath(path, 2));
}

std::vector<std::string> filesToProbe(const Secret& secret) {
    return secret.files.empty() ? std::vector{secret.path} : secret.files;
}

Json toJson(const Measurement& measurement) {
    Json sights;
    for (const auto& [sight, word] : sightNames) {
        Json& keys = sights[std::string(word)] = Json::array();
        for (const auto& [key, found] : measurement.sights)
            if (found == sight)
                keys.push_back(key);
    }
    return {{"version", measurementFormat},
            {"time", measurement.time},
            {"command", measurement.command},
            {"program_version", measurement.version},
            {"settings", measurement.settings},
            {"saw_mounts", measurement.sawMounts},
            {"foreseen_open", measurement.foreseenOpen},
            {"sights", std::move(sights)}};
}

std::string measurementFile(const Machine& machine, const std::string& directory, const std::string& name) {
    return joinPath(measurementFolder(machine, directory), name + ".json");
}

std::string measurementNameOf(const ForeignPolicy& policy) {
    const SandboxOptions& options = policy.options();
    if (!options.file && !options.profile && options.overrides.empty())
        return options.name;
    return options.name + '-' +
           shortDigest(fmt::format("{}\n{}\n{}", policy.userFile(), options.profile.value_or(""),
                                   joinText(options.overrides, "\n")));
}

std::vector<std::string> keptMeasurementNames(const Machine& machine, const std::string& directory) {
    return listNamesEndingIn(measurementFolder(machine, directory), ".json");
}

std::vector<std::string> keptWrapperNames(const Machine& machine, const std::string& directory) {
    std::vector<std::string> names = keptMeasurementNames(machine, directory);
    std::erase_if(names, [](const std::string& name) {
        return !name.starts_with("through-") && !name.starts_with("from-");
    });
    return names;
}

std::optional<Measurement> keptMeasurement(const Machine& machine, const std::string& directory,
                                           const std::string& name) {
    const std::string file = measurementFile(machine, directory, name);
    if (fileKind(file) == FileKind::Absent)
        return std::nullopt;
    std::string cause = "it is damaged";
    try {
        return measurementOfJson(name, Json::parse(readRegularFile(file, 64 * mebibyte).value_or("")));
    } catch (const Error& error) {
        cause = error.what();
    } catch (const Json::exception& error) {
        cause += ": " + jsonErrorCause(error);
    }
    throw Error(
        fmt::format("The measurement in {} cannot be read, since {}.", machine.abbreviate(file), cause));
}

} // namespace grantscope
