#include "engine/actions/backups.h"
#include "engine/actions/file_edit.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

class FileEditTest : public QObject {
    Q_OBJECT

    static constexpr const char* srtSettings = "~/.srt-settings.json";
    static inline const std::string dummyToken = "ghp_" + std::string("Dummy0Token1Value2For3Tests4Only5abc");

    static std::string exposeSsh(const SyntheticHome& home, const std::string& hosts = "") {
        home.write("~/.ssh/id_ed25519");
        return home.write(srtSettings,
                          "{\n\"filesystem\": {\"denyRead\": [], \"allowWrite\": [], \"denyWrite\": []},\n"
                          "\"network\": {\"deniedDomains\": [], \"allowedDomains\": [\n" +
                              hosts + "\"a.test\"]}\n}\n");
    }

    static CapturedProcess fix(const SyntheticHome& home) {
        return home.cli({"audit", "--sandbox", "srt", "--fix"});
    }

    static struct stat statusOf(const std::string& path) {
        struct stat status {};
        ::stat(path.c_str(), &status);
        return status;
    }

    static SavedEdit saveText(const SyntheticHome& home, const PolicyPtr& policy, std::string_view name,
                              const std::string& text) {
        return editFile(home.machine(), {*policy, home.path(name)},
                        {[&text](const FileText& /*present*/) { return text; }});
    }

private slots:
    void aBackupIsPrivateAndOutsideTheProject() {
        const SyntheticHome home;
        const std::string before = dumpJson({{"env", {{"GITHUB_TOKEN", dummyToken}}}});
        const std::string file = home.write(".claude/settings.local.json", before);
        const std::vector<std::string> merge{"policy", "export", "--format", "claude-code", "--merge", file};
        std::vector<std::string> asJson = merge;
        asJson.insert(asJson.end(), {"--dry-run", "--json"});
        const std::string previewed = home.cli(asJson).output;
        VERIFY_CONTAINS(previewed, "GITHUB_TOKEN");
        QVERIFY(!containsText(previewed, dummyToken));

        const std::string output = home.cli(merge).output;
        QVERIFY(!containsText(output, dummyToken));
        VERIFY_CONTAINS(home.read(file), dummyToken);
        const std::string backup = backupsOf(home.machine(), file).at(0);
        VERIFY_CONTAINS(output, home.machine().abbreviate(backup));
        QCOMPARE(statusOf(backup).st_mode & ACCESSPERMS, 0600U);
        QCOMPARE(listDirectory(parentPath(file)).size(), 1U);
        QCOMPARE(home.cli({"explain", "--grant", "~", backup}).exitCode, 1);

        saveText(home, home.policy(), file, "{}");
        QCOMPARE(home.read(backup), before);
    }

    void theOldestBackupsGo() {
        const SyntheticHome home;
        const PolicyPtr policy = home.policy();
        for (std::size_t round = 0; round < backupsKeptPerFile + 5; ++round)
            saveText(home, policy, "~/a.json", std::to_string(round));
        const std::vector<std::string> kept = backupsOf(home.machine(), home.path("~/a.json"));
        QCOMPARE(kept.size(), backupsKeptPerFile);
        QCOMPARE(home.read(kept.front()), "4");

        const std::string directory = backupDirectory(home.machine());
        for (std::size_t number = 0; number < backupsKeptInAll; ++number)
            home.write(fmt::format("{}/20200101T000000.{:06}Z-00000000-old", directory, number));
        saveText(home, policy, "~/a.json", "last");
        QCOMPARE(listDirectory(directory).size(), backupsKeptInAll);
        QCOMPARE(backupsOf(home.machine(), home.path("~/a.json")).size(), backupsKeptPerFile);
    }

    void aSaveKeepsTheOwnerAndTheMode() {
        const SyntheticHome home;
        const std::string file = exposeSsh(home);
        const uid_t owner = ::geteuid() == 0 ? 12345 : ::geteuid();
        QCOMPARE(::chown(file.c_str(), owner, static_cast<gid_t>(-1)), 0);
        ::chmod(file.c_str(), 0640);
        QCOMPARE(fix(home).exitCode, 0);
        VERIFY_CONTAINS(home.read(file), ".ssh");
        QCOMPARE(statusOf(file).st_uid, owner);
        QCOMPARE(statusOf(file).st_mode & ACCESSPERMS, 0640U);
    }

    void whatASaveMakesBelongsToTheOwnerOfHome() {
        const SyntheticHome home;
        const std::string file = exposeSsh(home);
        const uid_t owner = ::geteuid() == 0 ? 12345 : ::geteuid();
        QCOMPARE(::chown(home.home().c_str(), owner, static_cast<gid_t>(-1)), 0);
        QCOMPARE(fix(home).exitCode, 0);
        QCOMPARE(statusOf(backupsOf(home.machine(), file).at(0)).st_uid, owner);
        QCOMPARE(statusOf(home.path("~/.local")).st_uid, owner);
    }

    void aReadOnlyOrLinkedFileIsRefused() {
        const SyntheticHome home;
        const std::string before = home.read(exposeSsh(home));
        home.shell("chmod 444 ~/.srt-settings.json");
        VERIFY_CONTAINS(fix(home).errors, "read-only (mode 0444)");
        home.shell("chmod 644 ~/.srt-settings.json; ln ~/.srt-settings.json ~/twin");
        VERIFY_CONTAINS(fix(home).errors, "2 hard links");
        VERIFY_CONTAINS(home.cli({"policy", "export", "--format", "srt", "--output", "~/twin"}).errors,
                        "2 hard links");
        QCOMPARE(home.read(srtSettings), before);
        home.shell("rm ~/twin");
        QCOMPARE(fix(home).exitCode, 0);
    }

    void aPreviewOfLongSettingsIsShort() {
        const SyntheticHome home;
        std::string hosts;
        for (int number = 0; number < 1100; ++number)
            hosts += fmt::format("\"h{}.test\",\n", number);
        exposeSsh(home, hosts);
        const std::string preview = home.cli({"audit", "--sandbox", "srt", "--fix", "--dry-run"}).output;
        VERIFY_CONTAINS(preview, "~/.ssh");
        QVERIFY2(splitText(preview, '\n').size() < 20, preview.c_str());
    }

    void undoRestoresOrRemovesButNeverOverwrites() {
        const SyntheticHome home;
        const PolicyPtr policy = home.policy();
        const SavedEdit made = saveText(home, policy, "~/a", "one");
        const SavedEdit changed = saveText(home, policy, "~/a", "two");
        VERIFY_CONTAINS(errorOf([&] { undoEdit(made, *policy); }), "changed meanwhile");
        undoEdit(changed, *policy);
        QCOMPARE(home.read("~/a"), "one");
        undoEdit(made, *policy);
        QVERIFY(!home.exists("~/a"));
    }

    void aTextThatDoesNotParseIsNotSaved() {
        const SyntheticHome home;
        const std::string file = home.write("~/p.json", "{}");
        const FileEdit breaking{[](const FileText& /*present*/) { return "{"; },
                                [&file](const std::string& text) { parseLayer(text, file); }};
        VERIFY_CONTAINS(errorOf([&] {
                            editFile(home.machine(), {*home.policy(), file}, breaking);
                        }),
                        "p.json:1");
        QCOMPARE(home.read(file), "{}");
    }

    void aNullListOfToolsIsEdited() {
        const SyntheticHome home;
        const std::string file = home.write("~/.config/grantscope/census.json", R"({"tools": null})");
        QCOMPARE(home.cli({"census", "add", "mine", "--", "true"}).errors, "");
        QCOMPARE(Json::parse(home.read(file)).at("tools").at(0).at("name"), "mine");
    }

    void aSavedNoteHoldsNoSecret() {
        const SyntheticHome home;
        home.cli({"grant", "add", "--global", "~/docs", "--note", "deploy.sh --token=" + dummyToken});
        VERIFY_CONTAINS(home.read(globalFileName), "deploy.sh");
        QVERIFY(!containsText(home.read(globalFileName), dummyToken));
    }
};

GRANTSCOPE_TEST(FileEditTest)
#include "file_edit_test.moc"
