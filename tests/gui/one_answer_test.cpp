#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/gui/window_fixture.h"

#include <QCheckBox>
#include <QLabel>

#include <fmt/format.h>
#include <random>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

using namespace grantscope;
using namespace grantscope::test;

namespace {

/// `holds PATH`, `may-hold PATH` or `gap PATH`, with `~` for home.
using Exposures = std::set<std::string>;

std::string spelt(const Exposures& answer) {
    return joinText({answer.begin(), answer.end()}, "\n");
}

Exposures without(Exposures answer, const Exposures& removed) {
    std::erase_if(answer, [&removed](const std::string& line) { return removed.contains(line); });
    return answer;
}

/// A home with secrets, harmless files, links and closed directories at random places.
class SecretScene {
public:
    explicit SecretScene(unsigned seed) : random_(seed) {
        for (const char* top : {"~/.config/acme", "~/.tool", "~/code", "~/project", "~/.local/share/app"})
            directories_.push_back(home.makeDirectory(top));
        directories_.push_back(home.makeDirectory(home.outside() + "/shared"));
        for (int count = 0; count < 10; ++count)
            directories_.push_back(home.makeDirectory(
                joinPath(pick(directories_), pick<std::string>({"a", "b", "deploy", "secrets"}))));
        for (int count = 0; count < 14; ++count)
            plant(pick(directories_));
        for (int count = 0; count < 4; ++count)
            linkToHiddenSecret(count);
        home.write("~/.ssh/id_ed25519", key_);
        home.write("~/.ssh/known_hosts");
        if (random_() % 2 == 0)
            home.link("~/.ssh/id_linked", home.write(pick(directories_) + "/old", key_));
        granted =
            pick<std::string>({pick(directories_), pick(directories_), home.path("~/.config"), home.home()});
        Json denied = Json::array({pick(directories_)});
        if (random_() % 2 == 0)
            denied.push_back("~/.ssh");
        home.write(
            "~/.srt-settings.json",
            Json{{"network", {{"allowedDomains", Json::array()}, {"deniedDomains", Json::array()}}},
                 {"filesystem", {{"denyRead", denied}, {"allowWrite", {"."}}, {"denyWrite", Json::array()}}}}
                .dump());
        directories_.push_back(home.path("~/.ssh"));
        for (auto count = random_() % 3; count > 0; --count)
            if (const std::string& directory = pick(directories_); directory != home.workspace())
                ::chmod(directory.c_str(),
                        directory.ends_with(".ssh") ? 0311 : pick<mode_t>({0311, 0, 0600}));
    }

    SyntheticHome home;
    std::vector<std::string> planted; ///< real files that hold a secret under a telling name
    std::string granted;

private:
    template <typename Item>
    Item pick(const std::vector<Item>& items) {
        return items[random_() % items.size()];
    }

    void plant(const std::string& directory) {
        const auto [name, text] =
            pick<std::pair<std::string, std::string>>({{".env", "API_TOKEN=dummy-value\n"},
                                                       {"settings.json", R"({"apiKey": "dummy-value"})"},
                                                       {"server.key", key_},
                                                       {".npmrc", "//a.test/:_authToken=dummy-value\n"}});
        planted.push_back(home.write(joinPath(directory, name), text));
        home.write(
            joinPath(directory, pick<std::string>({"Cookies", "notes.txt", "node_modules/x/test.pem"})));
    }

    // The target's own name says nothing.
    void linkToHiddenSecret(int number) {
        const std::string target =
            home.write(fmt::format("{}/data{}.dat", pick(directories_), number), "DB_PASSWORD=dummy-value\n");
        home.link(fmt::format("{}/{}.env", pick<std::string>({home.workspace(), "~/.config/acme"}), number),
                  target);
        home.link(fmt::format("{}/loop{}", pick(directories_), number), pick(directories_));
    }

    const std::string key_ = "-----BEGIN PRIVATE KEY-----\ndummy-value\n";
    std::mt19937 random_;
    std::vector<std::string> directories_;
};

} // namespace

// Every view of what is exposed gives the same answer.
class OneAnswerTest : public QObject {
    Q_OBJECT

    static Exposures answerIn(const SyntheticHome& home, const Json& secrets,
                              const Json& gaps = Json::array()) {
        Exposures answer;
        for (const Json& secret : secrets)
            if (secret.contains("certainty") && !secret.value("hidden", false))
                answer.insert(secret["certainty"].get<std::string>() + ' ' +
                              home.machine().abbreviate(secret["path"].get<std::string>()));
            else if (secret.value("check", "") == "unexamined")
                answer.insert("gap " + home.machine().abbreviate(secret["path"].get<std::string>()));
        for (const std::string gap : gaps)
            answer.insert("gap " + gap.substr(0, gap.find(" could not")));
        return answer;
    }

    static Exposures answerOf(const SyntheticHome& home, std::vector<std::string> words) {
        words.emplace_back("--json");
        const CapturedProcess done = home.cli(words);
        if (done.output.empty())
            throw Error(done.errors);
        const Json json = Json::parse(done.output);
        return json.is_array() ? answerIn(home, json) : answerIn(home, json.at("secrets"), json.at("gaps"));
    }

    static int statusFor(const Exposures& answer) {
        const auto has = [&answer](const char* kind) {
            return std::ranges::any_of(answer,
                                       [kind](const std::string& line) { return line.starts_with(kind); });
        };
        return has("holds ") ? 1 : has("gap ") ? 2 : 0;
    }

    static void compareOverview(const SyntheticHome& home, const Exposures& ours, const Exposures& srt) {
        const WindowFixture app(home, {}, std::nullopt);
        waitUntil([&] { return !app.find<QLabel>("findingsSummary")->text().startsWith("Looking"); },
                  "the findings");
        app.find<QCheckBox>("showNotes")->click();
        for (const auto& [column, expected] : {std::pair(2, ours), std::pair(3, srt)}) {
            Exposures shown;
            for (const QString& row : app.rows("findings")) {
                const QStringList cells = row.split(" | ");
                if (const QString word = cells[column].toLower(); word == "unknown")
                    shown.insert("gap " + cells[0].toStdString());
                else if (word == "admitted")
                    shown.insert((cells[1].startsWith("May hold") ? "may-hold " : "holds ") +
                                 cells[0].toStdString());
            }
            QCOMPARE(spelt(shown), spelt(expected));
        }
    }

    // What was planted is the one answer's own check: each is found, or lies in a place that is named.
    static void expectNothingMissed(const SecretScene& scene, const Exposures& ours) {
        const PolicyPtr policy = scene.home.policy();
        for (const std::string& file : scene.planted) {
            bool named = ours.contains("holds " + policy->machine().abbreviate(file));
            for (std::string above = file; above != "/"; above = parentPath(above))
                named = named || ours.contains("gap " + policy->machine().abbreviate(above));
            QVERIFY2(named || policy->judgeReal(file, Access::Read).reason != Reason::Grant, file.c_str());
        }
    }

private slots:
    void everyViewAgrees_data() {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= repetitions("GRANTSCOPE_HOMES", 18); ++seed)
            QTest::addRow("seed %d", seed) << seed;
    }

    void everyViewAgrees() {
        QFETCH(int, seed);
        SecretScene scene(static_cast<unsigned>(seed));
        const SyntheticHome& home = scene.home;
        const Exposures before = answerOf(home, {"policy", "report"});
        const Exposures previewed = answerOf(home, {"grant", "preview", scene.granted});
        home.write("~/.config/grantscope/policy.json", Json{{"read_roots", {scene.granted}}}.dump());
        const Exposures ours = answerOf(home, {"policy", "report"});
        QCOMPARE(spelt(previewed), spelt(without(ours, before)));
        QCOMPARE(spelt(answerOf(home, {"policy", "lint"})), spelt(ours));
        // A closed directory can make the policy unenforceable, or cancel the grant, which are errors too.
        if (const std::string lint = home.cli({"policy", "lint"}).output;
            !containsText(lint, "[unenforceable]") && !containsText(lint, "[cancelled]"))
            QCOMPARE(home.cli({"policy", "lint", "--fail-on-errors"}).exitCode, statusFor(ours));
        expectNothingMissed(scene, ours);

        const CapturedProcess audited = home.cli({"audit", "--sandbox", "srt", "--json"});
        const Json audit = Json::parse(audited.output);
        const Exposures known = answerIn(home, audit.at("secrets"));
        for (const std::string& line : ours)
            QVERIFY2(known.contains(line) || line.starts_with("gap "), line.c_str());
        Exposures srt = answerIn(home, audit.at("sandboxes")[0].at("exposed"), audit.at("gaps"));
        srt.merge(answerIn(home, audit.at("sandboxes")[0].at("may_expose")));
        QCOMPARE(audited.exitCode, statusFor(srt));
        QCOMPARE(spelt(answerOf(home, {"policy", "lint", "--sandbox", "srt"})), spelt(srt));
        QCOMPARE(spelt(answerOf(home, {"policy", "report", "--sandbox", "srt"})), spelt(srt));
        compareOverview(home, ours, srt);
        for (const std::string& line : ours)
            ++seen_[line.substr(0, line.find(' '))];
    }

    // Root is refused nothing by a mode, so only an ordinary user meets gaps.
    void cleanupTestCase() {
        QVERIFY(seen_["holds"] > 0 && seen_["may-hold"] > 0);
        QCOMPARE(seen_["gap"] > 0, ::geteuid() != 0);
    }

private:
    std::map<std::string, int> seen_;
};

GRANTSCOPE_TEST(OneAnswerTest)
#include "one_answer_test.moc"
