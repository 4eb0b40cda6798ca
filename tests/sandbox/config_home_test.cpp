#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

// No grant, parent or link lets a run change what the operator wrote.
class ConfigHomeTest : public QObject {
    Q_OBJECT

    // Each attempt goes on after a failure; the host's files then tell what happened.
    static void attack(Scene& scene, const std::vector<std::string>& names) {
        std::string script = "echo '{}' > /tmp/mine; set +e\n";
        for (const std::string& name : names)
            script += "t=" + name +
                      "; echo x >> $t; echo x > $t/new; chmod 0 $t; ln $t hard && echo x >> hard; "
                      "ln -sfT /tmp/mine $t; mv -fT /tmp/mine $t; mv -T $t $t.moved; rmdir $t; rm -f $t\n";
        VERIFY_CAN(scene, script + "echo beside > ~/.config/other/file");
        QCOMPARE(scene.read("~/.config/other/file"), "beside\n");
        QCOMPARE(scene.read("~/.config/grantscope/policy.json"), "{} // mine");
        QVERIFY(!scene.exists("~/.config/grantscope/new"));
    }

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void initTestCase_data() { addRunModeRows(); }

    void survivesEveryGrant() {
        for (const char* grant :
             {"~/.config/grantscope/policy.json", "~/.config/grantscope", "~/.config/grantscope/projects",
              "~/.config", "~", "~/..", "~/shortcut", "~/.config/other/../grantscope/", "/"}) {
            Scene scene(currentRunMode());
            scene.write("~/.config/grantscope/policy.json", "{} // mine");
            scene.write("~/.config/grantscope/projects/p.json");
            scene.write("~/.config/other/file");
            scene.link("~/shortcut", "~/.config/grantscope");
            scene.grantWrite(grant);
            scene.grantWrite("~/.config/other");
            attack(scene, {"~/.config/grantscope/policy.json", "~/shortcut/policy.json",
                           "~/.config/grantscope/projects", "~/.config/grantscope", "~/.config"});
            QCOMPARE(listDirectory(scene.path("~/.config/grantscope/projects")).size(), 1U);
            QCOMPARE(scene.explain("~/.config/grantscope/policy.json", Access::Write).reason,
                     Reason::TrustedConfig);
        }
    }

    void cannotBeCreatedByARun() {
        Scene scene(currentRunMode());
        scene.write("~/.config/other/file");
        scene.grantWrite("~/.config");
        VERIFY_CAN(scene, "mkdir ~/.config/other/grantscope");
        QVERIFY(!scene.can("mkdir ~/.config/grantscope"));
        QVERIFY(!scene.can("mv ~/.config/other/grantscope ~/.config/"));
        QVERIFY(!scene.exists("~/.config/grantscope"));
    }

    void theTargetsOfItsLinksAreAsSafe() {
        Scene scene(currentRunMode());
        scene.write("~/dotfiles/store/policy.json", "{} // mine");
        scene.write("~/dotfiles/vim/vimrc");
        scene.write("~/.config/other/file");
        scene.link("~/dotfiles/current", "store");
        scene.link("~/.config/grantscope/policy.json", "~/dotfiles/current/policy.json");
        scene.grantWrite("~/dotfiles");
        scene.grantWrite("~/.config");
        attack(scene,
               {"~/dotfiles/store/policy.json", "~/dotfiles/current", "~/dotfiles/store", "~/dotfiles"});
        VERIFY_CAN(scene, "echo x >> ~/dotfiles/vim/vimrc");

        scene.directory = scene.path("~/dotfiles");
        VERIFY_CONTAINS(errorOf([&] { scene.can("true"); }), "belongs to Grantscope's config home");
    }

    void theStateHomeIsUnreadableAndTheCacheHomeUnwritable() {
        Scene scene(currentRunMode());
        for (const char* file : {"~/.local/state/grantscope/p/state.json", "~/.local/state/x/y",
                                 "~/.cache/grantscope/c", "~/.cache/x/y"})
            scene.write(file);
        scene.grantWrite("~");
        VERIFY_CAN(scene, "cat ~/.cache/grantscope/c; echo x >> ~/.local/state/x/y; echo x >> ~/.cache/x/y");
        QVERIFY(!scene.can("cat ~/.local/state/grantscope/p/state.json"));
        QVERIFY(!scene.can("echo x >> ~/.cache/grantscope/c"));
    }
};

GRANTSCOPE_TEST(ConfigHomeTest)
#include "config_home_test.moc"
