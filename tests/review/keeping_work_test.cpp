#include "engine/actions/policy_store.h"
#include "engine/base/resources.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class KeepingWorkTest : public QObject {
    Q_OBJECT

private slots:
    void savesPresetsAndSpecificationsAndUndoesThem() {
        const SyntheticHome home;
        for (const std::string before :
             {"{\n  // ours\n  \"version\": 1\n}\n",
              "{\r\n  \"presets\": [\"user_temp\", /* ours */ \"system_runtime\"]\r\n}"}) {
            const PolicyStore store(home.policy(), home.write(globalFileName, before));
            const PresetChoice earlier = readLayer(store.file()).presets;
            const PresetChoice chosen{{"system_runtime", "developer_extras"}};
            const PolicyEdit edit{.presets = PresetChange{.after = chosen},
                                  .addedSpecs = {"~/a.yaml", "$HOME/a.yaml"}};
            const PolicyEdit done = store.apply(edit);
            QVERIFY(readLayer(store.file()).presets == chosen);
            QCOMPARE(readLayer(store.file()).toolchainSpecs.size(), 1U);
            QVERIFY(store.apply(edit).empty());

            store.apply(done.inverse());
            const Layer undone = readLayer(store.file());
            QCOMPARE(undone.presets.has_value(), earlier.has_value());
            QVERIFY(!earlier || std::ranges::is_permutation(*undone.presets, *earlier));
            QVERIFY(undone.toolchainSpecs.empty());
            VERIFY_CONTAINS(home.read(globalFileName), "ours");
        }
    }

    void theCommandLineUsesKeptSpecifications() {
        const SyntheticHome home;
        const std::string file =
            home.write("~/.config/grantscope/specs/kit.yaml", resource("toolchains/templates/command.yaml"));
        QVERIFY(!containsText(home.cli({"toolchains", "list"}).output, "hello_greet"));
        home.write(globalFileName, R"({"toolchain_specs": ["specs/kit.yaml"]})");
        VERIFY_CONTAINS(home.cli({"toolchains", "list"}).output, "hello_greet");
        QCOMPARE(home.cli({"toolchains", "list", "--toolchain-spec", file}).exitCode, 0);
        QCOMPARE(home.cli({"run", "--dry-run", "--tool", "hello_greet"}).exitCode, 0);

        home.write(globalFileName, R"({"toolchain_specs": ["gone.yaml"]})");
        VERIFY_CONTAINS(home.cli({"policy", "lint"}).output, "missing-specification");
        QCOMPARE(home.cli({"run", "--dry-run", "--", "true"}).exitCode, 0);
        home.write(globalFileName, R"({"toolchain_specs": [7]})");
        VERIFY_CONTAINS(home.cli({"policy", "show"}).errors, "policy.json:1:22");
    }

    void aTeamPolicyGoesByItsName() {
        const SyntheticHome home;
        home.write(globalFileName, R"({"read_roots": ["~/docs"]})");
        QCOMPARE(home.cli({"policy", "save", "web", "--preset", "system_runtime", "--deny",
                           home.path("~/docs/hr")})
                     .exitCode,
                 0);
        QVERIFY(!containsText(home.read("~/.config/grantscope/policies/web.json"), home.home()));
        home.write(globalFileName, "{}");
        home.write("web", R"({"read_roots": ["~"]})"); // as a run might leave it
        QCOMPARE(home.cli({"explain", "--policy", "web", "~/docs/a"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "--policy", "web", "~/docs/hr"}).exitCode, 1);
        QCOMPARE(home.cli({"explain", "--policy", "web", "~/.gitconfig"}).exitCode, 1);
        QCOMPARE(home.cli({"policy", "diff", "web", "./web"}).exitCode, 1);
        VERIFY_CONTAINS(home.cli({"policy", "save", "../x"}).errors, "letters, digits");
    }
};

GRANTSCOPE_TEST(KeepingWorkTest)
#include "keeping_work_test.moc"
