#include "engine/secrets/store_search.h"

#include "engine/base/process.h"
#include "engine/base/resolve.h"
#include "engine/secrets/credentials.h"
#include "engine/secrets/lazy_regex.h"

#include <sys/stat.h>

namespace grantscope {
namespace {

bool hasContent(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           operatorCouldRead(path);
}

class StoreSearch {
public:
    StoreSearch(const Machine& machine, const Credential& credential, SecretLedger& ledger)
        : machine_(machine), credential_(credential), publicNames_(credential.publicNames), ledger_(ledger) {}

    /// Denying a store does not protect what a link leads to, so each such place is a store by itself.
    void search(const std::string& path) {
        pending_.push_back({path, {}});
        while (!pending_.empty()) {
            const Name name = std::move(pending_.back());
            pending_.pop_back();
            searchOne(name);
        }
    }

private:
    struct Name {
        std::string path;
        std::string linkedFrom;
    };

    void searchOne(const Name& name) {
        const FileKind kind = targetKind(name.path);
        if (const int cause = errno; kind == FileKind::Unknown)
            return ledger_.recordGap({realPath(name.path), cause});
        if (kind != FileKind::Regular && kind != FileKind::Directory)
            return;
        const std::string real = realPath(name.path);
        if (machine_.isHomeOrAbove(real) || (real == name.path && !ledger_.stores.insert(real).second))
            return;
        if (real != name.path)
            pending_.push_back({real, name.path});
        Secret store{name.path, Certainty::Holds, credential_.holds(), 0, name.linkedFrom, true};
        if (kind == FileKind::Directory)
            store.files = filesIn(name.path, real);
        if (kind == FileKind::Directory ? store.files.empty() : !hasContent(real))
            return;
        // Every machine has the system's stores, so those count only where a secret is seen.
        const auto showsSecret = [](const std::string& file) {
            return examineFile(file, Suspicion::Named).seen.has_value();
        };
        if (credential_.path.starts_with('/') && !showsSecret(real) &&
            std::ranges::none_of(store.files, showsSecret))
            store.certainty = Certainty::MayHold;
        ledger_.record(std::move(store));
    }

    std::vector<std::string> filesIn(const std::string& directory, const std::string& real) {
        std::vector<std::string> files;
        const auto visit = [&](const TreeEntry& entry, bool /*state*/) -> std::optional<bool> {
            const std::string path = entry.path();
            const bool isPublic = !credential_.publicNames.empty() && publicNames_.matchesAll(entry.name);
            if (entry.isDirectory())
                return !isPublic && credential_.isEnteredAt(entry.depth) ? std::optional(true) : std::nullopt;
            if (isPublic &&
                (targetKind(path) != FileKind::Regular || !examineFile(path, Suspicion::Settings).seen))
                return std::nullopt;
            if (entry.kind == FileKind::Link && !followLink(path, real))
                return std::nullopt;
            if (const int cause = (errno = 0, targetKind(path) == FileKind::Unknown ? errno : 0); cause != 0)
                ledger_.recordGap({realPath(path), cause}, true);
            else if (hasContent(path))
                files.push_back(path);
            return std::nullopt;
        };
        ledger_.walk.walk(directory, true, visit, [&](const Gap& gap, bool /*state*/) {
            ledger_.recordGap({realPath(gap.path), gap.cause}, true);
            // Whatever is in it lies beneath this path, and is at least as open.
            if (operatorCouldRead(gap.path))
                files.push_back(gap.path);
            return DirectoryEntries();
        });
        return files;
    }

    // False for a link to a program, such as gcloud's to python3, which is no secret.
    bool followLink(const std::string& link, const std::string& realStore) {
        std::string target = realPath(link);
        const std::string directory = baseName(parentPath(target));
        if ((directory == "bin" || directory == "sbin") && isExecutableFile(target))
            return false;
        if (!isWithin(target, realStore) && !isWithin(realStore, target) && target != "/tmp" &&
            !isWithin(target, "/dev"))
            pending_.push_back({std::move(target), link});
        return true;
    }

    const Machine& machine_;
    const Credential& credential_;
    LazyRegex publicNames_;
    SecretLedger& ledger_;
    std::vector<Name> pending_;
};

} // namespace

void searchStores(const Machine& machine, SecretLedger& ledger) {
    std::vector<CredentialPlace> places = credentialPlaces(machine);
    std::ranges::sort(places, comesBeforeInTree, &CredentialPlace::path);
    for (const CredentialPlace& place : places) {
        const std::string path = isWithin(place.path, machine.home())
                                     ? rebasePath(place.path, machine.home(), machine.realHome())
                                     : place.path;
        // One store may lie in another, as ~/.kube/config does in ~/.kube. The outer one stands for both.
        if (!ledger.isInStore(path))
            StoreSearch(machine, *place.credential, ledger).search(path);
    }
}

} // namespace grantscope
