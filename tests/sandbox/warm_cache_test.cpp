#include "engine/base/text.h"
#include "engine/sandbox/plan/layer_store.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class WarmCacheTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { REQUIRE_SANDBOX(); }

    void aRunSeesTheHostsCacheAndItsWritesStayInALayer() {
        Scene scene;
        scene.write("~/.npm/kept", "host\n");
        scene.write("~/.npm/doomed", "host\n");
        VERIFY_CAN(scene,
                   "cd $NPM_CONFIG_CACHE; grep host kept; echo poison > kept; rm doomed; echo run > new");
        QCOMPARE(scene.shell("cd ~/.npm; ls; cat *"), "doomed\nkept\nhost\nhost\n");
        VERIFY_CAN(
            scene,
            "cd $NPM_CONFIG_CACHE; grep poison kept; grep run new; test ! -e doomed; ! echo x > ~/.npm/kept");
        QCOMPARE(scene.shell("find . ! -type c ! -perm -400"), "");
        VERIFY_CONTAINS(scene.explain("~/.npm/kept").message, "private layer");

        QCOMPARE(scene.cli({"cache", "clear"}).exitCode, 0);
        VERIFY_CAN(scene, "cd $NPM_CONFIG_CACHE; grep host kept; grep host doomed; test ! -e new");
    }

    void whatAColdRunCachedIsStillThere() {
        Scene scene;
        VERIFY_CAN(scene,
                   "mkdir -p $PIP_CACHE_DIR $XDG_CACHE_HOME; cd $PIP_CACHE_DIR; touch cold ../xdg/own");
        scene.write("~/.cache/pip/warm");
        scene.write("~/.cache/mise/warm");
        VERIFY_CAN(
            scene,
            "cat $PIP_CACHE_DIR/cold $PIP_CACHE_DIR/warm $XDG_CACHE_HOME/own $XDG_CACHE_HOME/mise/warm");
    }

    void noLayerShowsWhatIsRefused() {
        Scene scene;
        for (const char* name : {"~/.cache/open/file", "~/.cache/mixed/open/file", "~/.cache/mixed/secret",
                                 "~/.npm/secret", "~/.cache/uv/a.pem"})
            scene.write(name);
        VERIFY_CAN(scene, "! cat $XDG_CACHE_HOME/open/file");
        QVERIFY(!containsText(scene.explain("~/.cache/open/file").message, "layer"));
        scene.grant("~/.cache");
        for (const char* denial : {"~/.cache/mixed/secret", "~/.npm/secret", "~/.cache/uv/*.pem"})
            scene.deny(denial);
        VERIFY_CAN(scene, "cat $XDG_CACHE_HOME/open/file $XDG_CACHE_HOME/mixed/open/file\n"
                          "! grep -rl dummy /tmp/.grantscope-cache .grantscope-cache | grep -v open/file");
        QVERIFY(!containsText(scene.explain("~/.npm/other").message, "layer"));
    }

    void aLinkLeftInTheCacheLeadsNoLayerElsewhere() {
        for (const char* planted : {"npm", "xdg", "xdg/mise", "layers"}) {
            Scene scene;
            scene.write("~/.npm/warm");
            scene.write("~/.cache/mise/warm");
            scene.write("~/private/secret");
            scene.link(".grantscope-cache/" + std::string(planted), "~/private");
            VERIFY_CAN(scene, "for d in $NPM_CONFIG_CACHE $XDG_CACHE_HOME $XDG_CACHE_HOME/mise; do\n"
                              "cat $d/secret || touch $d/made; done");
            QCOMPARE(scene.last.output, "");
            clearRunCache(scene.machine(), scene.workspace());
            QCOMPARE(scene.shell("ls -A ~/private ."), ".:\n\n" + scene.path("~/private") + ":\nsecret\n");
        }
    }

    void aSecondRunAtOnceAndAReadOnlyRunAreWarmToo() {
        Scene scene;
        scene.write("~/.npm/warm");
        const std::string script = "cd $NPM_CONFIG_CACHE && cat warm && touch made";
        CapturedProcess second;
        std::string refusal;
        QVERIFY(scene.canAfter(
            "true",
            [&] {
                second = scene.cli({"run", "--", "sh", "-c", script});
                refusal = errorOf([&] { clearRunCache(scene.machine(), scene.workspace()); });
            },
            "test ! -e $NPM_CONFIG_CACHE/made"));
        QCOMPARE(second.exitCode, 0);
        VERIFY_CONTAINS(refusal, "a run is using");
        QCOMPARE(scene.cli({"run", "--read-only", "--", "sh", "-c", script}).exitCode, 0);
        QVERIFY(!scene.exists("~/.npm/made"));
    }

    void withoutAnOverlayAFailedRunSaysThatItsCacheWasCold() {
        Scene scene(runModes.back());
        scene.write("~/.npm/warm");
        VERIFY_CAN(scene, "mkdir -p $NPM_CONFIG_CACHE; touch $NPM_CONFIG_CACHE/made");
        QVERIFY(adviseOn(scene.last.result, Watch::Skeleton).causes.empty());
        QVERIFY(!scene.can("cat $NPM_CONFIG_CACHE/warm"));
        VERIFY_CONTAINS(joinText(adviseOn(scene.last.result, Watch::Skeleton).causes, "\n"),
                        "cache was cold: it did not have what is in ~/.npm");
    }
};

GRANTSCOPE_TEST(WarmCacheTest)
#include "warm_cache_test.moc"
