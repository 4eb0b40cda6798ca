#include "engine/base/json.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// What is installed in home works by itself, or after one suggested grant; and Git finds its settings.
class InstallationsTest : public QObject {
    Q_OBJECT

    static void makeEnvironment(const SyntheticHome& home, const std::string& root) {
        home.shell("python3 -m venv --without-pip " + root + "; cd " + root +
                   "; echo 'print(\"admitted\")' > $(echo lib/python3*/site-packages)/greet.py;"
                   "printf '#!%s/bin/python\\nimport greet\\n' $PWD > bin/greet; chmod +x bin/greet");
    }

    static std::string suggestionFor(const SyntheticHome& home, const std::string& path) {
        return Json::parse(home.cli({"explain", "--json", path}).output).at(0).at("suggestion");
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void anActivatedEnvironmentWorksAndItsNeighbourStaysClosed() {
        SyntheticHome home;
        makeEnvironment(home, "~/.virtualenvs/app");
        makeEnvironment(home, "~/.virtualenvs/other");
        home.environment["PATH"].insert(0, home.path("~/.virtualenvs/app/bin:"));
        QCOMPARE(home.run("greet; ~/.virtualenvs/other/bin/greet").output, "admitted\n");
        QCOMPARE(suggestionFor(home, "~/.virtualenvs/other/bin/greet"), home.path("~/.virtualenvs/other"));
        QCOMPARE(home.run("~/.virtualenvs/other/bin/greet", {"--grant", "~/.virtualenvs/other"}).output,
                 "admitted\n");
    }

    void aToolLinkedIntoLocalBinWorks() {
        const SyntheticHome home;
        makeEnvironment(home, "~/.local/share/pipx/venvs/greet");
        home.link("~/.local/bin/greet", "~/.local/share/pipx/venvs/greet/bin/greet");
        home.writeProgram("~/.npm-global/lib/node_modules/hello/bin/hello", "#!/bin/sh\necho admitted\n");
        home.link("~/.local/bin/hello", "~/.npm-global/lib/node_modules/hello/bin/hello");
        home.link("~/.local/bin/diary", home.writeProgram("~/diary/read", "#!/bin/sh\necho SECRET\n"));
        QCOMPARE(home.run("cd ~/.local/bin; ./greet; ./hello; ./diary").output, "admitted\nadmitted\n");
    }

    void nothingThatARunCanWriteNamesAnInstallation() {
        SyntheticHome home;
        makeEnvironment(home, "~/private");
        home.makeDirectory("~/.local/bin");
        home.environment["VIRTUAL_ENV"] = home.path(".venv");
        home.environment["PATH"].insert(0, home.path(".venv/bin:"));
        const std::vector<std::string> flags{"--grant-write", "~/.local/bin"};
        QCOMPARE(
            home.run("mkdir -p .venv/bin; touch .venv/pyvenv.cfg; ln -s ~/private/bin/greet .venv/bin/python;"
                     "ln -s ~/private/bin/greet ~/.local/bin/greet",
                     flags)
                .exitCode,
            0);
        QCOMPARE(home.run("~/private/bin/greet", flags).output, "");
    }

    void borrowedObjectsNeedOneGrant() {
        const SyntheticHome home;
        home.shell(
            "git init -q ~/origin; git -C ~/origin -c user.name=T -c user.email=t@example.invalid commit -qm "
            "first --allow-empty; git clone -q --shared ~/origin .");
        VERIFY_CONTAINS(home.run("git log").errors, "--grant ~/origin/.git/objects\n");
        QCOMPARE(home.run("git log --format=%s", {"--grant", "~/origin/.git/objects"}).output, "first\n");
    }

    void aDependencyBesideTheProjectNeedsOneGrant() {
        const SyntheticHome home;
        QCOMPARE(suggestionFor(home, home.write("~/library/Cargo.toml")), home.path("~/library"));
        QCOMPARE(suggestionFor(home, home.write("~/library/notes")), home.path("~/library/notes"));
        QCOMPARE(suggestionFor(home, home.write("~/package.json")), home.path("~/package.json"));
    }

    void gitFindsTheFilesThatItsSettingsName() {
        SyntheticHome home;
        for (const char* file : {"~/dots/template", "~/dots/ignore", "~/dots/unrelated"})
            home.write(file, "admitted\n");
        home.environment["GIT_CONFIG_GLOBAL"] =
            home.write("~/dots/gitconfig", "[commit]\ntemplate = ~/dots/template\n"
                                           "[core]\nexcludesFile = :(optional)~/dots/ignore\n"
                                           "[core \"x\"]\nexcludesFile = ~/dots/unrelated\n");
        QCOMPARE(home.run("git config commit.template; cd ~/dots; cat template ignore unrelated").output,
                 "~/dots/template\nadmitted\nadmitted\n");
    }

    void varTmpIsTheRunsOwn() {
        const SyntheticHome home;
        const CapturedProcess run = home.run("printf %s $(mktemp -p /var/tmp)");
        QVERIFY2(run.output.starts_with("/var/tmp/"), run.errors.c_str());
        QVERIFY(!home.exists(run.output));
    }
};

GRANTSCOPE_TEST(InstallationsTest)
#include "installations_test.moc"
