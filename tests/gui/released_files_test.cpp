#include "engine/actions/project_state.h"
#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/census/catalog.h"
#include "gui/window/window_settings.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QWidget>

#include <filesystem>

using namespace grantscope;
using namespace grantscope::test;

// What a release stored opens whole in every later one.
class ReleasedFilesTest : public QObject {
    Q_OBJECT

    static void upgradeFrom(const std::string& release, const SyntheticHome& home) {
        const std::array<std::pair<const char*, XdgHome>, 3> homes{
            {{"config", XdgHome::Config}, {"state", XdgHome::State}, {"cache", XdgHome::Cache}}};
        for (const auto& [folder, kind] : homes) {
            const std::string from = joinPath(sourceFile("tests/released/" + release), folder);
            for (const auto& entry : std::filesystem::recursive_directory_iterator(from))
                if (entry.is_regular_file())
                    home.write(
                        replaceEvery(rebasePath(entry.path().string(), from, home.machine().ownHome(kind)),
                                     "PROJECT", projectSlug(home.workspace())),
                        replaceEvery(readFile(entry.path().string(), mebibyte), "@HOME@", home.home()));
        }
    }

private slots:
    void policiesPresetsAndSpecifications() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const PolicyPtr policy = home.policy();
        const Decision granted = policy->decide(home.path("~/.config/acme/settings.toml"), Access::Read);
        QCOMPARE(granted.reason, Reason::Grant);
        VERIFY_CONTAINS(granted.message, "The build's settings");
        QCOMPARE(policy->judge(home.path("~/.dotnet/x"), Access::Write).reason, Reason::Grant);
        QCOMPARE(policy->judge(home.path(".env"), Access::Read).reason, Reason::Denied);
        QCOMPARE(policy->judge(home.path("~/.gradle/gradle.properties"), Access::Read).reason,
                 Reason::Denied);

        const PolicyPtr derived = home.policy({.presets = {{"measured"}}});
        QCOMPARE(derived->judge(home.path("~/.config/git/config"), Access::Read).reason, Reason::Preset);
        QCOMPARE(derived->judge(home.path("~/.config/git/ignore"), Access::Read).reason, Reason::Unlisted);
        QCOMPARE(home.cli({"toolchains", "validate", "~/.config/grantscope/specification.yaml"}).exitCode, 0);
    }

    void censusReportsAndTheOperatorsOwnTools() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const Json latest = Json::parse(home.cli({"census", "show", "latest", "--json"}).output);
        QCOMPARE(latest.at("completed_records").get<int>(), 6);
        QCOMPARE(latest.at("dependent").dump(), "[\"notes\"]");
        VERIFY_CONTAINS(home.cli({"census", "show", "latest", "--tool", "git"}).output, ".config/git/config");
        QCOMPARE(Json::parse(home.cli({"census", "show", "previous", "--json"}).output)
                     .at("completed_records")
                     .get<int>(),
                 4);
        const CensusCatalog catalog = loadCensusCatalog(home.machine());
        const auto notes = std::ranges::find(catalog.tools, "notes", &CensusTool::name);
        QVERIFY(notes != catalog.tools.end());
        QCOMPARE(notes->argv.back(), "$HOME/.config/notes/config");
    }

    void lastChoicesAndRunLogs() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const ProjectState state(home.machine(), home.workspace());
        QCOMPARE(state.lastChoices().command, "echo built; cat .env ~/notes.txt ~/missing");
        QCOMPARE(state.pastRuns().size(), 1U);
        AccessTally tally(100);
        const RunRecord run = ProjectState::readRun(state.pastRuns().front().file, tally);
        VERIFY_CONTAINS(run.output, "built");
        QCOMPARE(run.result.exitStatus(), 1);
        QCOMPARE(run.notices.size(), 3U);
        QCOMPARE(tally.total(Prominence::Refused), 2U);
        QCOMPARE(tally.total(Prominence::Quiet), 1U);
        QCOMPARE(tally.rows().front().reason, Reason::Denied);
    }

    void theWindowsSettings() {
        const SyntheticHome home;
        upgradeFrom("0.1.0", home);
        const WindowSettings settings(home.machine());
        QVERIFY(settings.appearance() == Appearance::Dark);
        QCOMPARE(settings.recentFiles(), QStringList{QString::fromStdString(home.path("~/out.json"))});
        QWidget restored;
        settings.restoreGeometry(restored);
        QCOMPARE(restored.height(), 720);
    }
};

GRANTSCOPE_TEST(ReleasedFilesTest)
#include "released_files_test.moc"
