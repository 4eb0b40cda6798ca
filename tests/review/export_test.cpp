#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/export.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <toml++/toml.h>

using namespace grantscope;
using namespace grantscope::test;

class ExportTest : public QObject {
    Q_OBJECT

    static constexpr std::array regressionFiles{"~/.config/git/config",
                                                "~/.cache/pip/x",
                                                "~/.config/composer/config.json",
                                                "~/.config/coursier/mirror.properties",
                                                "~/.config/swiftpm/configuration/registries.json",
                                                "~/.config/unlisted/token",
                                                "~/.cache/unlisted/token",
                                                "~/.config/composer/auth.json",
                                                "~/.config/gh/hosts.yml",
                                                "~/.config/coursier/credentials.properties",
                                                "~/.config/swiftpm/security/token"};

    // What the script prints under the real program, given the export.
    static std::string runExported(const SyntheticHome& home, const std::string& format,
                                   const std::string& program, const PolicyOptions& options,
                                   const std::string& script) {
        const std::string directory = home.makeDirectory(joinPath(home.outside(), format));
        const std::string file = joinPath(directory, "config.toml");
        saveExport(exportPolicy(*home.policy(options), format), {*home.policy(options), file});
        if (format == "bwrap")
            return home.shell(shellJoin({file, "sh", "-c", script}));
        // Under Bubblewrap 0.8, Codex does not start if its home lies inside its temporary directory.
        const std::string temporary = "TMPDIR=" + home.makeDirectory(joinPath(home.outside(), "t"));
        return home.shell(format == "srt" ? shellJoin({"env", temporary, program, "-s", file, "-c", script})
                                          : shellJoin({"env", temporary, "CODEX_HOME=" + directory, program,
                                                       "sandbox", "--", "sh", "-c", script}));
    }

    static std::string notesOf(const SyntheticHome& home, const Export& exported) {
        std::string text;
        for (const ExportNote& note : exported.notes)
            text += note.line(home.machine()) + '\n';
        return text;
    }

    static bool lists(const Json& list, const std::string& path) {
        return std::find(list.begin(), list.end(), Json(path)) != list.end();
    }

private slots:
    void codexGetsNoSurrogatePairsWhichTomlForbids() {
        const SyntheticHome home;
        home.write("~/e\U0001F600");
        VERIFY_CONTAINS(
            exportPolicy(*home.policy(withRoots(RootList::Read, {"~/e\U0001F600"})), "codex").text,
            "\"~/e\U0001F600\" = \"read\"");
    }

    void holdsUnderTheRealProgram_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"bwrap", "srt", "codex"})
            QTest::newRow(name) << name;
    }

    void holdsUnderTheRealProgram() {
        REQUIRE_SANDBOX();
        QFETCH(QString, name);
        const std::string format = name.toStdString();
        const std::optional<std::string> program = findProgram(Machine::current(), format);
        REQUIRE_OR_SKIP(program, "the program is not on PATH");
        SyntheticHome home;
        home.environment["PATH"] += ':' + parentPath(*program);
        if (const std::optional<std::string> node = findProgram(Machine::current(), "node"))
            home.environment["PATH"] += ':' + parentPath(*node);
        home.shell("git init -q .");
        std::string reads;
        for (const char* file : regressionFiles)
            reads +=
                "grep -qs dummy " + shellQuote(home.write(file, "# dummy\n")) + " && printf R || printf .; ";
        QCOMPARE(runExported(home, format, *program, {}, reads), "RRRRR......");
        QCOMPARE(
            runExported(home, format, *program, withRoots(RootList::Read, {"~/.config", "~/.cache"}), reads),
            "RRRRRRR....");

        home.write(globalFileName, "{}");
        home.write(".env");
        home.link("~/.config/hub", home.write("~/dotfiles/hub"));
        const PolicyOptions writing =
            withRoots(RootList::Deny, {".env"}, withRoots(RootList::Write, {"~/.config"}));
        QCOMPARE(runExported(home, format, *program, writing,
                             "exec 2>/dev/null; for f in new ~/.config/unlisted/new " +
                                 std::string(globalFileName) +
                                 " .git/hooks/pre-commit; do (echo x > $f) && printf W || printf .; done; "
                                 "grep -qs dummy .env ~/.config/hub || git status -s new"),
                 "WW..?? new\n");
        QCOMPARE(home.read(globalFileName), "{}");
    }

    void theScriptQuotesNamesAndWithholdsTheEnvironment() {
        REQUIRE_SANDBOX();
        SyntheticHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "bwrap"), "bubblewrap is not installed");
        const std::string odd = "~/it's $(touch pwned)\n\xE9";
        home.write(odd + "/file", "odd ");
        home.environment.insert({{"GITHUB_TOKEN", "dummy"}, {"TZ", "a b"}});
        QCOMPARE(runExported(home, "bwrap", "",
                             withRoots(RootList::Deny, {odd + "/x"}, withRoots(RootList::Read, {odd})),
                             R"(cat ~/it*/file; echo "$TZ/$GITHUB_TOKEN")"),
                 "odd a b/\n");
        QVERIFY(!home.exists("pwned"));
    }

    void harnReadsBackWithTheSameVerdicts() {
        const SyntheticHome home;
        for (const char* file : regressionFiles)
            home.write(file);
        const PolicyPtr policy =
            home.policy(withRoots(RootList::Deny, {".env"}, withRoots(RootList::Write, {"~/.config"})));
        const Export exported = exportPolicy(*policy, "harn");
        const Json sandbox = Json::parse(exported.text).at("process_sandbox");
        // Harn's own developer_toolchains would let a run write the host's caches.
        QCOMPARE(sandbox.at("presets").size(), 3U);
        QVERIFY(!lists(sandbox.at("presets"), "developer_toolchains"));
        QVERIFY(lists(sandbox.at("read_deny_roots"), home.path("~/.config/swiftpm/security")));
        QVERIFY(lists(sandbox.at("write_roots"), home.path("~/.config/unlisted")) &&
                !lists(sandbox.at("write_roots"), home.path("~/.config")));
        VERIFY_CONTAINS(notesOf(home, exported), "widened: ~/project/.env");
        VERIFY_CONTAINS(notesOf(home, exported), "lost: ~/.config: split");
        const PolicyPtr back = home.policy({.policyFile = home.write("~/harn.json", exported.text)});
        for (const char* file : regressionFiles)
            for (const Access access : {Access::Read, Access::Write})
                QVERIFY2(back->judge(home.path(file), access).admitted() ==
                             policy->judge(home.path(file), access).admitted(),
                         file);
    }

    void seatbeltPutsDenialsLastAndEscapes() {
        const SyntheticHome home;
        const std::string text =
            exportPolicy(*home.policy(withRoots(RootList::Read, {"~/.config", "/srv/a\"b\\c"})), "seatbelt")
                .text;
        VERIFY_CONTAINS(text, "(version 1)\n(deny default)\n");
        VERIFY_CONTAINS(text, "(allow file-read* (subpath \"/srv/a\\\"b\\\\c\"))");
        VERIFY_CONTAINS(text, R"((subpath "/System"))");
        QVERIFY(text.rfind("(allow ") < text.find("/.config/gh/hosts.yml") &&
                text.find("/.config/gh/hosts.yml") != std::string::npos);
    }

    void claudeCodeAndCodexHaveTheirShapes() {
        const SyntheticHome home;
        home.write("~/.config/gh/hosts.yml");
        const PolicyPtr policy = home.policy(withRoots(RootList::Read, {"~/.config"}));
        const Json sandbox = Json::parse(exportPolicy(*policy, "claude-code").text).at("sandbox");
        QVERIFY(sandbox.at("enabled") == true && sandbox.at("failIfUnavailable") == true);
        const Json& filesystem = sandbox.at("filesystem");
        QVERIFY(lists(filesystem.at("denyRead"), "~/") &&
                lists(filesystem.at("denyRead"), "~/.config/gh/hosts.yml"));
        QVERIFY(lists(filesystem.at("allowRead"), "~/.config") &&
                lists(filesystem.at("allowWrite"), "~/project"));

        const toml::table codex = toml::parse(exportPolicy(*policy, "codex").text);
        QCOMPARE(codex["permissions"]["grantscope"]["filesystem"]["~/.config/gh/hosts.yml"].value_or(
                     std::string()),
                 "deny");
        QVERIFY(!codex.contains("sandbox_mode"));
    }

    void noFormatKeepsAGrantUnderADenialOrAboveACeiling() {
        const SyntheticHome home;
        for (const char* name : {"~/closed/reopened", "~/wide/within-ceiling", "~/.rustup"})
            home.makeDirectory(name);
        PolicyOptions options = withRoots(RootList::Read, {"~/closed/reopened", "~/wide"},
                                          withRoots(RootList::Deny, {"~/closed"}));
        options.restrictFiles = {
            home.write("~/limit.json", R"({"read_roots": ["/usr", "~/closed", "~/wide/within-ceiling"]})")};
        for (const ExportFormat& format : exportFormats()) {
            const std::string text = exportPolicy(*home.policy(options), format.name).text;
            VERIFY_CONTAINS(text, "within-ceiling");
            for (const char* excluded : {"reopened", "/wide\"", "/.rustup", "\"developer_toolchains\""})
                QVERIFY2(!containsText(text, excluded), text.c_str());
        }
    }

    void aNameThatWouldBeAGlobErrsTowardsRefusing() {
        const SyntheticHome home;
        home.write("~/a/b/[id]");
        const Export exported =
            exportPolicy(*home.policy(withRoots(RootList::Deny, {"~/a/b/[id]"},
                                                withRoots(RootList::Read, {"~/a", "~/*"}))),
                         "srt");
        const Json filesystem = Json::parse(exported.text).at("filesystem");
        QVERIFY(lists(filesystem.at("denyRead"), home.path("~/a/b")) &&
                lists(filesystem.at("allowRead"), home.path("~/a")));
        QVERIFY(!containsText(exported.text, "*"));
        VERIFY_CONTAINS(notesOf(home, exported), "lost: ~/*");
        VERIFY_CONTAINS(notesOf(home, exported), "lost: ~/a/b: ");
    }

    void theCommandKeepsNotesOutOfTheFile() {
        const SyntheticHome home;
        const CapturedProcess result = home.cli({"policy", "export", "--format", "srt"});
        QVERIFY(Json::accept(result.output));
        VERIFY_CONTAINS(result.errors, "widened: /: ");
        const CapturedProcess unknown = home.cli({"policy", "export", "--format", "docker"});
        QCOMPARE(unknown.exitCode, 2);
        VERIFY_CONTAINS(unknown.errors, "seatbelt");
    }
};

GRANTSCOPE_TEST(ExportTest)
#include "export_test.moc"
