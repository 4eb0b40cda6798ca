#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "tests/dialects/random_settings.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

// Our verdicts against the real srt, Codex and Bubblewrap, for random settings, before a fix and after.
// GRANTSCOPE_SANDBOX_ROUNDS sets how many of each, and GRANTSCOPE_SANDBOX_SEED the first seed.
class RealProgramsTest : public QObject {
    Q_OBJECT

    struct Probe {
        std::string path;
        Access access;
        Decision expected;
    };

    // A read counts if it gave the dummy content, and a write if its mark reached the host.
    static std::string scriptFor(const std::vector<Probe>& probes) {
        std::string script = "echo started; exec 2>&-\n";
        for (std::size_t index = 0; index < probes.size(); ++index)
            script += fmt::format(probes[index].access == Access::Read
                                      ? fmt::runtime("read x <{1} && [ \"$x\" = dummy ] && echo '<{0}>'\n")
                                      : fmt::runtime("echo '<{0}>' >>{1}\n"),
                                  index, shellQuote(probes[index].path));
        return script;
    }

    static std::string contentOf(const std::string& directory) {
        std::string content;
        for (const DirectoryEntry& entry : listDirectory(directory))
            if (entry.kind != FileKind::Link)
                content += entry.kind == FileKind::Directory
                               ? contentOf(joinPath(directory, entry.name))
                               : readRegularFile(joinPath(directory, entry.name), mebibyte).value_or("");
        return content;
    }

    struct Outcome {
        std::string disagreements;
        bool started = false;
        std::set<std::string> admitted; ///< by the real program, such as `read ~/a/f`
    };

    static Outcome compare(const RandomSettings& scene) {
        const ForeignPolicyPtr policy = scene.load();
        std::vector<Probe> probes;
        const auto ask = [&](const std::string& path, Access access) {
            probes.push_back({path, access, policy->decide(path, access)});
        };
        for (const std::string& path : scene.files)
            ask(path, Access::Read);
        for (const auto* paths : {&scene.files, &scene.newFiles})
            for (const std::string& path : *paths)
                ask(path, Access::Write);
        const std::string links = scene.shell("cd; find . -type l -printf '%p -> %l\\n'");

        const CapturedProcess real = scene.runReal(scene.file, scriptFor(probes));
        Outcome outcome{.started = real.output.starts_with("started")};
        if (outcome.started != policy->starts())
            return {fmt::format("{}it said: {}\nwe said: {}", links, real.errors,
                                joinText(policy->warnings(), "\n"))};
        const std::string marks = real.output + contentOf(scene.home());
        std::string wrong;
        for (std::size_t index = 0; index < probes.size() && outcome.started; ++index) {
            const Probe& probe = probes[index];
            const std::string what =
                fmt::format("{} {}", nameOf(probe.access), scene.machine().abbreviate(probe.path));
            const bool admitted = containsText(marks, fmt::format("<{}>", index));
            if (admitted)
                outcome.admitted.insert(what);
            if (admitted != (probe.expected.verdict == Verdict::Admitted) &&
                !(!admitted && isNoFileInside(scene, probe)))
                wrong += fmt::format("{}: {}\n", what, probe.expected.message);
        }
        outcome.disagreements = wrong.empty() ? wrong : links + wrong;
        return outcome;
    }

    struct Tally {
        int started = 0;
        int secrets = 0;
        int leftOpen = 0;
    };

    // The real program must still start, admit nothing new, and read no secret that the fix does not name.
    static std::string faultsOfFix(const RandomSettings& scene, const Outcome& before, Tally& tally) {
        const SettingsChange change = closingChange(*scene.load(), scene.secrets);
        scene.write(scene.file, change.after);
        const Outcome after = compare(scene);
        const std::string notes = joinText(change.notes, "\n");
        std::string wrong = after.disagreements;
        if (wrong.empty() && !after.started)
            wrong = "it no longer starts\n";
        for (const std::string& what : after.admitted)
            if (!before.admitted.contains(what))
                wrong += fmt::format("{}: the fix opened it\n", what);
        for (const std::string& secret : scene.secrets) {
            const std::string shown = scene.machine().abbreviate(secret);
            const bool isRead = std::ranges::any_of(scene.files, [&](const std::string& file) {
                return isWithin(file, secret) && realPath(file) == file &&
                       after.admitted.contains("read " + scene.machine().abbreviate(file));
            });
            const bool isNamed = std::ranges::any_of(scene.secrets, [&](const std::string& outer) {
                return isWithin(secret, outer) && containsText(notes, "Left open") &&
                       containsText(notes, scene.machine().abbreviate(outer));
            });
            ++tally.secrets;
            tally.leftOpen += isRead ? 1 : 0;
            if (isRead && !isNamed)
                wrong += fmt::format("{} is read, and no note says so\n", shown);
        }
        return wrong.empty() ? wrong : fmt::format("after the fix:\n{}{}\n{}", change.after, notes, wrong);
    }

    // Under a mount of something else, the name may lead to no file, or lie in no directory.
    static bool isNoFileInside(const RandomSettings& scene, const Probe& probe) {
        if (fileKind(probe.expected.resolved) == FileKind::Directory)
            return true;
        const std::string written = probe.expected.rule ? probe.expected.rule->note : "";
        const std::vector<std::string_view> words = splitText(written, ' ');
        if (scene.options.name != "bwrap" || words.size() != 3 || words[1] == words[2])
            return false;
        const std::string name = shellQuote(probe.path);
        const std::string test =
            probe.access == Access::Read
                ? fmt::format("[ -s {0} ] && [ -f {0} ]", name)
                : fmt::format("[ ! -d {0} ] && [ -d \"$(dirname \"$(realpath -m {0})\")\" ]", name);
        return scene.runReal(scene.file, test).exitCode != 0;
    }

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        keepHomesOutOfTmp();
    }

    void agreeWithOurVerdicts_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<int>("quickRounds");
        QTest::newRow("srt") << "srt" << 10;
        QTest::newRow("codex") << "codex" << 24;
        QTest::newRow("bwrap") << "bwrap" << 60;
    }

    void agreeWithOurVerdicts() {
        QFETCH(QString, name);
        QFETCH(int, quickRounds);
        REQUIRE_OR_SKIP(SandboxScene(name.toStdString()).borrowProgram(), "the program is not on PATH");
        const int first = repetitions("GRANTSCOPE_SANDBOX_SEED", 1);
        const int rounds = repetitions("GRANTSCOPE_SANDBOX_ROUNDS", quickRounds);
        Tally tally;
        int failed = 0;
        for (int seed = first; seed < first + rounds && failed < 8; ++seed) {
            const RandomSettings scene(name.toStdString(), static_cast<unsigned>(seed));
            const Outcome before = compare(scene);
            tally.started += before.started ? 1 : 0;
            std::string wrong = before.disagreements;
            // The probes have written in the first scene, so the fix gets the same one afresh.
            if (wrong.empty() && before.started && name != "bwrap")
                wrong = faultsOfFix({name.toStdString(), static_cast<unsigned>(seed)}, before, tally);
            if (!wrong.empty()) {
                qWarning("seed %d:\n%s%s%s", seed, scene.text.c_str(), scene.otherTexts.c_str(),
                         wrong.c_str());
                ++failed;
            }
        }
        qInfo("%d of %d configurations started; fixes left %d of %d secrets open, and said so", tally.started,
              rounds, tally.leftOpen, tally.secrets);
        QCOMPARE(failed, 0);
        QVERIFY(tally.started >= rounds / 3);
        // Only an administrator's or a project's file, or a rare collision of mounts, keeps a secret open.
        QVERIFY(tally.leftOpen <= tally.secrets / (name == "codex" ? 2 : 10));
    }
};

GRANTSCOPE_TEST(RealProgramsTest)
#include "real_programs_test.moc"
