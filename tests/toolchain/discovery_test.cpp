#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class DiscoveryTest : public QObject {
    Q_OBJECT

    static std::string factsOf(const Discovered& discovered) {
        std::string text;
        for (const Fact& fact : discovered.facts)
            text += fact.key + '=' + fact.value + ';';
        return text;
    }

private slots:
    void readsRootsFactsAndValues() {
        const KitHome home;
        const Discovered kit = home.discover();
        QCOMPARE(nameOf(kit.status), "available");
        QCOMPARE(kit.roots.at(0).path, home.path("~/.kit"));
        QCOMPARE(factsOf(kit), "kit.version=kit 4.2;kit.edition=2024;kit.build=77;kit.name=Kit;");
        QCOMPARE(joinText(kit.values.at("targets").values, " "), "-x app web");
        QCOMPARE(kit.environment.at("KIT_HOME"), "/toolchain/kit");
        QCOMPARE(kit.environment.at("KIT_OUT"), home.path("out"));
        QVERIFY(kit.environment.at("PATH").starts_with("/toolchain/kit/bin:"));
    }

    void followsMarkers() {
        const KitHome home;
        home.write("a.lock");
        QCOMPARE(nameOf(home.discover().status), "available");
        home.write("other.lock");
        QCOMPARE(home.discover().cause, "the workspace has other.lock");
        home.write("b.lock");
        QCOMPARE(nameOf(home.discover().status), "conflict");
        home.shell("rm *.lock");
        QCOMPARE(home.discover().cause, "the workspace has no kit.lock");
        home.link("kit.lock", "kit.json");
        QCOMPARE(nameOf(home.discover().status), "available");
        home.shell("ln -sf ../.kit/VERSION kit.lock");
        VERIFY_CONTAINS(home.discover().cause, "kit.lock leads outside the workspace");
    }

    void choosesBetweenNpmAndYarn() {
        SyntheticHome home;
        home.writeProgram("~/bin/npm", "");
        home.writeProgram("~/bin/yarn", "");
        home.environment["PATH"] = home.path("~/bin");
        const auto statuses = [&home] {
            return listedProvider(home, "npm").value("status", "") + ' ' +
                   listedProvider(home, "yarn").value("status", "");
        };
        home.write("package.json", "\xEF\xBB\xBF{\"scripts\": {\"lint\": \"x\"}}\r\n");
        QCOMPARE(statuses(), "available inactive");
        home.write("yarn.lock");
        QCOMPARE(statuses(), "inactive available");
        home.write("package-lock.json");
        QCOMPARE(statuses(), "conflict conflict");
    }

    void takesTheFirstCandidateThatFits() {
        KitHome home;
        home.writeProgram("~/other/bin/kit", "");
        home.environment["KIT_HOME"] = home.path("~/other/");
        QCOMPARE(home.discover().roots.at(0).path, home.path("~/other"));
        home.shell("chmod -x ~/other/bin/kit; mv ~/.kit ~/third");
        const std::string cause = home.discover().cause;
        VERIFY_CONTAINS(cause, "$KIT_HOME: ~/other has no executable bin/kit");
        VERIFY_CONTAINS(cause, "~/.kit is not a directory");
        VERIFY_CONTAINS(cause, "kit on PATH: not found");
        home.link("~/links/kit", "~/third/bin/kit");
        home.environment["PATH"] = home.path("~/links");
        QCOMPARE(home.discover().roots.at(0).path, home.path("~/third"));
    }

    void neverTakesHomeOrWhatARunCanRepoint() {
        KitHome home;
        home.shell("mv ~/.kit ~/real; mkdir ~/bin; cp ~/real/bin/kit ~/bin");
        for (const std::string& directory : {home.home(), std::string("/")}) {
            home.environment["KIT_HOME"] = directory;
            VERIFY_CONTAINS(home.discover().cause, "is home or above");
        }
        home.environment["KIT_HOME"] = home.link("sdk", "~/real");
        VERIFY_CONTAINS(home.discover().cause, "which a run can repoint");
        home.link("tools/kit", "~/real/bin/kit");
        home.environment["PATH"] = home.path("tools") + ":/usr/bin:/bin";
        VERIFY_CONTAINS(home.discover().cause, "found only where a run could change it");
        home.environment["KIT_HOME"] = home.link("~/sdk", "~/real");
        QCOMPARE(nameOf(home.discover().status), "available");
        VERIFY_CONTAINS(home.discover(wholeSpec, {.entries = {{RootList::Deny, "~/real"}}}).cause,
                        "refused by the policy");
        home.shell("ln -sf ~/bin/kit ~/real/bin/kit");
        VERIFY_CONTAINS(home.discover().cause, "bin/kit leads outside");
    }

    void leavesOutAFactPastItsBounds() {
        const KitHome home;
        home.write("~/.kit/VERSION", std::string(257, 'x'));
        VERIFY_CONTAINS(home.discover().message(),
                        "no fact kit.version: the value in VERSION must be at most 256 bytes");
        VERIFY_CONTAINS(home.discover().message(), "no fact kit.build: the pattern matches nothing");
        home.write("~/.kit/kit.toml", '[' + QByteArray("a.").repeated(200'000).toStdString() + "a]\n");
        VERIFY_CONTAINS(home.discover().message(), "kit.toml is nested too deep");
        home.write("~/notes", "private\n");
        home.shell("ln -sf ../notes ~/.kit/VERSION");
        const Discovered kit = home.discover();
        VERIFY_CONTAINS(kit.message(), "VERSION leads outside its root");
        QCOMPARE(factsOf(kit), "kit.name=Kit;");
        QCOMPARE(kit.offeredTools().size(), 1U);
    }

    void refusesACredentialAsAFact() {
        const KitHome home;
        home.write("~/.aws/credentials", "dummy-key\n");
        home.write("~/.cargo/credentials.toml", "dummy-key\n");
        home.write("~/.cargo/config.toml", "harmless\n");
        const auto reading = [&home](const std::string& root, const std::string& file) {
            return home.discover(
                "{version: 1, toolchains: [{name: p, description: P, sandbox: {programs: [sh]},"
                "tools: [{name: t, description: T, commands: [{argv: [sh]}]}],"
                "roots: [{name: r, mount: r, candidates: [{kind: home-dir, path: " +
                root +
                "}]}],"
                "facts: [{key: k, source: {kind: first-line, root: r, path: " +
                file + "}}]}]}");
        };
        for (const Discovered& refused :
             {reading(".aws", "credentials"), reading(".cargo", "credentials.toml")}) {
            QCOMPARE(factsOf(refused), "");
            VERIFY_CONTAINS(refused.message(), "refused by the policy (a credential)");
        }
        QCOMPARE(factsOf(reading(".cargo", "config.toml")), "k=harmless;");
    }

    void distrustsWorkspaceFiles() {
        const KitHome home;
        const auto why = [&home](const PolicyOptions& options = {}) {
            const Discovered kit = home.discover(wholeSpec, options);
            return kit.offeredTools().empty() ? kit.message() : "offered";
        };
        QCOMPARE(why(), "offered");
        VERIFY_CONTAINS(why({.entries = {{RootList::Deny, "kit.json"}}}),
                        "refused by the policy (denied by a rule)");
        home.write("kit.json", R"({"targets": {}})");
        VERIFY_CONTAINS(why(), "\"target\" has no values");
        home.write("kit.json", R"({"targets": {"a\nb": 1}})");
        VERIFY_CONTAINS(why(), "left out 1 name");
        home.write("kit.json", "{\n  \"targets\": oops");
        VERIFY_CONTAINS(why(), "kit.json:2:");
        home.write("kit.json", std::string(100'000, '[') + std::string(100'000, ']'));
        VERIFY_CONTAINS(why(), "has no object at /targets");
        home.write("kit.json", std::string(sourceFileLimit + 1, ' '));
        VERIFY_CONTAINS(why(), "4 MiB");
        home.shell("rm kit.json; mkfifo kit.json");
        VERIFY_CONTAINS(why(), "not a regular file");
        home.write("~/outside.json", R"({"targets": {"a": 1}})");
        home.shell("ln -sf ../outside.json kit.json");
        VERIFY_CONTAINS(why(), "leads outside the workspace");
    }

    void oneFailureHidesNoOtherProvider() {
        KitHome home;
        home.environment["PATH"] = "/nowhere";
        home.write("go.mod");
        home.write("Taskfile.yml", "version: 3\ntasks: {a: x}\n");
        const std::vector<std::string> options{"--toolchain-spec", home.write("~/kit.yaml", wholeSpec)};
        VERIFY_CONTAINS(listedProvider(home, "go", options).value("message", ""),
                        "$GOROOT: not set; go on PATH: not found");
        VERIFY_CONTAINS(listedProvider(home, "taskfile", options).value("message", ""),
                        "task is not on PATH");
        const Json kit = listedProvider(home, "kit", options);
        QCOMPARE(kit.at("facts").value("kit.build", ""), "77");
        const Json& target = kit.at("tools").at(0).at("parameters").at("target");
        QCOMPARE(Json::array({target.at("kind"), target.at("required"), target.at("values")}).dump(),
                 R"(["enum",true,["-x","app","web"]])");
    }

    void startsNoProcess() {
        KitHome home;
        REQUIRE_OR_SKIP(findProgram(home.machine(), "strace"), "strace is not installed");
        for (const char* program : {"go", "gofmt", "npm", "task", "rustfmt"})
            home.writeProgram(std::string("~/sdk/bin/") + program, "#!/bin/sh\n");
        home.write("~/sdk/VERSION", "go1.99\n");
        home.environment["PATH"] = home.path("~/sdk/bin") + ":/usr/bin:/bin";
        home.shell("touch go.mod Cargo.toml; git init -q .");
        home.write("package.json", R"({"scripts": {"a": "b"}})");
        home.write("Taskfile.yml", "version: 3\nvars: {A: {sh: touch ran}}\ntasks: {a: echo}\n");
        home.write("~/kit.yaml", wholeSpec);
        home.environment["ASAN_OPTIONS"] = "detect_leaks=0"; // the leak check starts a tracer of its own
        const auto starts = [&home](const std::string& command) {
            home.shell(
                "strace -f -qq -o ~/trace -e trace=execve,execveat,fork,vfork,clone,clone3 -e signal=none " +
                command);
            return std::ranges::count(home.read("~/trace"), '\n');
        };
        // The one line is strace starting the command itself.
        for (const char* command : {"context", "list"})
            QCOMPARE(starts(shellQuote(cliProgram()) + " toolchains " + command +
                            " --toolchain-spec ~/kit.yaml > ~/out"),
                     1);
        for (const char* provider : {"go", "npm", "taskfile", "kit"})
            VERIFY_CONTAINS(home.read("~/out"), std::string(provider) + ": available");
        QVERIFY(starts("sh -c 'go version; true'") > 1);
    }
};

GRANTSCOPE_TEST(DiscoveryTest)
#include "discovery_test.moc"
