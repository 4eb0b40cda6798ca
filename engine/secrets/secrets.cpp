#include "engine/secrets/secrets.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/preset.h"
#include "engine/secrets/secret_names.h"
#include "engine/secrets/secret_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace grantscope {
namespace {

// A run has the operator's rights, and can give itself back the mode of a file that the operator owns.
bool operatorCouldRead(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 &&
           (status.st_uid == ::geteuid() || ::access(path.c_str(), R_OK) == 0);
}

class SecretFinder {
public:
    SecretFinder(const PolicyView& policy, const WalkProgress& progress)
        : policy_(policy), machine_(policy.machine()), walk_(policy, progress) {
        for (const std::string& store : packageStores())
            skipped_.insert(realPath(machine_.locateForTool(store)));
        skipped_.insert(systemDirectories().begin(), systemDirectories().end());
    }

    SecretSearch find(SecretScope scope) {
        checkKnownPlaces();
        if (const std::optional<std::string>& workspace = policy_.workspace())
            search(*workspace);
        if (scope == SecretScope::Everywhere) {
            search(machine_.realHome());
            for (const std::string& path : policy_.boundaries())
                if (isRootOutsideHome(path))
                    search(path);
        }
        for (const Gap& gap : walk_.gaps())
            if (policy_.reachAt(gap.path) != Reach::None)
                found_.gaps.push_back(machine_.abbreviate(gap.path) +
                                      " could not be listed, so it was not searched.");
        if (filesRead_ > secretFileLimit)
            found_.gaps.push_back(fmt::format(
                "Only the first {} candidate files were read; the rest are judged by their names.",
                secretFileLimit));
        std::ranges::sort(found_.secrets, {}, [](const ReachableSecret& secret) {
            return std::tie(secret.certainty, secret.path);
        });
        return std::move(found_);
    }

private:
    void checkKnownPlaces() {
        for (const Credential& credential : credentialDenylist())
            if (const std::optional<std::string> path = locateListedPath(machine_, credential.path))
                for (const std::string& place : std::set{*path, machine_.relocate(*path)})
                    checkCredential(place, credential.reason.substr(0, credential.reason.find(';')));
        for (const SecretHolder& holder : secretHolders())
            inspect(machine_.locateForTool(holder.path), holder.holds, true);
        for (const std::string& file : settingsFiles())
            inspect(machine_.locateForTool(file), {}, true);
    }

    void checkCredential(const std::string& path, std::string_view holds) {
        const FileKind kind = targetKind(path);
        if ((kind != FileKind::Regular && kind != FileKind::Directory) || !operatorCouldRead(path))
            return;
        if (!policy_.judge(path, Access::Read).admitted()) {
            if (listed_.insert(realPath(path)).second)
                found_.refusedCredentials.push_back(path);
        } else if (kind == FileKind::Regular) {
            inspect(path, holds, true);
        } else {
            inspectCredentialDirectory(path, holds);
        }
    }

    // One row stands for all of it, since that is what the operator would deny.
    void inspectCredentialDirectory(const std::string& path, std::string_view holds) {
        const std::string real = realPath(path);
        if (!skipped_.insert(real).second)
            return;
        bool anyFile = false;
        bool anySecret = false;
        walk_.walk(real, [&](const WalkedEntry& walked) {
            if (walked.reach != Reach::None && walked.entry.kind != FileKind::Directory && !anySecret) {
                anyFile = true;
                anySecret = policy_.judge(walked.path(), Access::Read).admitted() && read(walked.path());
            }
            return !anySecret;
        });
        if (anyFile)
            record({.path = path,
                    .certainty = anySecret ? Certainty::Holds : Certainty::MayHold,
                    .holds = std::string(holds),
                    .knownFile = true});
    }

    bool isRootOutsideHome(const std::string& path) const {
        const auto holdsIt = [&path](const std::string& directory) { return isWithin(path, directory); };
        const Ruling ruling = policy_.judgeReal(path, Access::Read);
        return ruling.admitted() && ruling.reason != Reason::Private && ruling.rule != nullptr &&
               ruling.rule->real == path && !machine_.isHomeOrAbove(path) && !holdsIt(machine_.realHome()) &&
               std::ranges::none_of(systemDirectories(), holdsIt);
    }

    void search(const std::string& root) {
        if (!skipped_.insert(root).second)
            return;
        if (fileKind(root) != FileKind::Directory)
            return inspectByName(root, baseName(root));
        walk_.walk(root, [this](const WalkedEntry& walked) {
            if (walked.entry.kind == FileKind::Directory)
                return (walked.reach != Reach::None || walked.varies) && isWorthEntering(walked);
            if (walked.reach != Reach::None)
                inspectByName(walked.path(), walked.entry.name);
            return false;
        });
    }

    bool isWorthEntering(const WalkedEntry& walked) {
        const std::string path = walked.path();
        if (walked.entry.name == ".git") { // a remote's address can carry a token
            inspect(joinPath(path, "config"), {}, false);
            return false;
        }
        if (holdsPackages(walked.entry.name) || fileKind(joinPath(path, "CACHEDIR.TAG")) == FileKind::Regular)
            return false;
        // Marking the roots that the walk passes keeps them from being searched twice.
        return walked.varies ? skipped_.insert(path).second : !skipped_.contains(path);
    }

    void inspectByName(const std::string& path, std::string_view name) {
        const std::optional<std::string_view> suggested = secretInName(name);
        if (suggested || namesSettings(name))
            inspect(path, suggested.value_or(""), false);
    }

    // With nothing that it `mayHold`, a file is listed only if a secret is seen in it.
    void inspect(const std::string& path, std::string_view mayHold, bool knownFile) {
        if (targetKind(path) != FileKind::Regular || !policy_.judge(path, Access::Read).admitted() ||
            !operatorCouldRead(path))
            return;
        if (const std::optional<SecretSighting> seen = read(path))
            record({.path = path,
                    .certainty = Certainty::Holds,
                    .holds = std::string(seen->holds),
                    .line = seen->line,
                    .knownFile = knownFile});
        else if (!mayHold.empty())
            record({.path = path, .holds = std::string(mayHold), .knownFile = knownFile});
    }

    std::optional<SecretSighting> read(const std::string& path) {
        return ++filesRead_ <= secretFileLimit ? secretInFile(path) : std::nullopt;
    }

    void record(ReachableSecret secret) {
        if (!listed_.insert(realPath(secret.path)).second)
            return;
        if (const Rule* rule = policy_.judge(secret.path, Access::Read).rule) {
            secret.rule = rule->path;
            secret.source = rule->source;
        }
        found_.secrets.push_back(std::move(secret));
    }

    const PolicyView& policy_;
    const Machine& machine_;
    ReachWalk walk_;
    std::set<std::string> skipped_; ///< real directories that need no search, or have had theirs
    std::set<std::string> listed_;  ///< real, so that a file with two names has one row
    std::size_t filesRead_ = 0;
    SecretSearch found_;
};

} // namespace

std::string_view nameOf(Certainty certainty) {
    return certainty == Certainty::Holds ? "holds" : "may-hold";
}

std::string_view wordsFor(Certainty certainty) {
    return certainty == Certainty::Holds ? "holds a secret" : "may hold one";
}

std::string ReachableSecret::what() const {
    return line == 0 ? holds : fmt::format("{}, on line {}", holds, line);
}

std::size_t SecretSearch::count(Certainty certainty) const {
    return static_cast<std::size_t>(std::ranges::count(secrets, certainty, &ReachableSecret::certainty));
}

SecretSearch findSecrets(const PolicyView& policy, SecretScope scope, const WalkProgress& progress) {
    return SecretFinder(policy, progress).find(scope);
}

std::string summaryOf(const SecretSearch& search) {
    const std::size_t certain = search.count(Certainty::Holds);
    const std::size_t possible = search.count(Certainty::MayHold);
    if (certain == 0 && possible == 0)
        return "No secret was found that a run can read.";
    if (certain == 0)
        return fmt::format("No secret was seen, but a run can read {} that may hold one.",
                           counted(possible, "file"));
    return fmt::format("A run can read {} that {}{}.", counted(certain, "file"),
                       certain == 1 ? "holds a secret" : "hold secrets",
                       possible == 0 ? "" : fmt::format(", and {} more that may", possible));
}

} // namespace grantscope
