#include "engine/base/paths.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <sys/stat.h>

using namespace grantscope;
using namespace grantscope::test;

// Nothing on PATH, in another project or behind a link opens more than was meant.
class OtherPlacesTest : public QObject {
    Q_OBJECT

    static CapturedProcess runIn(SyntheticHome& home, const std::string& project, const std::string& script) {
        home.directory = home.makeDirectory(project);
        CapturedProcess run = home.run(script);
        home.directory = home.workspace();
        return run;
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void theParentOfBinIsAdmittedOnlyIfItIsAnInstallation_data() {
        QTest::addColumn<QStringList>("names");
        QTest::addColumn<bool>("admitted");
        QTest::newRow("an installation") << QStringList{"lib/libkit.so"} << true;
        QTest::newRow("Homebrew") << QStringList{".git/HEAD", "Cellar/jq/x"} << true;
        QTest::newRow("a Windows profile") << QStringList{"NTUSER.DAT", ".ssh/id_rsa", "lib/x"} << false;
        QTest::newRow("a project") << QStringList{".git/HEAD", "lib/app.rb"} << false;
        QTest::newRow("any directory") << QStringList{"notes"} << false;
    }

    void theParentOfBinIsAdmittedOnlyIfItIsAnInstallation() {
        QFETCH(QStringList, names);
        QFETCH(bool, admitted);
        SyntheticHome home;
        const std::string parent = home.outside() + "/me";
        for (const QString& name : names)
            home.write(joinPath(parent, name.toStdString()));
        home.write(parent + "/data", "data\n");
        home.writeProgram(parent + "/bin/greet", "#!/bin/sh\necho hello\n");
        home.environment["PATH"].insert(0, parent + "/bin:");
        QCOMPARE(home.run("greet; cat " + parent + "/data").output, admitted ? "hello\ndata\n" : "hello\n");
    }

    void anotherHomeOnPathStaysClosed() {
        SyntheticHome home;
        const std::string key = home.write(home.outside() + "/me/.ssh/id_rsa", "SECRET\n");
        home.writeProgram(home.outside() + "/tools/greet", "#!/bin/sh\necho hello\n");
        home.environment["PATH"].insert(0, home.outside() + "/me:" + home.outside() + "/tools:");
        QCOMPARE(home.run("greet; cat " + key).output, "hello\n");
    }

    void aLinkFromARunInAnotherProjectAdmitsNothing() {
        SyntheticHome home;
        home.write("~/Documents/diary", "SECRET\n");
        home.writeProgram("~/a/scripts/greet", "#!/bin/sh\necho hello\n");
        home.link("~/a/older", "scripts");
        home.environment["PATH"].insert(0, home.path("~/a/bin:") + home.path("~/a/older:"));
        QCOMPARE(runIn(home, "~/a", "ln -s ~/Documents bin; ln -s ~/Documents data; touch -hd 2001-01-01 bin")
                     .exitCode,
                 0);
        QCOMPARE(home.run("greet; cat ~/Documents/diary").output, "hello\n");
        const CapturedProcess granted = home.run("cat ~/Documents/diary", {"--grant", "~/a/data"});
        QCOMPARE(granted.output, "");
        VERIFY_CONTAINS(granted.errors, "an earlier run could have made");
        QCOMPARE(home.run("cat ~/Documents/diary", {"--grant", "~/Documents"}).output, "SECRET\n");
        QCOMPARE(home.run("true", {"--events", "~/a/data/diary"}).exitCode, 125);
        QCOMPARE(home.read("~/Documents/diary"), "SECRET\n");
    }

    void aSettingFromARunInAnotherProjectAdmitsNothing() {
        SyntheticHome home;
        home.write("~/diary", "SECRET\n");
        home.write("~/ignore", "admitted\n");
        home.link("~/.gitconfig", home.write("~/dotfiles/git", "[core]\nexcludesFile = ~/ignore\n"));
        QCOMPARE(runIn(home, "~/dotfiles", "true").exitCode, 0);
        QCOMPARE(home.run("cat ~/ignore ~/diary").output, "admitted\n");
        QCOMPARE(runIn(home, "~/dotfiles", "echo 'attributesFile = ~/diary' >> git").exitCode, 0);
        QCOMPARE(home.run("cat ~/diary").output, "");
    }

    void aBubblewrapFromARunInAnotherProjectIsNotStarted() {
        SyntheticHome home;
        home.environment["PATH"].insert(0, home.makeDirectory("~/a/bin") + ':');
        QCOMPARE(
            runIn(home, "~/a", R"(printf '#!/bin/sh\nexit 1\n' > bin/bwrap; chmod +x bin/bwrap)").exitCode,
            0);
        QCOMPARE(home.run("echo confined").output, "confined\n");
    }

    void aRelativeDenialOfAFarProjectHolds() {
        const SyntheticHome home;
        const std::string far = home.path(std::string(40, 'a') + '/' + std::string(40, 'b') + "/service");
        home.write(far + "/notes", "SECRET\n");
        home.write(far + "/README", "admitted\n");
        home.write(projectPolicyFile(home.machine(), far), R"({"read_deny_roots": ["notes"]})");
        QCOMPARE(home.run("cd a*/b*/service; cat README notes").output, "admitted\n");
    }

    void aLinkInAClosedCredentialDirectoryIsNotOverlooked() {
        const SyntheticHome home;
        home.write("README", "admitted\n");
        home.link("~/.ssh/deploy", home.write("deploy", "SECRET\n"));
        ::chmod(home.path("~/.ssh").c_str(), 0311);
        const CapturedProcess closed = home.run("cat README deploy");
        ::chmod(home.path("~/.ssh").c_str(), 0700);
        QCOMPARE(closed.output, ::geteuid() == 0 ? "admitted\n" : ""); // no mode stops root
        QCOMPARE(containsText(closed.errors, "chmod u+rx"), ::geteuid() != 0);
        QCOMPARE(home.run("cat README deploy").output, "admitted\n");
    }

    void aLinkAfterManyEntriesOfACredentialDirectoryIsNotOverlooked() {
        const SyntheticHome home;
        const std::string many = home.makeDirectory("~/.gnupg/many");
        const std::string first = home.write("~/.gnupg/first");
        for (int number = 0; number < 52'000; ++number)
            QCOMPARE(::link(first.c_str(), joinPath(many, std::to_string(number)).c_str()), 0);
        home.link(many + "/z/key", home.write("key", "SECRET\n"));
        home.write("README", "admitted\n");
        QCOMPARE(home.run("cat README key").output, "admitted\n");
    }
};

GRANTSCOPE_TEST(OtherPlacesTest)
#include "other_places_test.moc"
