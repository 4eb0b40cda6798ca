#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/report.h"
#include "engine/sandbox/ask/question.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <fmt/format.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

// The built command on a machine that has /etc/grantscope/restrict.json: a mount namespace with an /etc of
// its own.
class MachineRestrictionTest : public QObject {
    Q_OBJECT

    static constexpr const char* file = "/etc/grantscope/restrict.json";
    static constexpr const char* ceiling = R"({
        "presets": ["system_runtime", "developer_toolchains", "developer_extras", "user_temp"],
        "read_roots": ["~/open"], "write_roots": ["~/project"], "read_deny_roots": ["~/open/denied"],
        "env": ["LISTED"], "allow_hosts": ["listed.invalid"]})";

    class Administered : public SyntheticHome {
    public:
        explicit Administered(std::string_view restriction = ceiling) {
            write(etc("passwd"), fmt::format("ann:x:{}:{}::{}:/bin/sh\n", ::getuid(), ::getgid(), home()));
            write(etc("group"), fmt::format("ann:x:{}:\n", ::getgid()));
            if (!restriction.empty())
                write(etc("grantscope/restrict.json"), restriction);
            write("~/open/file", "admitted\n");
            write("~/open/denied", "beyond\n");
            write("~/other/file", "beyond\n");
        }

        std::string etc(std::string_view name) const { return joinPath(outside() + "/its-etc", name); }

        CapturedProcess command(const std::vector<std::string>& arguments) const {
            SpawnRequest request{.argv = {findProgram(machine(), "bwrap").value(), "--dev-bind", "/", "/",
                                          "--bind", outside() + "/its-etc", "/etc", cliProgram()},
                                 .environment = environment,
                                 .directory = directory};
            request.argv.insert(request.argv.end(), arguments.begin(), arguments.end());
            return captureProcess(std::move(request), {}, std::chrono::minutes(2));
        }

        CapturedProcess confined(const std::string& script, std::vector<std::string> flags = {}) const {
            flags.insert(flags.begin(), "run");
            flags.insert(flags.end(), {"--", "/bin/sh", "-c", script});
            return command(flags);
        }

        /// Whether a run that is granted all three files reads just the admitted one. Empty if so.
        std::string leak(std::vector<std::string> flags = {}) const {
            flags.insert(flags.end(), {"--grant", path("~/open"), "--grant", path("~/other")});
            const CapturedProcess run = confined(
                fmt::format("cat {} {} {}", path("~/open/file"), path("~/open/denied"), path("~/other/file")),
                flags);
            return run.output == "admitted\n" ? "" : "it printed: " + run.output + run.errors;
        }
    };

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void withoutTheFileTheGrantsHold() {
        VERIFY_CONTAINS(Administered("").leak(), "admitted\nbeyond\nbeyond\n");
    }

    void noFlagOrPolicyLiftsIt() {
        const Administered machine;
        const std::string wide = R"({"read_roots": ["/"], "write_roots": ["~/other"]})";
        QCOMPARE(machine.leak(), "");
        QCOMPARE(machine.leak({"--policy", machine.write("~/wide.json", wide)}), "");
        QCOMPARE(machine.leak({"--restrict", machine.path("~/wide.json")}), "");
        QCOMPARE(machine.leak({"--policy", machine.write("~/harn.json", R"({"process_sandbox": {}})")}), "");
        QCOMPARE(machine.leak({"--watch", "off"}), "");
        machine.write("~/.config/grantscope/restrict.json", wide);
        machine.write("~/.config/grantscope/policy.json", wide);
        QCOMPARE(machine.leak(), "");
        machine.confined("touch made ~/other/made; cat /etc/grantscope/restrict.json > seen");
        QVERIFY(machine.exists("made") && !machine.exists("~/other/made"));
        QCOMPARE(machine.read("seen"), "");
        QCOMPARE(machine.confined("cat ~/other/file", {"--workspace", "~/other"}).output, "");
    }

    void itBindsTheLandlockWall() {
        REQUIRE_LANDLOCK();
        QCOMPARE(Administered().leak({"--wall", "landlock"}), "");
    }

    void noVariableLiftsIt() {
        Administered machine;
        machine.makeDirectory("~/other/bin");
        machine.link(machine.outside() + "/elsewhere/open", "~/other");
        const Environment usual = machine.environment;
        for (const auto& [name, value] :
             Environment{{"HOME", machine.outside() + "/elsewhere"},
                         {"PATH", machine.path("~/other") + ':' + defaultSearchPath},
                         {"CARGO_HOME", machine.path("~/other")},
                         {"RUSTUP_HOME", machine.path("~/other")},
                         {"XDG_CACHE_HOME", machine.path("~/other")},
                         {"XDG_CONFIG_DIRS", machine.path("~/other")}}) {
            machine.environment = usual;
            machine.environment[name] = value;
            QCOMPARE(name + machine.leak(), name);
        }
    }

    void itBoundsVariablesAndHosts() {
        Administered machine;
        machine.environment.insert({{"LISTED", "1"}, {"OTHER", "2"}});
        const CapturedProcess run =
            machine.confined("echo $LISTED-$OTHER", {"--env", "LISTED", "--env", "OTHER"});
        QCOMPARE(run.output, "1-\n");
        VERIFY_CONTAINS(run.errors, file);
        const auto explain = [&machine](const std::string& host) {
            return machine.command({"explain", "--host", host, "--allow-host", "*.invalid"});
        };
        QCOMPARE(explain("listed.invalid").exitCode, 0);
        QCOMPARE(explain("other.invalid").exitCode, 1);
        VERIFY_CONTAINS(explain("other.invalid").output, file);
    }

    void itBindsToolsAndLearning() {
        const Administered machine;
        machine.write("~/.config/grantscope/policy.json", R"({"read_roots": ["~/open", "~/other"]})");
        machine.write("marker");
        machine.write("~/tool.yaml", fmt::format(R"(version: 1
toolchains:
  - name: reader
    description: Reads files.
    project:
      any: [marker]
    sandbox:
      programs: [cat]
    tools:
      - name: read_all
        description: Read two files.
        commands:
          - argv: [cat, "{}", "{}"]
)",
                                                 machine.path("~/open/file"), machine.path("~/other/file")));
        const CapturedProcess tool =
            machine.command({"run", "--toolchain-spec", "~/tool.yaml", "--tool", "read_all"});
        QVERIFY2(tool.output == "admitted\n", (tool.output + tool.errors).c_str());

        machine.write("~/.config/grantscope/policy.json", "{}");
        QCOMPARE(machine.command({"learn", "--yes", "--", "sh", "-c", "cat ~/open/file"}).exitCode, 0);
        const CapturedProcess learnt =
            machine.command({"learn", "--yes", "--", "sh", "-c", "cat ~/other/file > got"});
        QVERIFY(learnt.exitCode != 0);
        QCOMPARE(machine.read("got"), "");
    }

    void itBindsEachModeOfACensus() {
        REQUIRE_OR_SKIP(findProgram(SyntheticHome().machine(), "strace"), "strace is not installed");
        const Administered machine(R"({"presets": ["system_runtime", "user_temp"], "read_roots": ["~/open"],
                                       "write_roots": ["."], "read_deny_roots": ["~/open/denied"]})");
        const auto reading = [&machine](const std::string& name) {
            return Json{{"name", baseName(name)}, {"argv", {"sh", "-c", "cat " + machine.path(name)}}};
        };
        machine.write("~/.config/grantscope/census.json",
                      dumpJson({{"tools", Json::array({reading("~/open/file"), reading("~/open/denied")})}}));
        const auto measure = [&machine](const std::string& root) {
            return machine.command({"census", "run", "out.json", "--only", "file,denied", "--modes",
                                    "readable,refused,policy", "--tool-root", root});
        };
        const CapturedProcess census = measure("~/open");
        QVERIFY2(machine.exists("out.json"), (census.output + census.errors).c_str());
        std::map<std::string, int> passes;
        for (const CensusRecord& record : readCensusReport(machine.path("out.json")).records)
            passes[record.tool] += record.passed() ? 1 : 0;
        QCOMPARE(passes.at("file"), 3);
        QCOMPARE(passes.at("denied"), 0);
        VERIFY_CONTAINS(measure("~/other").errors, std::string("is beyond ") + file);
    }

    void noAnswerLiftsIt() {
        const Scene scene;
        scene.write(scene.machine().fixedPlaces().restrictFile, ceiling);
        scene.write("~/open/file", "admitted\n");
        scene.write("~/open/denied", "beyond\n");
        scene.write("~/other/file", "beyond\n");
        RunControl control;
        std::string output;
        std::string asked;
        runConfined(*scene.policy(),
                    {.commands = {{"/bin/sh", "-c", "cat ~/open/file ~/open/denied ~/other/file 2>&-"}},
                     .timeLimit = std::chrono::seconds(20),
                     .askFor = std::chrono::seconds(20)},
                    {.onOutput = [&](Stream /*stream*/, std::string_view bytes) { output += bytes; },
                     .onQuestion =
                         [&](const Question* question) {
                             if (question == nullptr)
                                 return;
                             asked += question->headline();
                             control.answer({question->id, question->choices() - 1}); // the widest
                         }},
                    control);
        QCOMPARE(output, "admitted\n");
        QVERIFY2(containsText(asked, "~/open/file") && !containsText(asked, "~/other"), asked.c_str());
    }

    void everyViewNamesIt() {
        const Administered machine;
        VERIFY_CONTAINS(machine.command({"policy", "show"}).output,
                        std::string(file) + ", which binds every run");
        QCOMPARE(
            Json::parse(machine.command({"policy", "show", "--json"}).output).value("machine_restrict", ""),
            file);
        for (const char* path : {"~/other/file", "~/open/denied"}) {
            const std::string explained = machine.command({"explain", path}).output;
            VERIFY_CONTAINS(explained, file);
            VERIFY_CONTAINS(explained, "only its administrator can change it");
            const std::string advice = machine.confined(std::string("cat ") + path).errors;
            VERIFY_CONTAINS(advice, std::string("no grant lifts ") + file);
            QVERIFY2(!containsText(explained + advice, "--grant"), (explained + advice).c_str());
        }
        VERIFY_CONTAINS(machine.confined("cat ~/open/file").errors, "--grant ~/open");
        const CapturedProcess doctor = machine.command({"doctor"});
        QVERIFY2(doctor.exitCode == 0, doctor.output.c_str());
        VERIFY_CONTAINS(doctor.output, std::string(file) + " binds every run");
    }

    void itHidesNoChangeToAPolicyFile() {
        const Administered machine;
        machine.write("old.json", "{}");
        machine.write("new.json", R"({"read_roots": ["~/other"]})");
        QCOMPARE(machine.command({"policy", "diff", "old.json", "new.json"}).exitCode, 1);
    }

    void nothingRunsUnlessItIsSound_data() {
        QTest::addColumn<QString>("damage");
        QTest::addColumn<QString>("cause");
        const auto row = [](const char* name, const char* damage, const char* cause) {
            QTest::newRow(name) << damage << cause;
        };
        row("syntax", R"(printf '{\n  "env": [,]}' > $F)", "restrict.json:2:");
        row("empty", ": > $F", "restrict.json:1:");
        row("key", R"(echo '{"read_root": []}' > $F)", "did you mean \"read_roots\"");
        row("newer", R"(echo '{"version": 2}' > $F)", "version");
        row("harn", R"(echo '{"process_sandbox": {}}' > $F)", "a Harn policy cannot be");
        row("operator's preset",
            R"(echo '{"presets": ["mine"]}' > $F; mkdir -p ~/.config/grantscope/presets; echo {} > ~/.config/grantscope/presets/mine.json)",
            "\"mine\" is not built in");
        row("dangling", "rm $F; ln -s gone $F", "a link to gone, which leads nowhere");
        row("loop", "rm $F; ln -s restrict.json $F", "leads nowhere");
        row("directory", "rm $F; mkdir $F", "not a regular file");
        row("pipe", "rm $F; mkfifo $F", "not a regular file");
        row("dangling directory", "rm -r ${F%/*}; ln -s gone ${F%/*}",
            "/etc/grantscope: it is a link to gone");
        if (::geteuid() != 0) {
            row("unreadable", "chmod 0 $F", "restrict.json: Permission denied");
            row("closed directory", "chmod 0 ${F%/*}", "cannot be examined: Permission denied");
        }
    }
    void nothingRunsUnlessItIsSound() {
        QFETCH(QString, damage);
        QFETCH(QString, cause);
        const Administered machine;
        machine.shell(fmt::format("F={}; {}", machine.etc("grantscope/restrict.json"), damage.toStdString()));
        const CapturedProcess run = machine.confined("touch made");
        QCOMPARE(run.exitCode, 125);
        VERIFY_CONTAINS(run.errors, cause.toStdString());
        VERIFY_CONTAINS(run.errors, std::string(file) + " binds every run");
        QCOMPARE(machine.confined("touch made", {"--wall", "landlock"}).exitCode, 125);
        QCOMPARE(machine.command({"learn", "--yes", "--", "touch", "made"}).exitCode, 2);
        QCOMPARE(machine.command({"census", "run", "made", "--only", "git"}).exitCode, 2);
        QVERIFY(!machine.exists("made"));
        const CapturedProcess doctor = machine.command({"doctor"});
        QCOMPARE(doctor.exitCode, 1);
        VERIFY_CONTAINS(doctor.output, cause.toStdString());
    }

    void itMayBeSavedAsPeopleSaveFiles() {
        const Administered machine("");
        machine.write(machine.etc("managed.json"),
                      "\xEF\xBB\xBF// From the administrator\r\n{\"read_deny_roots\": [\"$HOME/other/\", "
                      "\"~/open/denied\"]}\r\n");
        machine.link(machine.etc("grantscope/restrict.json"), "../managed.json");
        QCOMPARE(machine.leak(), "");
    }
};

GRANTSCOPE_TEST(MachineRestrictionTest)
#include "machine_restriction_test.moc"
