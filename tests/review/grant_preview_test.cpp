#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/review/grant_preview.h"
#include "engine/secrets/secret_names.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <filesystem>
#include <set>
#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

class GrantPreviewTest : public QObject {
    Q_OBJECT

    static void furnish(const SyntheticHome& home) {
        for (const char* file :
             {"~/.config/git/config", "~/.config/gh/hosts.yml", "~/.config/gh/config.yml",
              "~/.config/slack/Cookies", "~/.config/app/deep/er/a b.toml", "~/.config/app/.env",
              "~/.config/NuGet/NuGet.Config", "~/.config/composer/auth.json",
              "~/.config/composer/config.json", "~/.ssh/id_rsa", "~/dotfiles/vimrc", "~/dotfiles/netrc",
              "~/.local/state/grantscope/x/log", "~/Documents/tax.pdf", "main.c"})
            home.write(file);
        home.write(globalFileName, R"({"read_deny_roots": ["~/.config/app/deep/private"]})");
        home.write("~/.config/app/deep/private/x");
        home.link("~/.netrc", "~/dotfiles/netrc");
        home.link("~/.config/app/inside", "../slack/Cookies");
        home.link("~/.config/app/outside", "~/Documents/tax.pdf");
        home.link("~/.config/app/key", "~/.ssh/id_rsa");
        home.link("~/.config/app/admitted", "~/.config/git/config");
        home.link("~/.config/app/dangling", "nowhere");
    }

    // Which of the home's files a real run can open, trying each by name.
    static std::set<std::string> openedByRun(const SyntheticHome& home, std::vector<std::string> call,
                                             bool write) {
        call.insert(call.end(), {"--no-relocate", "--", "sh", "-c",
                                 std::string(R"(for f; do (true )") + (write ? ">>" : "<") +
                                     R"( "$f") 2>/dev/null && echo "$f"; done; true)",
                                 "sh"});
        for (const auto& entry : std::filesystem::recursive_directory_iterator(home.home()))
            if (entry.is_regular_file())
                call.push_back(entry.path());
        const CapturedProcess run = home.cli(call);
        if (run.exitCode != 0)
            throw Error(run.errors);
        const std::vector<std::string_view> lines = splitText(trimmed(run.output), '\n');
        return {lines.begin(), lines.end()};
    }

private slots:
    void equalsWhatARealRunCanNewlyOpen_data() {
        QTest::addColumn<QString>("path");
        QTest::addColumn<bool>("write");
        for (const char* path :
             {"~/.config", "~/.config/app", "~/.config/gh/config.yml", "~/dotfiles", "~"}) {
            QTest::addRow("read %s", path) << path << false;
            QTest::addRow("write %s", path) << path << true;
        }
    }

    void equalsWhatARealRunCanNewlyOpen() {
        QFETCH(QString, path);
        QFETCH(bool, write);
        const SyntheticHome home;
        REQUIRE_OR_SKIP(home.cli({"run", "--", "true"}).exitCode == 0, "runs cannot start here");
        furnish(home);
        std::vector<std::string> call{"grant", "preview", "--json", path.toStdString()};
        if (write)
            call.emplace_back("--write");
        const Json preview = Json::parse(home.cli(call).output);
        std::vector<std::string> promised;
        for (const Json& exposed : preview.at(write ? "writable" : "readable"))
            if (targetKind(exposed) == FileKind::Regular)
                promised.push_back(exposed);

        const std::set<std::string> before = openedByRun(home, {"run"}, write);
        std::vector<std::string> gained;
        for (const std::string& file :
             openedByRun(home, {"run", write ? "--grant-write" : "--grant", path.toStdString()}, write))
            if (!before.contains(file))
                gained.push_back(file);
        QVERIFY(!gained.empty());
        QCOMPARE(joinText(promised, "\n"), joinText(gained, "\n"));
    }

    void namesSecretsRefusalsAndTools() {
        const SyntheticHome home;
        furnish(home);
        home.write("~/.config/app/node_modules/x/token");
        home.write("~/.config/secrets/token");
        QCOMPARE(::mkfifo(home.path("~/.config/app/pipe").c_str(), 0600), 0); // opening it would hang
        const GrantPreview preview =
            previewGrant(*home.policy(), home.path("~/.config"), Access::Read, publishedCensus());
        const auto shown = [&home](const auto& items) {
            std::vector<std::string> paths;
            paths.reserve(items.size());
            for (const auto& item : items)
                paths.push_back(home.machine().abbreviate(item.path));
            return joinText(paths, " ");
        };
        QCOMPARE(shown(denialsOf(home.machine(), preview.findings)),
                 "~/.config/app/.env ~/.config/secrets ~/.config/slack/Cookies");
        QCOMPARE(shown(preview.stillRefused),
                 "~/.config/app/deep/private ~/.config/composer/auth.json ~/.config/gh/hosts.yml");
        VERIFY_CONTAINS(shown(preview.diff.tools), "$HOME/.config/NuGet");
        QVERIFY(!preview.needsConfirmation);
    }

    void neverCallsTheWayToTheWorkspaceASecret() {
        SyntheticHome home;
        home.directory = home.makeDirectory("~/secrets/app");
        home.write("~/secrets/token");
        const GrantPreview preview = previewGrant(*home.policy(), home.home(), Access::Read, {});
        QCOMPARE(preview.findings.size(), 1U);
        QCOMPARE(preview.findings.front().path, home.path("~/secrets/token"));
    }

    void offersEachParentAndFlagsHome() {
        const SyntheticHome home;
        const std::vector<GrantChoice> choices = grantChoices(*home.policy(), home.path("~/a/b"));
        QCOMPARE(choices.at(1).path, home.path("~/a"));
        QVERIFY(!choices.at(1).needsConfirmation && choices.at(2).needsConfirmation &&
                choices.back().needsConfirmation);
        QCOMPARE(choices.back().path, "/");
    }

    void aLimitKeepsTheCountsAndACancelStops() {
        const SyntheticHome home;
        furnish(home);
        const auto preview = [&](const ScanOptions& options) {
            return previewGrant(*home.policy(), home.home(), Access::Read, {}, options);
        };
        const GrantPreview whole = preview({});
        const GrantPreview limited = preview({.listLimit = 3});
        QCOMPARE(limited.exposed.size(), 3U);
        QCOMPARE(limited.exposedCount, whole.exposed.size());
        const GrantPreview stopped = preview({.proceed = [](std::size_t seen) { return seen == 0; }});
        QVERIFY(stopped.cancelled && !whole.cancelled && stopped.exposedCount < whole.exposedCount);
    }

    void tellsSecretsFromHarmlessNames() {
        for (const char* name :
             {".env", ".env.local", "id_ed25519", "server.key", "api_key.txt", "access_token.json", "Cookies",
              "cookies.sqlite", "Login Data", "client_secret_1.json", "credentials", "vault.kdbx",
              ".bash_history", "caf\xE9.pem"})
            QVERIFY2(suspicionOfName(name).suspicion == Suspicion::Named, name);
        for (const char* name :
             {".env.example", "id_ed25519.pub", "keybindings.json", "tokenizer.json", "token.py", "monkey",
              "cacert.pem", "settings.json", "authors", "secretary.txt", "environment"})
            QVERIFY2(suspicionOfName(name).suspicion != Suspicion::Named, name);
    }
};

GRANTSCOPE_TEST(GrantPreviewTest)
#include "grant_preview_test.moc"
