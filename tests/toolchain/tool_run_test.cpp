#include "engine/base/paths.h"
#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

// Confined runs of real programs, through the command line.
class ToolRunTest : public QObject {
    Q_OBJECT

    /// `exit N`, then both outputs.
    static std::string run(const SyntheticHome& home, const std::string& tool,
                           const std::vector<std::string>& arguments = {},
                           std::vector<std::string> options = {}) {
        options.insert(options.begin(), {"run", "--tool", tool});
        for (const std::string& argument : arguments)
            options.insert(options.end(), {"--arg", argument});
        const CapturedProcess result = home.cli(options);
        return "exit " + std::to_string(result.exitCode) + '\n' + result.output + result.errors;
    }

    static std::vector<std::string> withSpec(const SyntheticHome& home, std::string_view text) {
        return {"--toolchain-spec", home.write("~/spec.yaml", text)};
    }

    static bool borrowRust(SyntheticHome& home) {
        home.borrow("cargo");
        home.write("Cargo.toml");
        const Json rust = listedProvider(home, "rust");
        return rust.at("status") == "available";
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void namesTheKeyThatAWritingToolLacks() {
        const SyntheticHome home;
        const auto run = [&home](const std::string& more) {
            home.write(
                "~/s.yaml",
                "version: 1\ntoolchains:\n- name: a\n  description: A\n  sandbox: {programs: [touch]}\n"
                "  tools:\n  - {name: make, description: M, commands: [{argv: [touch, made]}]" +
                    more + "}\n");
            return home.cli({"run", "--toolchain-spec", "~/s.yaml", "--tool", "make"}).errors;
        };
        VERIFY_CONTAINS(run(""), "add `workspace-writes: true` to it (~/s.yaml:7)");
        QVERIFY(!home.exists("made"));
        QCOMPARE(run(", workspace-writes: true"), "");
        QVERIFY(home.exists("made"));
    }

    void aToolThatIsRefusedAReadIsNotToldToWrite() {
        const SyntheticHome home;
        home.write("~/.config/acme/rules", "x\n");
        home.write("~/s.yaml",
                   "version: 1\ntoolchains:\n- name: a\n  description: A\n  sandbox: {programs: [cat]}\n"
                   "  tools:\n  - {name: show, description: S, commands: [{argv: [cat, " +
                       home.path("~/.config/acme/rules") + "]}]}\n");
        const std::string advice = home.cli({"run", "--toolchain-spec", "~/s.yaml", "--tool", "show"}).errors;
        VERIFY_CONTAINS(advice, "--grant ~/.config/acme");
        QVERIFY2(!containsText(advice, "workspace-writes"), advice.c_str());
    }

    void harnessExampleRunsWithAStandIn() {
        const std::optional<std::string> page = sharedFile("reference/background/harness-toolchains.txt");
        if (!page)
            QSKIP("the reference folder is not beside the source tree");
        const std::string text = readFile(*page, mebibyte);
        const std::size_t start = text.find("version: 1\n");
        SyntheticHome home;
        const std::vector<std::string> spec =
            withSpec(home, text.substr(start, text.find("\n\n", start) - start));
        QCOMPARE(home.cli({"toolchains", "validate", spec.back()}).exitCode, 0);
        home.writeProgram("~/bin/example", "#!/bin/sh\necho \"$* in $HOME\" | tee result\n");
        home.environment["PATH"] += ':' + home.path("~/bin");
        home.write("example.lock");
        VERIFY_CONTAINS(run(home, "test", {"package=core"}, spec),
                        "exit 0\ntest --package core in " + home.workspace());
        QVERIFY(home.exists("result"));
    }

    void appliesEffectsAndMounts() {
        KitHome home;
        home.writeProgram("~/.kit/bin/kit",
                          "#!/bin/sh\npwd; touch /toolchain/kit/x; touch made && echo $KIT_HOME\n");
        home.directory = home.makeDirectory("deeper");
        const auto runKit = [&home](std::string_view text) {
            std::vector<std::string> options = withSpec(home, text);
            options.insert(options.end(), {"--workspace", ".."});
            return run(home, "kit_all", {"target=web"}, options);
        };
        VERIFY_CONTAINS(runKit(replaced(wholeSpec, "workspace-writes: true", "workspace-writes: false")),
                        "exit 1\n");
        QVERIFY(!home.exists("made"));
        VERIFY_CONTAINS(runKit(wholeSpec), "exit 0\n" + home.workspace() + "\n/toolchain/kit\n");
        QVERIFY(home.exists("made") && !home.exists("~/.kit/x"));
        VERIFY_CONTAINS(runKit(replaced(wholeSpec, "empty-stdout: false", "empty-stdout: true")), "exit 1\n");
    }

    void dryRunShowsThePlanAndBadInputGives125() {
        const KitHome home;
        const std::vector<std::string> options = withSpec(home, wholeSpec);
        VERIFY_CONTAINS(run(home, "kit_all", {"target=web", "word=-x"}, options), "exit 125\n");
        VERIFY_CONTAINS(run(home, "kit_all", {"target=web", "files=a"}, options), "kit_all changes a");
        const Json plan =
            Json::parse(home.cli({"run", "--dry-run", "--json", "--toolchain-spec", options.at(1), "--tool",
                                  "kit_all", "--arg", "target=web", "--arg", "word=[a, b]"})
                            .output);
        QCOMPARE(joinText(plan.at("commands").at(0), "|"), "kit|1.10|no|null|kit.json|web|[a, b]");
        QCOMPARE(plan.at("env").value("KIT_HOME", ""), "/toolchain/kit");
        VERIFY_CONTAINS(plan.at("mounts").dump(), home.path("~/.kit"));
        QCOMPARE(home.cli({"run", "--toolchain-spec", options.at(1), "--", "true"}).exitCode, 0);
        QCOMPARE(home.cli({"run", "--toolchain-spec", "kit.json", "--", "true"}).exitCode, 125);
        QCOMPARE(home.cli({"run", "--tool", "kit_all", "--", "true"}).exitCode, 125);
    }

    void refusesACredentialUnderToolchain() {
        const SyntheticHome home;
        home.write("~/.cargo/credentials.toml", "dummy-key\n");
        home.write("~/.cargo/config.toml", "harmless\n");
        const std::vector<std::string> spec =
            withSpec(home, "{version: 1, toolchains: [{name: p, description: P,\n"
                           "roots: [{name: r, mount: cargo, candidates: [{kind: home-dir, path: .cargo}]}], "
                           "sandbox: {programs: [cat]},\n"
                           "tools: [{name: show, description: S, parameters: {file: {kind: string}}, "
                           "commands: [{argv: [cat, {arg: file}]}]}]}]}");
        VERIFY_CONTAINS(run(home, "show", {"file=/toolchain/cargo/config.toml"}, spec), "exit 0\nharmless");
        const std::string refused = run(home, "show", {"file=/toolchain/cargo/credentials.toml"}, spec);
        VERIFY_CONTAINS(refused, "Permission denied");
        QVERIFY(!containsText(refused, "dummy-key"));
    }

    void go() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("go"), "Go is not installed");
        // The dependency reaches the module cache from a proxy on disk, which is then removed.
        home.write("~/src/go.mod", "module example.test/dep\n");
        home.write("~/src/dep.go", "package dep\n\nconst Word = \"cached\"\n");
        home.write("~/proxy/example.test/dep/@v/v1.0.0.mod", "module example.test/dep\n");
        home.write("~/proxy/example.test/dep/@v/v1.0.0.info", R"({"Version": "v1.0.0"})");
        home.write("go.mod", "module app\n\ngo 1.19\n\nrequire example.test/dep v1.0.0\n");
        home.write("main.go", "package main\nimport (\"example.test/dep\"; \"os\")\nfunc main() { "
                              "println(dep.Word, os.Args[1]) }\n");
        home.write("main_test.go", "package main\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) "
                                   "{}\n\nfunc BenchmarkB(b *testing.B) {}\n");
        home.shell("cd ~/src; git init -q .; git add .\n"
                   "git archive --prefix example.test/dep@v1.0.0/ -o ~/proxy/example.test/dep/@v/v1.0.0.zip "
                   "$(git write-tree)");
        home.shell("export GOPROXY=file://$HOME/proxy GOSUMDB=off GOFLAGS=-modcacherw; go mod tidy; go mod "
                   "download; rm -rf ~/proxy ~/src");

        QVERIFY(listedProvider(home, "go").at("facts").value("go.version", "").starts_with("go1."));
        for (const char* tool : {"go_fetch", "go_build", "go_vet"})
            VERIFY_CONTAINS(run(home, tool), "exit 0\n");
        QVERIFY(home.exists("app"));
        // What the builds cached is in the layer, and not in the host's cache.
        QCOMPARE_GT(std::stoi(home.run("find $GOCACHE -type f | wc -l").output),
                    std::stoi(home.shell("find ~/.cache/go-build -type f | wc -l")));
        VERIFY_CONTAINS(run(home, "go_test"), "exit 0\nok");
        VERIFY_CONTAINS(run(home, "go_bench"), "BenchmarkB");
        VERIFY_CONTAINS(run(home, "go_run", {"args=-v"}), "cached -v");
        VERIFY_CONTAINS(run(home, "go_fmt_check", {"paths=main.go", "paths=main_test.go"}),
                        "exit 1\nmain.go\n");
        VERIFY_CONTAINS(run(home, "go_fmt", {"paths=main.go"}), "exit 0\n");
        VERIFY_CONTAINS(run(home, "go_fmt_check", {"paths=main.go"}), "exit 0\n");
        VERIFY_CONTAINS(run(home, "go_build", {}, {"--deny", "~/go"}), "exit 1\n");
    }

    void rust() {
        SyntheticHome home;
        if (!borrowRust(home))
            QSKIP("rustup's stable toolchain is not installed");
        // A crate as Cargo keeps one that it has downloaded: an index entry and an archive under ~/.cargo.
        home.write("~/src/dep-1.0.0/Cargo.toml", "[package]\nname = \"dep\"\nversion = \"1.0.0\"\n");
        home.write("~/src/dep-1.0.0/src/lib.rs", "pub const WORD: &str = \"cached\";\n");
        home.write("~/index/config.json", "{\"dl\": \"file://" + home.path("~/src") + "/{crate}.crate\"}");
        home.write(".cargo/config.toml",
                   "[registries.disk]\nindex = \"file://" + home.path("~/index") + "\"\n");
        home.write("Cargo.toml", "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
                                 "[dependencies]\ndep = { version = \"1\", registry = \"disk\" }\n");
        home.write(
            "src/main.rs",
            "mod other;\nfn main(){println!(\"{} {}\",dep::WORD,std::env::args().nth(1).unwrap());}\n");
        home.write("src/other.rs", "#[test]\nfn passes(  ) {}\n");
        home.shell(
            "tar -C ~/src -czf ~/src/dep.crate dep-1.0.0; mkdir -p ~/index/3/d\n"
            "printf '{\"name\":\"dep\",\"vers\":\"1.0.0\",\"deps\":[],\"features\":{},\"cksum\":\"%s\"}\\n' "
            "\\\n"
            "\"$(sha256sum ~/src/dep.crate | cut -c-64)\" > ~/index/3/d/dep\n"
            "(cd ~/index; git init -q .; git add .; git -c user.name=t -c user.email=t@example.test commit "
            "-qm index)\n"
            "PATH=$(echo \"$RUSTUP_HOME\"/toolchains/stable-$(uname -m)-unknown-linux-gnu/bin):$PATH cargo "
            "fetch\n"
            "rm -rf ~/src ~/index");

        QVERIFY(listedProvider(home, "rust").at("facts").value("rust.version", "").starts_with("1."));
        VERIFY_CONTAINS(run(home, "rust_build", {}, {"--deny", "~/.cargo/registry"}), "exit 101\n");
        for (const char* tool : {"rust_fetch", "rust_check", "rust_build", "rust_clippy"})
            VERIFY_CONTAINS(run(home, tool), "exit 0\n");
        VERIFY_CONTAINS(run(home, "rust_test", {"package=app"}), "1 passed");
        VERIFY_CONTAINS(run(home, "rust_bench", {"release=true"}), "exit 0\n");
        VERIFY_CONTAINS(run(home, "rust_run", {"bin=app", "args=-v"}), "exit 0\ncached -v");
        VERIFY_CONTAINS(run(home, "rust_fmt", {"paths=src/main.rs"}), "exit 0\n");
        VERIFY_CONTAINS(run(home, "rust_fmt_check"), "exit 1\nDiff in " + home.path("src/other.rs"));
        VERIFY_CONTAINS(run(home, "rust_fmt", {"paths=src/other.rs"}), "exit 0\n");
        VERIFY_CONTAINS(run(home, "rust_fmt_check"), "exit 0\n");
    }

    void npm() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("npm") && home.borrow("node"), "npm is not installed");
        home.write("package.json", R"({"scripts": {"say": "echo > said"}})");
        VERIFY_CONTAINS(run(home, "npm_run", {"script=say", "args=--loud"}), "exit 0\n");
        QCOMPARE(home.read("said"), "--loud\n");
    }

    void yarn() {
        SyntheticHome home;
        // Debian names it yarnpkg, and Yarn's own package has both names.
        const std::optional<std::string> program = findProgram(Machine::current(), "yarnpkg");
        REQUIRE_OR_SKIP(program && home.borrow("node"), "Yarn classic is not installed");
        home.environment["PATH"] += ':' + parentPath(home.link("~/.local/bin/yarn", program.value_or("")));
        home.environment["PATH"] += ':' + parentPath(realPath(program.value_or("/"))); // admits its package
        home.write("~/.npmrc", "//registry.example.test/:_authToken=dummy\n");
        home.write("package.json", R"({"scripts": {"say": "echo > said"}})");
        home.write("yarn.lock", "");
        VERIFY_CONTAINS(run(home, "yarn_run", {"script=say", "args=--loud"}), "exit 0\n");
        QCOMPARE(home.read("said"), "--loud\n");
    }

    void taskfile() {
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("task"), "Task is not installed");
        home.write("taskfile.yaml", "version: '3'\nincludes: {lib: lib.yml}\n");
        home.write("lib.yml", "version: '3'\ntasks:\n  say: echo x{{.CLI_ARGS}} > said\n");
        VERIFY_CONTAINS(run(home, "taskfile_run", {"task=lib:say", "args=--loud"}), "exit 0\n");
        QCOMPARE(home.read("said"), "x--loud\n");
    }
};

GRANTSCOPE_TEST(ToolRunTest)
#include "tool_run_test.moc"
