#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/hosts/host_index.h"
#include "tests/review/review_scene.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

class PolicyEntriesTest : public QObject {
    Q_OBJECT

    static std::string pathsOf(const std::vector<LayerEntry>& entries) {
        std::vector<std::string> paths;
        std::ranges::transform(entries, std::back_inserter(paths), &LayerEntry::path);
        return joinText(paths, " ");
    }

    static std::string specificationWithRoot(std::string_view directory) {
        return fmt::format("version: 1\ntoolchains:\n  - name: kit\n    description: A kit.\n    project: "
                           "{{any: [kit.toml]}}\n"
                           "    sandbox: {{programs: [sh]}}\n    roots:\n"
                           "      - {{name: sdk, mount: kit, candidates: [{{kind: home-dir, path: {}}}]}}\n"
                           "    tools: [{{name: kit_run, description: Runs., commands: [{{argv: [sh]}}]}}]\n",
                           directory);
    }

private slots:
    void aGlobalRelativeDenialHoldsInEveryProject() {
        SyntheticHome home;
        for (const char* name : {"a/.env", "~/second/b/.env", "~/second/b/open"})
            home.write(name);
        home.write(globalFileName, R"({"read_deny_roots": ["~/project/**/.env"]})");
        QCOMPARE(home.cli({"grant", "add", "--global", "--deny", "**/.env"}).exitCode, 0);
        home.directory = home.path("~/second");
        QCOMPARE(home.cli({"explain", "b/.env"}).exitCode, 1);
        QCOMPARE(home.cli({"explain", "b/open"}).exitCode, 0);
        QCOMPARE(home.cli({"grant", "remove", "--global", "--deny", "**/.env"}).exitCode, 0);
        QCOMPARE(pathsOf(readLayer(home.path(globalFileName)).entries), "~/project/**/.env");
    }

    void anEntryIsSpelledForItsFile() {
        SyntheticHome home;
        const std::string global = home.path(globalFileName);
        const auto kept = [&home](RootList list, const char* typed, const std::string& file) {
            return pathsOf(entriesToKeep(*home.policy(), {list, typed}, file));
        };
        QCOMPARE(kept(RootList::Deny, "./hr.csv", projectPolicyFile(home.machine(), home.workspace())),
                 "~/project/hr.csv");
        QCOMPARE(kept(RootList::Deny, "./hr/", global), "hr");
        QCOMPARE(kept(RootList::Deny, "./~x", global), "./~x");
        QCOMPARE(kept(RootList::Deny, "$HOME/project/hr", global), "~/project/hr");
        QCOMPARE(kept(RootList::Deny, "../hr", global), "../hr ~/hr");
        QCOMPARE(kept(RootList::Expected, "out", ""), "out");
        QCOMPARE(kept(RootList::Read, "../sdk", global), "~/sdk");
        QCOMPARE(kept(RootList::Read, "../sdk", home.path("~/team.json")), "../sdk");
        QCOMPARE(kept(RootList::DenyHost, "Example.COM.", global), "example.com");
        VERIFY_CONTAINS(errorOf([&] { kept(RootList::Deny, "~other/x", global); }), "only ~/");

        home.directory = home.home();
        QCOMPARE(kept(RootList::Deny, "**/.env", global), "**/.env");
        QCOMPARE(kept(RootList::Deny, "Documents", global), "Documents ~/Documents");
        QCOMPARE(kept(RootList::Read, "Documents", global), "~/Documents");
    }

    void aTeamPolicyKeepsTheProjectsDenialsRelative() {
        SyntheticHome home;
        home.write("~/second/b/.env");
        QCOMPARE(home.cli({"grant", "add", "--deny", "**/.env"}).exitCode, 0);
        QCOMPARE(home.cli({"policy", "save", "web"}).exitCode, 0);
        home.directory = home.path("~/second");
        QCOMPARE(home.cli({"explain", "b/.env"}).exitCode, 0);
        QCOMPARE(home.cli({"explain", "--policy", "web", "b/.env"}).exitCode, 1);
    }

    void ownDenialsHoldUnderANamedPolicy() {
        const SyntheticHome home;
        const std::string web = home.write("~/web.json", R"({"allow_hosts": ["*.a.test"]})");
        const std::string strict =
            home.write("~/strict.json", R"({"allow_hosts": ["*.a.test"], "read_deny_roots": ["hr.csv"]})");
        for (const char* name : {"hr.csv", "pay.csv", "open.csv", "~/docs/a"})
            home.write(name);
        home.write(
            globalFileName,
            R"({"read_roots": ["~/docs"], "read_deny_roots": ["hr.csv"], "deny_hosts": ["x.a.test"]})");
        QCOMPARE(home.cli({"grant", "add", "--deny", "pay.csv"}).exitCode, 0);
        for (const char* refused : {"hr.csv", "pay.csv", "~/docs/a", "--host=x.a.test"})
            QCOMPARE(home.cli({"explain", "--policy", web, refused}).exitCode, 1);
        for (const char* admitted : {"open.csv", "--host=y.a.test"})
            QCOMPARE(home.cli({"explain", "--policy", web, admitted}).exitCode, 0);
        VERIFY_CONTAINS(home.cli({"policy", "diff", strict, web}).output, "hr.csv");
    }

    void aChangedRootIsADifference() {
        const SyntheticHome home;
        const auto policyWith = [&home](const std::string& side, std::string_view root) {
            home.write("~/" + side + "/kit.yaml", specificationWithRoot(root));
            return home.write("~/" + side + "/policy.json", R"({"toolchain_specs": ["kit.yaml"]})");
        };
        const std::string old = policyWith("old", "sdk");
        QCOMPARE(home.cli({"policy", "diff", old, policyWith("same", "sdk")}).exitCode, 0);
        const CapturedProcess diff = home.cli({"policy", "diff", old, policyWith("new", "Documents")});
        QCOMPARE(diff.exitCode, 1);
        VERIFY_CONTAINS(diff.output, "~/Documents as /toolchain/kit");

        const auto digestOf = [&home](const std::string& side) {
            const CapturedProcess report =
                home.cli({"policy", "report", "--json", "--policy", "~/" + side + "/policy.json"});
            return Json::parse(report.output).at("digest").get<std::string>();
        };
        QCOMPARE(digestOf("old"), digestOf("same"));
        QVERIFY(digestOf("old") != digestOf("new"));
    }

    void theIndexOfHostsFindsWhatAScanDoes() {
        std::vector<HostPattern> patterns;
        HostIndex index;
        for (const char* host :
             {"*", "*.test", "*.a.test", "a.test", "b.a.test", "ba.test", "localhost", "::1"})
            for (const int port : {HostPattern::everyPort, HostPattern::webPorts, 80, 8080})
                index.add(patterns.emplace_back(HostPattern{host, port}));
        for (const HostPattern& asked : patterns) {
            std::vector<std::size_t> scanned;
            for (std::size_t number = 0; number < patterns.size(); ++number)
                if (patterns[number].covers(asked))
                    scanned.push_back(number);
            QVERIFY2(index.covering(asked) == scanned, asked.text().c_str());
        }
    }
};

GRANTSCOPE_TEST(PolicyEntriesTest)
#include "policy_entries_test.moc"
