#include "engine/toolchain/command_tool.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class CommandToolTest : public QObject {
    Q_OBJECT

    static std::string oneTool(const std::string& programs, const std::string& rest) {
        return "version: 1\ntoolchains:\n- name: a\n  description: A\n  sandbox: {programs: [" + programs +
               "]}\n  tools:\n  - {name: check, description: C, " + rest + "}\n";
    }

private slots:
    void aSavedToolDoesWhatItsLineDid_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<bool>("needsShell");
        QTest::addRow("words")
            << "printf  '<%s>' a 'b c' \"d'e\" f\"g\"h '' null 1.10 - -- -x --y=z a,b a: @c" << false;
        QTest::addRow("marks of YAML")
            << "printf '<%s>' '{ arg: x }' '#' '*a' '~' '\\n' 'é' '&&' '\"'" << false;
        QTest::addRow("two commands") << "printf a&&printf b && cat sub/note" << false;
        QTest::addRow("a pipe") << "printf a | tr a b" << true;
        QTest::addRow("a variable") << "printf %s \"$HOME\" ~" << true;
        QTest::addRow("an assignment") << "A=1 printenv A" << true;
        QTest::addRow("a glob") << "cat sub/*" << true;
        QTest::addRow("the shell's own word") << "cd sub && cat note" << true;
        QTest::addRow("a path") << "./script" << true;
        QTest::addRow("a comment") << "printf a # b" << true;
    }

    void aSavedToolDoesWhatItsLineDid() {
        REQUIRE_SANDBOX();
        QFETCH(QString, line);
        QFETCH(bool, needsShell);
        const SyntheticHome home;
        home.write("sub/note", "noted");
        home.writeProgram("script", "#!/bin/sh\necho scripted\n");
        const std::string text =
            specificationOfCommand(home.machine(), Catalog(), {.line = line.toStdString(), .name = "saved"});
        QCOMPARE(containsText(text, "argv: [sh, -c, "), needsShell);
        const CapturedProcess ran =
            home.cli({"run", "--toolchain-spec", home.write("~/saved.yaml", text), "--tool", "saved"});
        QVERIFY2(ran.exitCode == 0 && !ran.output.empty(), ran.errors.c_str());
        QCOMPARE(ran.output, home.run(line.toStdString()).output);
    }

    void aSecretOrABadNameIsRefused() {
        const SyntheticHome home;
        const auto refusalOf = [&home](const CommandAsTool& command) -> std::string {
            try {
                return specificationOfCommand(home.machine(), Catalog(), command);
            } catch (const Error& error) {
                return error.what();
            }
        };
        VERIFY_CONTAINS(refusalOf({.line = "cat --token dummy-0123456789", .name = "a"}), "like a secret");
        VERIFY_CONTAINS(refusalOf({.line = "API_TOKEN=dummy-0123456789 cat", .name = "a"}), "like a secret");
        VERIFY_CONTAINS(refusalOf({.line = "cat", .name = "go_build"}), "collides");
        QVERIFY(!containsText(refusalOf({.line = "cat", .name = "../a"}), "version: 1"));
        VERIFY_CONTAINS(refusalOf({.line = "cat a", .directory = "sub dir", .name = "a"}), "cd './sub dir'");
        QCOMPARE(suggestToolName(Catalog(), "/code/shop", "npm run test -- -u"), "shop_npm_test");
        QCOMPARE(suggestToolName(Catalog(), "/code/go", "sh build.sh"), "go_build_2");
    }

    void anUnusedParameterIsAWarning() {
        const SyntheticHome home;
        const auto validate = [&home](const std::string& argument) {
            home.write("a.yaml",
                       oneTool("cat", "parameters: {file: {kind: string}}, commands: [{argv: [cat, " +
                                          argument + "]}]"));
            const CapturedProcess done = home.cli({"toolchains", "validate", "a.yaml"});
            return std::to_string(done.exitCode) + ' ' + done.output;
        };
        VERIFY_CONTAINS(validate("\"{file}\""),
                        "0 a.yaml:7:95: warning: \"{file}\" is passed as it is written");
        VERIFY_CONTAINS(validate("other"), "0 a.yaml:7:48: warning: no command uses the parameter \"file\"");
        QVERIFY(!containsText(validate("{arg: file}"), "warning"));
    }

    void theMisspeltOneOfTwoProgramsIsMarked() {
        SyntheticHome home;
        home.environment["PATH"] = home.path("~/bin");
        const auto validate = [&home](const std::string& declared, const std::string& used) {
            home.write("a.yaml", oneTool(declared, "commands: [{argv: [" + used + "]}]"));
            return home.cli({"toolchains", "validate", "a.yaml"}).output;
        };
        // With nothing to tell them apart, both are marked.
        VERIFY_CONTAINS(validate("shelcheck", "shellcheck"), "a.yaml:5:24: ");
        VERIFY_CONTAINS(validate("shelcheck", "shellcheck"), "a.yaml:7:54: ");
        home.writeProgram("~/bin/shellcheck", "true");
        QCOMPARE(validate("shelcheck", "shellcheck"),
                 "a.yaml:5:24: \"shelcheck\" is declared, but line 7 runs another program; did you mean "
                 "\"shellcheck\"?\n");
        QCOMPARE(validate("shellcheck", "shelcheck"),
                 "a.yaml:7:54: the program \"shelcheck\" is not declared in sandbox.programs; did you mean "
                 "\"shellcheck\"?\n");
    }
};

GRANTSCOPE_TEST(CommandToolTest)
#include "command_tool_test.moc"
