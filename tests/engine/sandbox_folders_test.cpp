#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/test.h"

#include <map>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

namespace {

using FolderUses = std::map<std::string, std::set<std::string>>;

FolderUses includesAmongSandboxFolders() {
    constexpr std::string_view prefix = "#include \"engine/sandbox/";
    const std::string top = sourceFile("engine/sandbox");
    FolderUses uses;
    for (const DirectoryEntry& folder : listDirectory(top))
        for (const DirectoryEntry& file : listDirectory(joinPath(top, folder.name))) {
            const std::string text = readFile(joinPath(top, folder.name + '/' + file.name), mebibyte);
            for (std::string_view line : splitText(text, '\n')) {
                if (!line.starts_with(prefix))
                    continue;
                line.remove_prefix(prefix.size());
                if (const std::string_view used = line.substr(0, line.find('/')); used != folder.name)
                    uses[folder.name].emplace(used);
            }
        }
    return uses;
}

// Takes away the folders that use none of the rest, until only cycles and their users are left.
std::string foldersCaughtInCycles(FolderUses uses) {
    const auto remains = [&uses](const std::string& folder) { return uses.contains(folder); };
    while (std::erase_if(
               uses, [&](const auto& entry) { return std::ranges::none_of(entry.second, remains); }) > 0) {
    }
    std::string caught;
    for (const auto& [folder, used] : uses)
        caught += folder + ' ';
    return caught;
}

} // namespace

class SandboxFoldersTest : public QObject {
    Q_OBJECT

private slots:
    void formNoCycle() {
        FolderUses uses = includesAmongSandboxFolders();
        QCOMPARE(foldersCaughtInCycles(uses), "");
        uses["plan"].insert("supervise");
        VERIFY_CONTAINS(foldersCaughtInCycles(uses), "plan");
    }
};

GRANTSCOPE_TEST(SandboxFoldersTest)
#include "sandbox_folders_test.moc"
