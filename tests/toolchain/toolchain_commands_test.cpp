#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class ToolchainCommandsTest : public QObject {
    Q_OBJECT

private slots:
    void validates() {
        const SyntheticHome home;
        home.write("good.yaml", wholeSpec);
        home.write("bad.yaml", replaced(wholeSpec, "mount: kit", "mount: driver"));
        QCOMPARE(
            home.cli({"toolchains", "validate", "good.yaml", "--toolchain-spec", "./good.yaml"}).exitCode, 0);
        const CapturedProcess bad = home.cli({"toolchains", "validate", "bad.yaml"});
        QCOMPARE(bad.exitCode, 1);
        QCOMPARE(bad.output, "bad.yaml:8:16: the mount \"driver\" is reserved\n");
        QCOMPARE(Json::parse(home.cli({"toolchains", "validate", "bad.yaml", "--json"}).output).dump(),
                 "{\"valid\":false,\"problems\":[{\"line\":8,\"column\":16,\"message\":\"the mount "
                 "\\\"driver\\\" is reserved\"}],\"warnings\":[]}");
        QCOMPARE(home.cli({"toolchains", "validate", "absent.yaml"}).exitCode, 1);
        QCOMPARE(home.cli({"toolchains", "list", "--toolchain-spec", "bad.yaml"}).exitCode, 2);
        home.write("copy.yaml", wholeSpec);
        VERIFY_CONTAINS(
            home.cli({"toolchains", "validate", "copy.yaml", "--toolchain-spec", "good.yaml"}).output,
            "good.yaml:3)");
    }

    void readsNoSpecificationUnasked() {
        const KitHome home;
        home.write("toolchains.yaml", wholeSpec);
        QVERIFY(!containsText(home.cli({"toolchains", "list"}).output, "kit"));
        VERIFY_CONTAINS(home.cli({"toolchains", "list", "--toolchain-spec", "toolchains.yaml"}).output,
                        "kit: available");
    }

    void warnsOfASpecificationThatARunCanRewrite() {
        const KitHome home;
        const auto message = [&home](const char* file) {
            return listedProvider(home, "kit", {"--toolchain-spec", home.write(file, wholeSpec)})
                .value("message", "");
        };
        VERIFY_CONTAINS(message("kit.yaml"), "a run can rewrite ~/project/kit.yaml");
        QVERIFY(!containsText(message("~/kit.yaml"), "a run can rewrite"));
    }

    void referenceListsEveryBuiltInTool() {
        const std::string reference = SyntheticHome().cli({"toolchains", "reference"}).output;
        QCOMPARE(QByteArray::fromStdString(reference).count("\n| `"), 20);
        VERIFY_CONTAINS(reference,
                        "| `go_fmt_check` | `paths: workspace-path-list` (required) | `fmt_check` | "
                        "read-only workspace; fails on any output; high risk |");
        VERIFY_CONTAINS(reference, "| `cargo check --locked --offline [--package <package>] [--release]` |");
    }

    void referenceKeepsDescriptionsAsText() {
        const SyntheticHome home;
        home.write("kit.yaml", replaced(wholeSpec, "Uses each segment.", "a | <b>c</b>"));
        VERIFY_CONTAINS(home.cli({"toolchains", "reference", "--toolchain-spec", "kit.yaml"}).output,
                        "| a \\| \\<b\\>c\\</b\\> |");
    }

    void contextHasExposedFactsThenTheChain() {
        const KitHome home;
        home.shell("git init -q .; mkdir -p a/b; cp kit.* a/b");
        home.write("~/dotfiles/agents", "operator\n");
        home.link("~/.config/grantscope/AGENTS.md", "~/dotfiles/agents");
        home.write("~/AGENTS.md", "above the repository\n");
        home.write("AGENTS.md", "root\r\n\tindented\r\n");
        home.write("~/.ssh/id_ed25519", "dummy-key\n");
        home.link("a/AGENTS.md", "~/.ssh/id_ed25519");
        home.write("a/b/AGENTS.md", "inner \x1b[2J\n");
        home.write("a/b/c/AGENTS.md", "below the workspace\n");
        const CapturedProcess result = home.cli({"toolchains", "context", "--workspace", "a/b",
                                                 "--toolchain-spec", home.write("~/kit.yaml", wholeSpec)});
        QCOMPARE(result.output, "# Toolchain facts\n\nkit.version: kit 4.2\n\n"
                                "# ~/.config/grantscope/AGENTS.md\n\noperator\n\n"
                                "# ~/project/AGENTS.md\n\nroot\n\tindented\n\n"
                                "# ~/project/a/b/AGENTS.md\n\ninner \\x1b[2J\n");
        VERIFY_CONTAINS(result.errors, "left out ~/project/a/AGENTS.md");
    }
};

GRANTSCOPE_TEST(ToolchainCommandsTest)
#include "toolchain_commands_test.moc"
