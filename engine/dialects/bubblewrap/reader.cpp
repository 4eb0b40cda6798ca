#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/bubblewrap/command_line.h"
#include "engine/dialects/bubblewrap/record.h"
#include "engine/dialects/reading/shell_channel.h"
#include "engine/dialects/reading/ways_out.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// The options by the number of their operands.
constexpr std::array<std::string_view, 4> bubblewrapOptions{
    "unshare-all share-net unshare-user unshare-user-try unshare-ipc unshare-pid unshare-net unshare-uts "
    "unshare-cgroup unshare-cgroup-try disable-userns assert-userns-disabled clearenv new-session "
    "die-with-parent as-pid-1 level-prefix not-a-security-boundary",
    "tmpfs dev proc mqueue dir remount-ro overlay-src tmp-overlay ro-overlay args chdir unsetenv argv0 uid "
    "gid "
    "hostname userns userns2 pidns lock-file sync-fd exec-label file-label seccomp add-seccomp-fd block-fd "
    "userns-block-fd info-fd json-status-fd cap-add cap-drop perms size",
    "bind bind-try dev-bind dev-bind-try ro-bind ro-bind-try symlink chmod setenv file bind-data "
    "ro-bind-data "
    "bind-fd ro-bind-fd",
    "overlay"};

std::optional<std::size_t> operandCount(std::string_view option) {
    for (std::size_t count = 0; count < bubblewrapOptions.size() && option.starts_with("--"); ++count)
        if (const auto names = splitText(bubblewrapOptions.at(count), ' ');
            std::ranges::find(names, option.substr(2)) != names.end())
            return count;
    return std::nullopt;
}

/// Applies the options in order. Every verdict for Bubblewrap comes from here.
class BubblewrapMounter {
public:
    explicit BubblewrapMounter(Reading& reading)
        : reading_(reading), shell_(std::make_unique<ShellChannel>(reading.machine)),
          variables_(inheritedVariables(reading.machine)) {}

    std::unique_ptr<ShellChannel> mountAll(const std::vector<ShellWord>& words) {
        const std::size_t end = endOfBubblewrapOptions(words);
        for (std::size_t index = 1; index < end; index += option_.size()) {
            option_.clear();
            for (const ShellWord& word :
                 std::span(words).subspan(index, operandCount(words[index].text).value_or(0) + 1))
                option_.push_back(word.text);
            place_ = words[index].place;
            given_.emplace(option_[0], place_);
            apply();
        }
        if (end < words.size() && words[end].text.starts_with('-') && words[end].text != "--")
            reading_.flag(Flaw::Kind::DoesNotStart, words[end].place,
                          operandCount(words[end].text)
                              ? fmt::format("{} lacks an operand.", words[end].text)
                              : fmt::format("Bubblewrap has no option {}.", words[end].text));
        shell_->ignoreOverruled(reading_, checked_);
        place_ = words.front().place;
        reviewIsolation();
        return std::move(shell_);
    }

private:
    std::string written() const {
        std::vector<std::string> words(option_.size());
        std::ranges::transform(option_, words.begin(),
                               [this](const std::string& word) { return reading_.machine.abbreviate(word); });
        return joinText(words, " ");
    }

    std::string source(const std::string& operand) const {
        return tidyPath(joinPath(reading_.directory, operand));
    }
    std::string destination() const { return tidyPath('/' + option_.back()); }
    RuleId add(RuleKind kind, const std::string& path) { return reading_.add(kind, path, place_, written()); }

    void stopIf(const MountTable::Failure& failure) {
        if (failure)
            reading_.flag(Flaw::Kind::DoesNotStart, place_,
                          fmt::format("Bubblewrap stops at {}: {}.", written(), *failure));
    }

    void apply() {
        const std::string& name = option_[0];
        if (name == "--args" || name.ends_with("bind-fd"))
            throw InputError(place_.file, {{place_.line, place_.column,
                                            name + " takes what it mounts from a descriptor, which no text "
                                                   "can show; write the paths out"}});
        if (name.ends_with("bind") || name.ends_with("bind-try"))
            bind(!name.starts_with("--ro-"), name.ends_with("-try"));
        else if (name == "--tmpfs")
            shell_->mount(
                reading_, destination(),
                {ForeignMount::Kind::Empty, checked_.emplace_back(add(RuleKind::Deny, destination()))});
        else if (name == "--dev" || name == "--proc" || name == "--mqueue")
            own(isWithin(destination(), "/dev") || destination() == "/proc");
        else if (name == "--file" || name.ends_with("bind-data"))
            shell_->mount(reading_, destination(), ForeignMount::mask(add(RuleKind::Deny, destination())));
        else if (name == "--overlay-src")
            lowers_.insert(lowers_.begin(), realPath(source(option_[1])));
        else if (name.ends_with("overlay"))
            overlay();
        else if (name == "--dir")
            stopIf(shell_->mounts.makeDirectory(destination()));
        else if (name == "--symlink")
            stopIf(shell_->mounts.makeLink(destination(), option_[1]));
        else if (name == "--remount-ro")
            stopIf(shell_->mounts.remountReadOnly(destination()));
        else if (name == "--clearenv")
            variables_.clear();
        else if (name == "--unsetenv")
            variables_.erase(option_[1]);
        else if (name == "--setenv")
            variables_[option_[1]] = {option_[2], place_};
    }

    void own(bool atUsualPlace) {
        shell_->mount(reading_, destination(),
                      {atUsualPlace ? ForeignMount::Kind::Own : ForeignMount::Kind::Empty,
                       add(RuleKind::Remark, destination())});
    }

    void bind(bool writable, bool optional) {
        const std::string from = source(option_[1]);
        if (from == "/dev/null" && destination() != from)
            return shell_->mount(
                reading_, destination(),
                ForeignMount::mask(checked_.emplace_back(add(RuleKind::Deny, destination()))));
        const RuleId rule = add(writable ? RuleKind::Write : RuleKind::Read, from);
        if (targetKind(from) != FileKind::Absent) {
            if (normalPath(from) == destination())
                checked_.push_back(rule);
            shell_->mount(reading_, destination(), ForeignMount::bind(from, writable, rule));
        } else if (!optional) {
            stopIf(fmt::format("its source is absent; write {}-try to skip it then", option_[0]));
        } else if (from == destination()) {
            shell_->whenPresent(realPath(from), rule);
        }
    }

    void overlay() {
        const bool keepsWrites = option_[0] == "--overlay";
        if (lowers_.size() < (option_[0] == "--ro-overlay" ? 2U : 1U))
            return stopIf("too few --overlay-src come before it");
        if (keepsWrites)
            lowers_.insert(lowers_.begin(), realPath(source(option_[1])));
        for (const std::string& lower : lowers_)
            if (fileKind(lower) == FileKind::Absent)
                stopIf(reading_.machine.abbreviate(lower) + " is absent");
        shell_->mount(reading_, destination(),
                      {.kind = keepsWrites ? ForeignMount::Kind::Bind : ForeignMount::Kind::Overlay,
                       .rule = add(keepsWrites ? RuleKind::Write : RuleKind::Read, lowers_.front()),
                       .writable = option_[0] != "--ro-overlay",
                       .source = lowers_.front(),
                       .lowerSources = {lowers_.begin() + 1, lowers_.end()}});
        lowers_.clear();
    }

    void reviewIsolation() {
        const auto unshares = [this](const char* option) {
            return given_.contains(option) || given_.contains("--unshare-all");
        };
        const bool offline = unshares("--unshare-net") && !given_.contains("--share-net");
        reading_.facts.push_back({"Network", offline ? "offline" : "open"});
        if (!offline)
            reading_.hosts = HostRules::open();
        if (!offline)
            reading_.flagOpenNetwork(
                given_.contains("--share-net") ? given_["--share-net"] : place_,
                "The host's network is shared, with its local services and abstract sockets; add "
                "--unshare-net.");
        if (!unshares("--unshare-pid"))
            reading_.flag(Flaw::Kind::WayOut, place_,
                          "A command can signal the host's processes; add --unshare-pid.");
        if (!given_.contains("--new-session") && !given_.contains("--seccomp") &&
            !given_.contains("--add-seccomp-fd"))
            reading_.flag(Flaw::Kind::WayOut, place_,
                          "On older kernels a command can type into your terminal; add --new-session.");
        flagSecretVariables(reading_, variables_, "add --unsetenv {}, or --clearenv");
        flagOpenSockets(reading_, *shell_);
    }

    Reading& reading_;
    std::unique_ptr<ShellChannel> shell_;
    CommandVariables variables_;
    std::vector<std::string> option_; ///< the one being applied, with its operands
    Place place_;
    std::map<std::string, Place> given_;
    std::vector<std::string> lowers_; ///< of the next overlay, topmost first
    std::vector<RuleId> checked_;
};

} // namespace

std::size_t endOfBubblewrapOptions(const std::vector<ShellWord>& words) {
    std::size_t index = 1;
    while (index < words.size()) {
        const std::optional<std::size_t> count = operandCount(words[index].text);
        if (!count || index + *count >= words.size())
            break;
        index += *count + 1;
    }
    return index;
}

Channels readBubblewrap(Reading& reading) {
    if (!reading.options.file)
        throw Error("Bubblewrap has no settings file; name a file that holds its command line with --policy");
    const std::string file = reading.userFile({});
    const std::string text = reading.open(file, "user").value_or("");
    Channels channels;
    channels.push_back(BubblewrapMounter(reading).mountAll(
        readBubblewrapCommand(text, file, reading.machine, reading.directory)));
    return channels;
}

} // namespace grantscope
