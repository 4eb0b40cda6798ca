#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <filesystem>
#include <set>

using namespace grantscope;
using namespace grantscope::test;

// Tokens are planted in files, variables and arguments. No command prints one, or writes one anywhere new.
class NoSecretShownTest : public QObject {
    Q_OBJECT

    using Words = std::vector<std::string>;

    static constexpr const char* mark = "plant3d";

    static std::set<std::string> plant(SyntheticHome& home) {
        home.environment["NPM_TOKEN"] = "plant3d-in-a-variable";
        home.environment["HTTPS_PROXY"] = "http://me:plant3d@127.0.0.1:9";
        home.write("deploy.sh", "cat ~/.config/acme/notes.txt && echo changed >> log.txt\n");
        home.write("~/.config/acme/notes.txt");
        home.write("a.json", "{}");
        home.write("b.json", R"({"read_roots": ["~/.config"], "pass_env": ["NPM_TOKEN"]})");
        home.shell("git init -q . && git remote add origin https://me:plant3d@a.test/x");
        return {home.path(".git/config"),
                home.write(".env", "API_TOKEN=plant3d\n"),
                home.write("~/.yarnrc.yml", "npmAuthToken: plant3d\n"),
                home.write("~/.config/other/settings.json", R"({"apiKey": "plant3d"})"),
                home.write("~/.ssh/id_rsa", "-----BEGIN PRIVATE KEY-----\nplant3d\n"),
                home.write("~/.claude/settings.json",
                           "{\n\"env\": {\"GITHUB_TOKEN\": \"plant3d\"},\n\"permissions\": {\"allow\": "
                           "[\"Bash(curl -H 'Authorization: Bearer plant3d' *)\"]},\n"
                           "\"sandbox\": {\"excludedCommands\": [\"deploy --token=plant3d\"]}\n}\n"),
                home.write("~/.codex/config.toml",
                           "sandbox_mode = \"read-only\"\n[mcp_servers.a.env]\nAPI_KEY = \"plant3d\"\n"),
                home.write("~/broken.toml", "api_key = \"plant3d\" oops\n"),
                home.write("~/broken.json", R"({"filesystem": {}, "token": "plant3d)"),
                home.write(
                    "~/box.sh",
                    "bwrap --ro-bind / / --setenv NPM_TOKEN plant3d-in-a-script deploy --token=plant3d\n")};
    }

    static std::vector<Words> calls() {
        const Words deploy{
            "--", "sh", "deploy.sh", "--token=plant3d", "--password", "plant3d", "plant3d-in-a-variable"};
        const auto with = [](Words words, const Words& more) {
            words.insert(words.end(), more.begin(), more.end());
            return words;
        };
        std::vector<Words> all{
            with({"run", "--events", "~/events.jsonl", "--env", "NPM_TOKEN", "--env", "MY_SECRET=plant3d"},
                 deploy),
            with({"run", "--watch", "trace"}, deploy),
            with({"run", "--dry-run", "--env", "NPM_TOKEN", "--env", "MY_SECRET=plant3d", "--allow-host",
                  "a.test"},
                 deploy),
            {"run", "--env", "MY SECRET=plant3d", "--", "true"},
            {"run", "sh", "--token=plant3d"},
            with({"learn", "--yes"}, deploy),
            with({"run"}, deploy),
            {"runs", "list"},
            {"runs", "show"},
            {"runs", "diff", "1", "2"},
            {"runs", "accept"},
            {"runs", "undo"},
            {"explain", ".env", "~/.ssh/id_rsa"},
            {"explain", "--host", "https://me:plant3d@a.test/"},
            {"table"},
            {"doctor"},
            {"cache", "clear"},
            {"toolchains", "list"},
            {"toolchains", "context"},
            {"toolchains", "reference"},
            {"toolchains", "validate", "~/.yarnrc.yml"},
            {"grant", "preview", "~"},
            {"grant", "add", "~/.config", "--deny-secrets", "--note", "for --token=plant3d"},
            {"grant", "add", "--env", "NPM_TOKEN", "--yes"},
            {"grant", "add", "--env", "NPM_TOKEN=plant3d"},
            {"policy", "save", "team"},
            {"policy", "diff", "a.json", "b.json"},
            {"policy", "report", "--output", "~/report.html"},
            {"grant", "remove", "~/.config"},
            with({"census", "add", "deploy"}, deploy),
            {"census", "add", "plain", "--", "sh", "-c", "cat .env; false"},
            {"census", "run", "~/census.json", "--only", "plain"},
            {"census", "show", "latest"},
            {"census", "check", "latest"},
            {"census", "derive", "latest"},
            {"census", "diff", "example", "latest"},
            {"census", "history"},
            {"census", "baseline", "first"},
            {"census", "remove", "plain"},
            {"snapshot", "save", "~/first.json", "--machine", "plant3d-in-a-variable"},
            {"snapshot", "save", "--name", "plant3d-in-a-variable", "--note", "with --token=plant3d"},
            {"snapshot", "save", "~/second.json", "--grant", "~"},
            {"snapshot", "diff", "~/first.json", "~/second.json"},
            {"snapshot", "diff", "~/broken.json", "~/second.json"},
            {"snapshot", "summary", "~", "--output", "~/summary.html"},
            {"audit"},
            {"audit", "--sarif", "~/audit.sarif"},
            {"audit", "--sandbox", "codex", "--accept", "~/.ssh", "--reason", "for --token=plant3d",
             "--until", "2099-01-01"},
            {"policy", "check", "--within", "~/broken.json"},
            {"policy", "lint", "--policy", "~/broken.toml"},
            {"policy", "lint", "--sandbox", "srt", "--policy", "~/broken.json"}};
        for (const char* format : {"harn", "bwrap", "srt", "codex", "claude-code", "seatbelt"})
            all.push_back({"policy", "export", "--format", format});
        for (const Words& sandbox : std::vector<Words>{
                 {}, {"--sandbox", "claude-code"}, {"--sandbox", "codex"}, {"--policy", "~/box.sh"}}) {
            for (const char* command : {"show", "lint", "report", "import"})
                all.push_back(with({"policy", command}, sandbox));
            all.push_back(with({"policy", "lint", "--sarif", "~/lint.sarif"}, sandbox));
            all.push_back(with({"policy", "check", "--within", "no-credentials", "--within", "no-network",
                                "--sarif", "~/check.sarif"},
                               sandbox));
            all.push_back(with({"audit", "--fix", "--dry-run"}, sandbox));
            all.push_back(with({"audit", "--fix"}, sandbox));
        }
        all.push_back({"policy", "export", "--format", "claude-code", "--merge", "~/.claude/settings.json"});
        return all;
    }

    // As the shell's completion lists them, so that a new command cannot be forgotten here.
    static std::set<Words> commandsOf(const SyntheticHome& home) {
        const auto offers = [&home](Words words) {
            words.insert(words.begin(), "--complete");
            words.emplace_back();
            const std::string output = home.cli(words).output;
            Words names;
            for (const std::string_view name : splitText(output, '\n'))
                if (!name.empty())
                    names.emplace_back(name);
            return names;
        };
        std::set<Words> commands;
        for (const std::string& first : offers({})) {
            const Words inner =
                containsText(home.cli({first, "--help"}).output, "Subcommands:") ? offers({first}) : Words();
            for (const std::string& second : inner)
                commands.insert({first, second});
            if (inner.empty())
                commands.insert({first});
        }
        return commands;
    }

private slots:
    void noCommandShowsOrStoresOne() {
        REQUIRE_SANDBOX();
        SyntheticHome home;
        const std::set<std::string> planted = plant(home);
        std::set<Words> untried = commandsOf(home);
        QVERIFY(untried.size() > 25);
        std::vector<std::string> leaks;
        for (const bool json : {false, true})
            for (Words words : calls()) {
                untried.erase({words[0]});
                untried.erase({words[0], words.back() == words[0] ? "" : words[1]});
                if (json)
                    words.insert(std::ranges::find(words, "--"), "--json");
                const CapturedProcess done = home.cli(words);
                const std::string printed = done.output + done.errors;
                for (const std::string_view line : splitText(printed, '\n'))
                    if (containsText(line, mark))
                        leaks.push_back(shellJoin(words) + " printed " + std::string(line));
            }
        for (const Words& command : untried)
            leaks.push_back("never tried: " + shellJoin(command));

        std::size_t written = 0;
        const std::string state = home.machine().ownHome(XdgHome::State);
        for (const auto& entry : std::filesystem::recursive_directory_iterator(home.outside())) {
            const std::string path = entry.path();
            if (!entry.is_regular_file() || planted.contains(path))
                continue;
            written += isWithin(path, state) ? 1 : 0;
            // What Undo would put back is a backup too.
            const bool isBackup =
                isWithin(path, state) && (containsText(path, "/backups/") || containsText(path, "/kept/"));
            const bool isPrivate = (entry.status().permissions() & (std::filesystem::perms::group_all |
                                                                    std::filesystem::perms::others_all)) ==
                                   std::filesystem::perms::none;
            if (containsText(readFile(path, 64 * mebibyte), mark) && !(isBackup && isPrivate))
                leaks.push_back("stored in " + path);
        }
        QVERIFY(written > 5);
        for (const std::string& leak : leaks)
            qWarning("%s", leak.c_str());
        QVERIFY(leaks.empty());
    }
};

GRANTSCOPE_TEST(NoSecretShownTest)
#include "no_secret_shown_test.moc"
