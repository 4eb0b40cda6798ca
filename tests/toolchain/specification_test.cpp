#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class SpecificationTest : public QObject {
    Q_OBJECT

    static std::string problemsIn(std::string_view text) {
        return errorOf([text] { Catalog().add(text, "f"); });
    }

    static std::string repeated(std::string_view text, int count) {
        return QByteArray(text.data(), std::ssize(text)).repeated(count).toStdString();
    }

private slots:
    void acceptsEveryKey() {
        const Specification specification = Catalog().check(wholeSpec, "kit.yaml");
        QCOMPARE(problemsIn(wholeSpec), "");
        const Provider& provider = *specification.providers.at(0);
        QCOMPARE(provider.source, "kit.yaml");
        QCOMPARE(provider.tools.at(0).role, "fmt_check");
        SyntheticHome home;
        home.write("kit.yaml", wholeSpec);
        QCOMPARE(provider.sha256, home.shell("sha256sum kit.yaml").substr(0, 64));
    }

    void reportsEachRule_data() {
        QTest::addColumn<QByteArray>("from");
        QTest::addColumn<QByteArray>("to");
        QTest::addColumn<int>("line");
        QTest::addColumn<QByteArray>("message");
        int count = 0;
        const auto row = [&count](const char* from, const std::string& to, int line, const char* message) {
            QTest::addRow("%d %s", ++count, message)
                << QByteArray(from) << QByteArray::fromStdString(to) << line << QByteArray(message);
        };
        row("version: 1", "version: 2", 1, "unsupported version");
        row("version: 1\n", "", 1, "a specification needs \"version\"");
        row("description: A kit", "descripton: A kit", 4, "did you mean \"description\"?");
        row("description: A kit", "description: A\n    description: B", 5,
            "duplicate key \"description\"; the first is on line 4");
        row("    description: A kit\n", "", 3, "a provider needs \"description\"");
        row("description: A kit", "description: \"\"", 4, "must not be empty");
        row("description: A kit", R"(description: "a\nb")", 4, "must be one line");
        row("description: A kit", "description: " + repeated("x", 513), 4, "at most 512 bytes");
        row("description: A kit", "description: [a]", 4, "must be text, not a list");
        row("name: kit\n", "name: my kit\n", 3, "1 to 128 ASCII letters");
        row("name: kit\n", "name: " + repeated("k", 129) + '\n', 3, "1 to 128 ASCII letters");
        row("name: kit_all", "name: kit.all", 29, "must not contain \".\"");
        row("name: kit_all", "name: toolchain_all", 29, "must not begin with \"toolchain_\"");
        row("[kit.lock]", "[../kit.lock]", 5, "must not contain \"..\"");
        row("[kit.lock]", "[/kit.lock]", 5, "must be a relative path");
        row("[kit.lock]", "kit.lock", 5, "must be a list");
        row("[kit.lock]", '[' + repeated("a, ", 128) + "a]", 5, "at most 128 items, not 129");
        row("mount: kit", "mount: driver", 8, "reserved");
        row("mount: kit", "mount: /kit", 8, "must be a relative path");
        row("mount: kit", "mount: .", 8, "must not be empty");
        row("    sandbox:",
            "      - {name: sdk, mount: b, candidates: [{kind: home-dir, path: b}]}\n    sandbox:", 15,
            "duplicate root \"sdk\"");
        row("    sandbox:", "      - {name: b, mount: b, candidates: []}\n    sandbox:", 15,
            "\"candidates\" must not be empty");
        row("kind: env-dir", "kind: env-dr", 10, "did you mean \"env-dir\"?");
        row("kind: env-dir", "kind: command", 10, "discovery runs nothing");
        row("var: KIT_HOME", "var: KIT_HOME, probe: [kit, home]", 10, "discovery runs nothing");
        row("var: KIT_HOME", "var: KIT_HOME, path: x", 10, "does not apply to kind env-dir");
        row(", var: KIT_HOME", "", 10, "a candidate needs \"var\"");
        row("path: .kit", "path: ../.kit", 11, "must not contain \"..\"");
        row("ancestors: 2", "ancestors: -1", 12, "whole number");
        row("path: bin/kit", "path: ../bin/kit", 14, "must not contain \"..\"");
        row("kind: executable", "kind: socket", 14, "the choices are file, directory, executable");
        row("programs: [kit]", "programs: [kit, /bin/sh]", 16, "must be a bare name");
        row("programs: [kit]", "programs: [kit, kit]", 16, "duplicate program \"kit\"");
        row("KIT_OUT:", "kit_out:", 19, "must match [A-Z][A-Z0-9_]*");
        for (const char* word :
             {"TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTH", "BEARER", "PROXY", "COOKIE"})
            row("KIT_OUT:", std::string("A") + word + "S:", 19, word);
        row("KIT_OUT:", "GOPROXY:", 19, "must not contain PROXY");
        row("{workspace}/out", "{home}", 19, "unknown placeholder {home}");
        row("{workspace}/out", "${workspace}", 19, "\"${\" is never expanded");
        row("{workspace}/out", "a}", 19, "unmatched brace");
        row("{workspace}/out", "{workspace", 19, "unmatched brace");
        row("\"{workspace}/out\"", "{workspace}", 19, "quote text that begins with {");
        row("{mount:sdk}", "{mount:skd}", 18, "unknown root \"skd\"; did you mean \"sdk\"?");
        row("value: Kit", "value: " + repeated("x", 257), 21, "at most 256 bytes");
        row("expose-to-model: true", "expose-to-model: yes", 22, "must be true or false");
        row("first-line, root: sdk", "first-line, root: sdx", 22, "unknown root \"sdx\"");
        row("path: VERSION}", "path: ../VERSION}", 22, "must not contain \"..\"");
        row(R"((\d+))", R"((\d+)", 24, "bad regular expression");
        row(R"((\d+))", R"(\d+)", 24, "needs a group");
        row(R"((\d+))", R"((\pL{400}))", 24, "pattern too large");
        row("pointer: /targets", "pointer: targets", 26, "a JSON pointer begins with");
        row("name: tasks", "name: targets", 27, "duplicate value source");
        row("files: [Taskfile.yml]", "files: []", 27, "must not be empty");
        row("role: fmt-check", "role: fmt_check", 31, "did you mean \"fmt-check\"?");
        row("writes: [files]", "writes: [word]", 34, "but \"word\" is string");
        row("{kind: string, desc", "{kind: strng, desc", 36, "did you mean \"string\"?");
        row("{kind: string, desc", "{desc", 36, "a parameter needs \"kind\"");
        row("{kind: string, desc", "{kind: string, min-items: 1, desc", 36, "does not apply to kind string");
        row("{kind: string, desc", "{kind: string, values: targets, desc", 36,
            "does not apply to kind string");
        row("default: false", "default: 3", 37, "must be true or false");
        row("min-items: 0", "min-items: 4", 38, "must not exceed");
        row("max-items: 3", "max-items: 129", 38, "from 0 to 128");
        row("max-items: 3", "max-items: 1, default: [a, b]", 38, "the default must have 0 to 1 items");
        row("{kind: workspace-path}", "{kind: workspace-path, default: ../x}", 39, "must not contain \"..\"");
        row("values: targets, ", "", 41, "a parameter needs \"values\"");
        row("values: targets, ", "values: target, ", 41, "did you mean \"targets\"?");
        row("- kit\n", "- sh\n", 44, "not declared in sandbox.programs");
        row("- kit\n", "- {arg: word}\n", 44, "the first segment must be a literal");
        row("- 1.10", "- [a]", 45, "must be text, not a list");
        row("{value: targets}", "{value: nothing}", 48, "unknown value source");
        row("{arg: word}", "{arg: wrod}", 50, "did you mean \"word\"?");
        row("{arg: word}", "{arg: files}", 50, "but \"files\" is workspace-path-list");
        row("{arg: word}", "{arg: word, each: files}", 50, "exactly one operation");
        row("{arg: word}", "{}", 50, "exactly one operation");
        row("{arg: word}", "{item: true}", 50, R"("item" needs a command with "for-each")");
        row("arg: out}", "arg: fast}", 51, "but \"fast\" is boolean");
        row("name: --out, ", "", 51, "an option needs \"name\"");
        row("when: fast", "when: word", 52, "takes a parameter of kind boolean");
        row("{each: files}", "{each: out}", 53, "but \"out\" is workspace-path");
        row("arg: extra", "arg: word", 54, "but \"word\" is string");
        row("for-each: files", "for-each: word", 55, "but \"word\" is string");
        row("{item: true}", "{item: false}", 56, "\"item\" must be true");
        row("[kit, one, {item: true}]", "kit one | sh", 56, "a shell string is not allowed");
        row("[kit, one, {item: true}]", "[]", 56, "\"argv\" must not be empty");
        row("{item: true}]", "{item: true}]\n          - kit one", 57, "a shell string is not allowed");
        row("{item: true}]", "{item: true}]\n  - {name: b, description: B, tools: []}", 57,
            "\"tools\" must not be empty");
        row("{item: true}]", "{item: true}]\n---\na: b", 58, "one YAML document");
        row("    description: A kit", "\tdescription: A kit", 4, "indent with spaces, not tabs");
        row("description: A kit", "description: *missing", 4, "anchor is not defined");
        row("description: A kit", "description: &a [*a]", 4, "inside its own anchor");
        row("[kit, one, {item: true}]", "\n              - kit\n              - \"open", 58, "never closed");
        row("name: kit\n", "name: go\n", 3, R"(provider "go" collides with provider "go" (built-in))");
        row("name: kit_all", "name: go_vet", 29,
            R"(tool "go_vet" of provider "kit" collides with tool "go_vet" of provider "go")");
        row("mount: kit", "mount: ./rustup/", 8, R"(collides with mount "rustup" of provider "rust")");
        row("mount: kit", "mount: go/inner", 8, R"(collides with mount "go" of provider "go")");
        row("key: kit.build", "key: kit.name", 24, "duplicate fact key \"kit.name\"");
        row("var: KIT_HOME", "var: $KIT_HOME", 10, "the bare name of a variable");
        row("{arg: word}", "{arg: null, item: false}", 50, "exactly one operation");
    }

    void reportsEachRule() {
        QFETCH(QByteArray, from);
        QFETCH(QByteArray, to);
        QFETCH(int, line);
        QFETCH(QByteArray, message);
        const std::string problems = problemsIn(replaced(wholeSpec, from.toStdString(), to.toStdString()));
        VERIFY_CONTAINS(problems, message.toStdString());
        QVERIFY2(problems.starts_with("f:" + std::to_string(line) + ':'), problems.c_str());
        QVERIFY2(!containsText(problems, "\n"), problems.c_str());
    }

    void reportsEveryProblemAtItsCharacter() {
        std::string text = replaced(wholeSpec, "description: A word}", "description: été, nope: 1}");
        text = replaced(replaced(text, "mount: kit", "mount: driver"), "name: kit\n", "name: npm\n");
        std::string windows =
            "\xEF\xBB\xBF" + QByteArray::fromStdString(text).replace("\n", "\r\n").toStdString();
        for (const std::string& saved : {text, windows}) {
            std::vector<std::pair<int, int>> places;
            for (const Problem& problem : Catalog().check(saved, "f").problems)
                places.emplace_back(problem.line, problem.column);
            QCOMPARE(places, (std::vector<std::pair<int, int>>{{3, 11}, {8, 16}, {36, 50}}));
        }
    }

    void acceptsWhatHarnessAccepts_data() {
        QTest::addColumn<QByteArray>("from");
        QTest::addColumn<QByteArray>("to");
        const auto row = [](const char* from, const char* to) {
            QTest::newRow(to) << QByteArray(from) << QByteArray(to);
        };
        row("role: fmt-check", "role: null");
        row("role: fmt-check", "role: ~");
        row("writes: [files]", "writes: null");
        row("empty-stdout: false", "empty-stdout: null");
        row("any: []", "any: null");
        row("ancestors: 2", "ancestors: null");
        row("kind: executable", "kind: null");
        row("expose-to-model: true", "expose-to-model: null");
        row("description: A word",
            "description: null, values: null, min-items: null, max-items: ~, required: null");
        row("- argv:", "- for-each: null\n            argv:");
        row("var: KIT_HOME", "var: npm_config_prefix");
        row("var: KIT_HOME", "var: HAPROXY_HOME");
        row("{arg: word}", "{arg: word, item: false}");
        row("{arg: word}", "{option: null, arg: word, each: ~, value: null}");
        row("key: kit.name", "key: go.version");
    }

    void acceptsWhatHarnessAccepts() {
        QFETCH(QByteArray, from);
        QFETCH(QByteArray, to);
        QCOMPARE(problemsIn(replaced(wholeSpec, from.toStdString(), to.toStdString())), "");
    }

    void readsPatternsAsRustSpellsThem() {
        const KitHome home;
        for (const char* pattern :
             {R"(build (?<v>\d+))", R"(build (?P<a.b>\d+))", R"((?x) build \  (\d+) # the build)",
              R"((?iu)\u0042UIL[\u{44}] (?<v>[(?<v>\d]+))", R"(\(?<?build (\d+))"}) {
            const Discovered kit = home.discover(replaced(wholeSpec, R"(build (\d+))", pattern));
            const auto build = std::ranges::find(kit.facts, "kit.build", &Fact::key);
            QVERIFY2(build != kit.facts.end() && build->value == "77", pattern);
        }
    }

    void factKeysBelongToTheirProvider() {
        const SyntheticHome home;
        std::string text = "version: 1\ntoolchains:\n";
        for (const char* name : {"a", "b"})
            text += replaceEvery(
                "- {name: @, description: D, sandbox: {programs: [sh]}, tools: [{name: @, description: D, "
                "commands: [{argv: [sh]}]}], facts: [{key: version, expose-to-model: true, "
                "source: {kind: literal, value: @1}}]}\n",
                "@", name);
        std::vector<std::string> command{"toolchains", "context", "--toolchain-spec",
                                         home.write("~/s.yaml", text)};
        VERIFY_CONTAINS(home.cli(command).output, "a.version: a1\nb.version: b1\n");
        command.emplace_back("--json");
        QCOMPARE(Json::parse(home.cli(command).output).at("facts").dump(),
                 R"({"a.version":"a1","b.version":"b1"})");
    }

    void followsAnchorsAndMerges() {
        const std::string text =
            "version: 1\ntoolchains:\n- name: a\n  description: A\n  sandbox: {programs: [a]}\n"
            "  tools:\n  - &one {name: a1, description: One, commands: [{argv: [a]}]}\n"
            "  - {<<: *one, name: a2}\n";
        QCOMPARE(problemsIn(text), "");
        const Tool second = Catalog().check(text, "f").providers.at(0)->tools.at(1);
        QCOMPARE(second.name + second.description, "a2One");
    }

    void aCollisionBetweenFilesChangesNothing() {
        Catalog catalog;
        catalog.add(wholeSpec, "first.yaml");
        const std::string tool = "description: B, sandbox: {programs: [b]}, tools: [{description: B, "
                                 "commands: [{argv: [b]}], name: ";
        const std::string good = "version: 1\ntoolchains:\n- {name: b, " + tool + "b}]}\n";
        const std::string error =
            errorOf([&] { catalog.add(good + "- {name: c, " + tool + "kit_all}]}\n", "second.yaml"); });
        VERIFY_CONTAINS(error, "second.yaml:4:");
        VERIFY_CONTAINS(error, "of provider \"kit\" (first.yaml:29)");
        QCOMPARE(catalog.providers().size(), 6U);
        catalog.add(good, "second.yaml");
        QCOMPARE(catalog.providers().size(), 7U);
    }

    void refusesPastItsLimits() {
        const std::string padding = repeated("#", mebibyte - wholeSpec.size());
        QCOMPARE(problemsIn(std::string(wholeSpec) + padding), "");
        VERIFY_CONTAINS(problemsIn(std::string(wholeSpec) + padding + '#'), "limit of 1 MiB");
        for (const char* opener : {"[", "{a: ", "- ", "? "})
            VERIFY_CONTAINS(problemsIn(repeated(opener, 200'000)), "nested too deep");
        VERIFY_CONTAINS(problemsIn(repeated("[", 33) + repeated("]", 33)), "nested too deep");
        VERIFY_CONTAINS(problemsIn(repeated("[", 32) + repeated("]", 32)), "must be a mapping");

        std::string laughs = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
        for (int level = 1; level < 12; ++level) {
            const std::string name = 'a' + std::to_string(level);
            laughs += (name + ": &").append(name).append(" [") +
                      repeated("*a" + std::to_string(level - 1) + ", ", 10) + "]\n";
        }
        VERIFY_CONTAINS(problemsIn(laughs), "aliases expand past the limit of 16 MiB");
    }

    void namesWhatIsNoSpecification() {
        VERIFY_CONTAINS(problemsIn(""), "the file is empty");
        VERIFY_CONTAINS(problemsIn("# only a comment\n"), "the file is empty");
        VERIFY_CONTAINS(problemsIn("just words"), "must be a mapping");
        VERIFY_CONTAINS(problemsIn("version: 1\rtoolchains: []\r"), "bare carriage return");
        VERIFY_CONTAINS(problemsIn("version:\u00A01\ntoolchains: []\n"), "no-break space");
        VERIFY_CONTAINS(problemsIn("```yaml\nversion: 1\n"), "Markdown fence");
        VERIFY_CONTAINS(problemsIn(","), "unexpected text");
    }

    void survivesEveryTruncation() {
        const Catalog catalog;
        for (std::size_t size = 0; size < wholeSpec.size(); size += 3)
            for (const Problem& problem : catalog.check(wholeSpec.substr(0, size), "f").problems)
                QVERIFY2(problem.line >= 1 && problem.column >= 1, problem.message.c_str());
    }
};

GRANTSCOPE_TEST(SpecificationTest)
#include "specification_test.moc"
