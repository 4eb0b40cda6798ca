#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

using namespace grantscope;
using namespace grantscope::test;

// The files and commands of docs/ci.md, taken from the page itself, on a checkout such as a runner makes.
class CiPageTest : public QObject {
    Q_OBJECT

    static constexpr const char* token = "ZHVtbXktcnVubmVyLXRva2VuLTAxMjM0NTY3ODk";

    static std::vector<std::string> blocksOf(const std::string& language) {
        const std::string page = readFile(sourceFile("docs/ci.md"), mebibyte);
        const std::string fence = "\n```" + language + '\n';
        std::vector<std::string> blocks;
        for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
            at += fence.size();
            blocks.push_back(page.substr(at, page.find("```", at) - at));
        }
        return blocks;
    }

    /// A repository with the page's two files, and a runner that has checked out a change to it.
    class Runner : public SyntheticHome {
    public:
        explicit Runner(const std::string& change) {
            hasNpm = borrow("npm");
            environment["PATH"].insert(0, parentPath(cliProgram()) + ':');
            environment.insert({{"RUNNER_TEMP", makeDirectory("~/temp")},
                                {"TMPDIR", makeDirectory(outside() + "/tmp")},
                                {"GITHUB_BASE_REF", "main"},
                                {"GITHUB_REF_NAME", "7/merge"},
                                {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"},
                                {"CI_PROJECT_URL", "https://git.invalid/team/project"}});
            const std::string origin = outside() + "/origin";
            write(origin + "/ci/policy.json", blocksOf("json").at(0));
            write(origin + "/ci/ceiling.json", blocksOf("json").at(1));
            write(origin + "/Makefile", "check:\n\tsh check.sh\n");
            write(origin + "/check.sh", "git log --format=%s > built && git config --list >> built\n");
            write(origin + "/package.json", R"({"scripts": {"test": "echo tested > built"}})");
            write(origin + "/.npmrc", "update-notifier=false\n");
            write("~/.aws/credentials");
            write("~/data/file");
            shell(fmt::format(R"(
                commit() {{ git add -A; git -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m "$1"; }}
                (cd {0}; git init -q -b main; commit first; commit second; git checkout -q -b change; {1}; commit change)
                git init -q; git remote add origin file://{0}
                git fetch -q --depth 1 origin +refs/heads/change:refs/remotes/pull/7/merge
                git checkout -q --detach refs/remotes/pull/7/merge
                test -e .git/shallow; ! git rev-parse -q --verify main)",
                              origin, change));
        }

        CapturedProcess script(const std::string& text) const {
            return captureProcess(
                {.argv = {"/bin/sh", "-ec", text}, .environment = environment, .directory = directory}, {},
                std::chrono::minutes(2));
        }

        /// Gives the first step that fails, or else the last.
        CapturedProcess gitHubJob() const {
            shell(fmt::format(
                "f=~/temp/git-credentials-0f3a.config; git config includeIf.gitdir:$PWD/.git.path $f;"
                "git config -f $f http.https://git.invalid/.extraheader 'AUTHORIZATION: basic {}'",
                token));
            CapturedProcess last;
            for (const YAML::Node& step : YAML::Load(blocksOf("yaml").at(0))["jobs"]["policy"]["steps"])
                if (step["run"] && (last = script(step["run"].as<std::string>())).exitCode != 0)
                    break;
            return last;
        }

        CapturedProcess gitLabJob() const {
            // The address has the job's token, and Git takes it for the local repository.
            const std::string address =
                fmt::format("https://gitlab-ci-token:{}@git.invalid/team/project.git", token);
            shell(fmt::format("git remote set-url origin {0}; git config -f ~/temp/runner.conf "
                              "url.file://{1}/origin.insteadOf {0};"
                              "git config include.path ~/temp/runner.conf",
                              address, outside()));
            return script(joinText(
                YAML::Load(blocksOf("yaml").at(1))["sandbox-policy"]["script"].as<std::vector<std::string>>(),
                "\n"));
        }

        bool hasNpm = false;
    };

    static std::string withEntry(const std::string& entry) {
        return fmt::format(R"(sed -i 's|"version": 1,|&\n{},|' ci/policy.json)", entry);
    }

private slots:
    void theJobsJudgeAChange_data() {
        QTest::addColumn<bool>("onGitLab");
        QTest::addColumn<QString>("change");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("said");
        const std::string beyond = withEntry(R"("read_roots": ["~/.config/acme"])");
        for (const bool onGitLab : {false, true}) {
            const auto row = [onGitLab](const char* name, const std::string& change, int status,
                                        const char* said = "") {
                QTest::addRow("%s: %s", onGitLab ? "GitLab" : "GitHub", name)
                    << onGitLab << QString::fromStdString(change) << status << said;
            };
            row("only closes", R"(sed -i 's|"\*\*/.env"|&, "**/*.key", "~/.cargo"|' ci/policy.json)", 0);
            row("npm with no ~/.npmrc", "echo npm test > check.sh", 0);
            row("edits the ceiling too", beyond + "; echo {} > ci/ceiling.json", 1, "acme");
            row("opens within the ceiling", withEntry(R"("read_roots": ["~/data"])"), 1, "~/data");
            row("tries a credential", "echo 'cat ~/.aws/credentials; true' > check.sh", 1,
                R"("reason":"credential")");
            if (onGitLab)
                continue;
            row("drops a denial", R"(sed -i 's|"\*\*/.env"||' ci/policy.json)", 1, "**/.env");
            row("commits a secret", fmt::format("echo _authToken={} >> .npmrc", token), 1, "secret-file");
            row("breaks the build", "echo false > check.sh", 2, "Error 1");
        }
    }
    void theJobsJudgeAChange() {
        QFETCH(bool, onGitLab);
        QFETCH(QString, change);
        QFETCH(int, status);
        QFETCH(QString, said);
        if (onGitLab)
            REQUIRE_LANDLOCK();
        else
            REQUIRE_SANDBOX();
        const Runner runner(change.toStdString());
        REQUIRE_OR_SKIP(runner.hasNpm, "npm is not installed");
        const CapturedProcess job = onGitLab ? runner.gitLabJob() : runner.gitHubJob();
        const std::string log = job.output + job.errors;
        QVERIFY2(job.exitCode == status, log.c_str());
        VERIFY_CONTAINS(log, said.toStdString());
        QVERIFY(!containsText(log, token));
        if (status == 0)
            QVERIFY(!runner.read("built").empty() && !containsText(runner.read("built"), token));
        if (said != "acme")
            return;
        const Json sarif = Json::parse(runner.read(onGitLab ? "check.sarif" : "~/temp/sarif/check.sarif"));
        const Json& place = sarif.at("/runs/0/results/0/locations/0/physicalLocation"_json_pointer);
        QCOMPARE(place.at("artifactLocation").value("uri", ""), "ci/policy.json");
        QCOMPARE(place.at("region").value("startLine", 0), 2);
    }

    void theOtherChecksRun() {
        REQUIRE_SANDBOX();
        const Runner runner("true");
        runner.shell("rm -r ~/.aws; grantscope census run --only git,make ci/census.json");
        const std::string commands = joinText(blocksOf("sh"), "\n");
        const CapturedProcess passing = runner.script(commands);
        QVERIFY2(passing.exitCode == 0 && runner.exists("~/changes.html"),
                 (passing.output + passing.errors).c_str());
        runner.write("~/.aws/credentials");
        QCOMPARE(runner.script(commands).exitCode, 1);
    }

    void theWorkflowPassesActionlint() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("actionlint"),
                        "actionlint is not installed; installer/setup needs micromamba for it");
        const std::string workflow = blocksOf("yaml").at(0);
        home.write("sound.yml", workflow);
        home.write("broken.yml", replaceEvery(workflow, "runner.temp", "runner.tmp"));
        QCOMPARE(home.shell("actionlint sound.yml"), "");
        VERIFY_CONTAINS(errorOf([&home] { home.shell("actionlint broken.yml"); }), "tmp");
    }
};

GRANTSCOPE_TEST(CiPageTest)
#include "ci_page_test.moc"
