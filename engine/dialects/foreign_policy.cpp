#include "engine/dialects/foreign_policy.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

ForeignPolicy::ForeignPolicy(Reading reading, Channels channels)
    : reading_(std::move(reading)), channels_(std::move(channels)) {
    if (!machine().isHomeOrAbove(reading_.directory))
        workspace_ = reading_.directory;

    std::set<std::string> paths{"/"};
    for (const auto& channel : channels_)
        for (std::string path : channel->edges())
            while (paths.insert(path).second)
                path = parentPath(path);
    boundaries_.assign(paths.begin(), paths.end());
    std::ranges::sort(boundaries_, comesBeforeInTree);

    flagWritableTrustedFiles();
}

// A command that can change one of these need only wait until something outside the sandbox reads it.
void ForeignPolicy::flagWritableTrustedFiles() {
    const Channel& shell = channels_.front()->confinement();
    if (shell.judgeFile(reading_, "/", Access::Write).admitted())
        return; // Nothing is confined, which its reader has reported.
    const auto check = [&](const std::string& path, std::string_view consequence) {
        const Judgement found = shell.judgeFile(reading_, realPath(path), Access::Write);
        if (found.admitted() && found.rule)
            reading_.flag(Flaw::Kind::WayOut, reading_.placeOf(*found.rule),
                          fmt::format("A command can write {} under {}, {}.", machine().abbreviate(path),
                                      rules()[*found.rule].note, consequence),
                          path);
    };
    for (const SettingsFile& file : files())
        if (file.whySkipped.empty() && (file.exists || !options().file))
            check(file.path, "and so loosen the sandbox for the next start");
    for (const char* name : {".bashrc", ".zshrc", ".profile", ".gitconfig", ".local/bin", ".config/autostart",
                             ".config/systemd/user"})
        if (const std::string path = joinPath(machine().home(), name); fileKind(path) != FileKind::Absent)
            check(path, "from which programs are run outside the sandbox");
    if (fileKind(joinPath(startDirectory(), ".git")) == FileKind::Directory)
        for (const char* name : {".git/hooks", ".git/config"})
            check(joinPath(startDirectory(), name), "through which Git runs programs outside the sandbox");
}

Ruling ForeignPolicy::widestRuling(Ask ask, std::string_view path, Access access) const {
    std::optional<Ruling> widest;
    for (const auto& channel : channels_) {
        const Judgement judgement = (*channel.*ask)(reading_, path, access);
        if (!widest || verdictOf(judgement.reason) < widest->verdict())
            widest = {judgement.reason, judgement.rule ? &rules()[*judgement.rule] : nullptr};
    }
    return widest.value();
}

Decision ForeignPolicy::explain(const Judgement& judgement, std::string_view path, Access access) const {
    Decision decision{.path = tidyPath(path),
                      .resolved = judgement.resolution.path,
                      .access = access,
                      .verdict = verdictOf(judgement.reason),
                      .reason = judgement.reason,
                      .message = replaceEvery(judgement.how, "{}",
                                              judgement.rule ? reading_.describe(*judgement.rule) : ""),
                      .links = judgement.resolution.links};
    if (!judgement.otherName.empty())
        decision.message +=
            fmt::format(" The same file is admitted as {}.", machine().abbreviate(judgement.otherName));
    if (judgement.rule)
        decision.rule = rules()[*judgement.rule];
    return decision;
}

Decision ForeignPolicy::widestDecision(Ask ask, std::string_view path, Access access) const {
    std::optional<Decision> widest;
    std::vector<std::string> messages;
    for (const auto& channel : channels_) {
        ChannelDecision own{channel->name(), explain((*channel.*ask)(reading_, path, access), path, access)};
        messages.push_back(channels_.size() == 1 ? own.decision.message
                                                 : fmt::format("{}: {}", own.title(), own.decision.message));
        if (!widest || own.decision.verdict < widest->verdict)
            widest = std::move(own.decision);
    }
    widest.value().message = joinText(messages, " ");
    return widest.value();
}

Ruling ForeignPolicy::judge(std::string_view absolutePath, Access access) const {
    return widestRuling(&Channel::judge, absolutePath, access);
}

Decision ForeignPolicy::decide(std::string_view absolutePath, Access access) const {
    return widestDecision(&Channel::judge, absolutePath, access);
}

Ruling ForeignPolicy::judgeReal(std::string_view realPath, Access access) const {
    return widestRuling(&Channel::judgeFile, realPath, access);
}

Decision ForeignPolicy::decideFile(std::string_view realPath, Access access) const {
    return widestDecision(&Channel::judgeFile, realPath, access);
}

std::vector<ChannelDecision> ForeignPolicy::decideByChannel(std::string_view absolutePath,
                                                            Access access) const {
    std::vector<ChannelDecision> decisions;
    decisions.reserve(channels_.size());
    for (const auto& channel : channels_)
        decisions.push_back(
            {channel->name(), explain(channel->judge(reading_, absolutePath, access), absolutePath, access)});
    return decisions;
}

Reach ForeignPolicy::reachAt(std::string_view realPath) const {
    const Reach unasked = !judgeReal(realPath, Access::Read).admitted()   ? Reach::None
                          : judgeReal(realPath, Access::Write).admitted() ? Reach::Write
                                                                          : Reach::Read;
    return channels_.size() == 1 ? unasked : std::max(unasked, shellReachAt(realPath));
}

Reach ForeignPolicy::shellReachAt(std::string_view realPath) const {
    const auto admits = [&](Access access) {
        return channels_.front()->confinement().judgeFile(reading_, realPath, access).admitted();
    };
    return !admits(Access::Read) ? Reach::None : admits(Access::Write) ? Reach::Write : Reach::Read;
}

std::vector<ChannelPattern> ForeignPolicy::patterns() const {
    std::vector<ChannelPattern> all;
    for (const auto& channel : channels_)
        std::ranges::move(channel->patterns(), std::back_inserter(all));
    return all;
}

bool ForeignPolicy::variesBeneath(std::string_view realPath) const {
    const auto next = std::upper_bound(boundaries_.begin(), boundaries_.end(), realPath, comesBeforeInTree);
    return (next != boundaries_.end() && isWithin(*next, realPath)) ||
           std::ranges::any_of(
               channels_, [realPath](const auto& channel) { return channel->hasPatternBeneath(realPath); });
}

const std::string& ForeignPolicy::userFile() const {
    return std::ranges::find(files(), "user", &SettingsFile::scope)->path;
}

bool ForeignPolicy::starts() const {
    return std::ranges::find(flaws(), Flaw::Kind::DoesNotStart, &Flaw::kind) == flaws().end();
}

std::vector<std::string> ForeignPolicy::warnings() const {
    std::vector<std::string> lines;
    for (const Flaw& flaw : flaws())
        if (flaw.kind == Flaw::Kind::Malformed || flaw.kind == Flaw::Kind::DoesNotStart)
            lines.push_back(
                fmt::format("{} {}: {}: {}", dialect().title,
                            flaw.kind == Flaw::Kind::Malformed ? "skips a file" : "does not start",
                            flaw.place.text(machine()), flaw.message));
    return lines;
}

} // namespace grantscope
