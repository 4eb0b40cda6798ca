#include "engine/base/paths.h"
#include "engine/secrets/credentials.h"
#include "tests/support/random_home.h"
#include "tests/support/test.h"

using namespace grantscope;
using namespace grantscope::test;

class PropertiesTest : public QObject {
    Q_OBJECT

    // Calls `holds` with the rulings before and after `change`, for every path and access of many homes.
    static void forEveryPath(const std::function<void(RandomHome&, PolicyInputs&)>& change,
                             const std::function<bool(const Ruling& before, const Ruling& after)>& holds) {
        const int first = repetitions("GRANTSCOPE_FIRST_SEED", 1);
        for (int seed = first; seed < first + repetitions("GRANTSCOPE_SEEDS", 80); ++seed) {
            RandomHome home(static_cast<unsigned>(seed));
            PolicyInputs inputs = home.anyInputs();
            const Policy before(inputs);
            change(home, inputs);
            const Policy after(inputs);
            for (const std::string& path : home.paths())
                for (const Access access : {Access::Read, Access::Write, Access::Entry})
                    QVERIFY2(
                        holds(before.judge(path, access), after.judge(path, access)),
                        ("seed " + std::to_string(seed) + ": " + std::string(nameOf(access)) + ' ' + path)
                            .c_str());
        }
    }

    static bool neverWidens(const Ruling& before, const Ruling& after) {
        return before.admitted() || !after.admitted();
    }

private slots:
    void noGrantAdmitsACredentialOrADenial() {
        forEveryPath(
            [](RandomHome& home, PolicyInputs& inputs) {
                inputs.layers.push_back(
                    {.source = "more", .entries = home.anyEntries({RootList::Read, RootList::Write}, 12)});
                inputs.layers.back().entries.push_back({RootList::Write, "/"});
            },
            [](const Ruling& before, const Ruling& after) {
                return !isDenial(before.reason) || after.reason == before.reason;
            });
    }

    void everyDenylistEntryIsRefusedUnderAGrantOfItself() {
        SyntheticHome home;
        for (const Credential& credential : credentialDenylist())
            if (const std::string name = credential.path.substr(0, credential.path.find('/'));
                name.starts_with('$'))
                home.environment[name.substr(1)] = home.path("~/moved/" + name.substr(1));
        for (const Credential& credential : credentialDenylist()) {
            const std::string path = *locateListedPath(home.machine(), credential.path);
            const PolicyPtr policy =
                home.policy({.entries = {{RootList::Write, path}, {RootList::Read, parentPath(path)}}});
            QCOMPARE(policy->judge(path + "/inner", Access::Read).reason, Reason::Credential);
            QVERIFY(policy->judge(path + ".beside", Access::Read).admitted() ||
                    credential.path == "~/.kube/config");
        }
    }

    void aDenialNeverWidens() {
        forEveryPath(
            [](RandomHome& home, PolicyInputs& inputs) {
                inputs.layers.push_back({.source = "more", .entries = home.anyEntries({RootList::Deny}, 4)});
            },
            neverWidens);
    }

    void aRestrictFileNeverWidens() {
        forEveryPath(
            [](RandomHome& home, PolicyInputs& inputs) {
                inputs.restrictions.push_back(home.anyRestriction());
                if (home.random()() % 2 == 0) {
                    inputs.restrictions.back().layer.presets = {"system_runtime"};
                    inputs.restrictions.back().presets = {builtInPresets().front()};
                }
            },
            neverWidens);
    }

    void theOrderOfLayersAndEntriesChangesNoReason() {
        forEveryPath(
            [](RandomHome& home, PolicyInputs& inputs) {
                std::ranges::reverse(inputs.layers);
                for (Layer& layer : inputs.layers)
                    std::ranges::shuffle(layer.entries, home.random());
            },
            [](const Ruling& before, const Ruling& after) { return before.reason == after.reason; });
    }

    void aPolicySurvivesARoundTrip() {
        for (unsigned seed = 1; seed <= 60; ++seed) {
            RandomHome home(seed);
            Layer layer{.source = "policy.json",
                        .entries = home.anyEntries({RootList::Read, RootList::Write, RootList::Deny}, 5),
                        .hasReadRoots = true,
                        .hasWriteRoots = true};
            std::erase_if(layer.entries, [](const LayerEntry& entry) {
                return containsText(entry.path, "\xFF");
            }); // JSON is UTF-8
            if (seed % 2 == 0)
                layer.presets = {"user_temp"};
            if (!layer.entries.empty())
                layer.entries.front().note = "a \"note\"\n";
            QVERIFY(parseLayer(formatLayer(layer), layer.source) == layer);
        }
    }
};

GRANTSCOPE_TEST(PropertiesTest)
#include "properties_test.moc"
