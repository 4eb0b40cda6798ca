#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/dialects/random_settings.h"
#include "tests/support/confined.h"
#include "tests/support/test.h"

#include <fmt/format.h>

using namespace grantscope;
using namespace grantscope::test;

// Our verdicts against the real srt, Codex and Bubblewrap, for random settings.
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

    static std::string disagreementsOf(const RandomSettings& scene, int& started) {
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
        if (real.output.starts_with("started") != policy->starts())
            return fmt::format("{}it said: {}\nwe said: {}", links, real.errors,
                               joinText(policy->warnings(), "\n"));
        started += policy->starts() ? 1 : 0;
        const std::string marks = real.output + contentOf(scene.home());
        std::string wrong;
        for (std::size_t index = 0; index < probes.size() && policy->starts(); ++index) {
            const Probe& probe = probes[index];
            const bool admitted = containsText(marks, fmt::format("<{}>", index));
            if (admitted != (probe.expected.verdict == Verdict::Admitted) &&
                !(!admitted && isNoFileInside(scene, probe)))
                wrong += fmt::format("{} {}: {}\n", nameOf(probe.access),
                                     scene.machine().abbreviate(probe.path), probe.expected.message);
        }
        return wrong.empty() ? wrong : links + wrong;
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
        QTest::newRow("srt") << "srt" << 12;
        QTest::newRow("codex") << "codex" << 24;
        QTest::newRow("bwrap") << "bwrap" << 60;
    }

    void agreeWithOurVerdicts() {
        QFETCH(QString, name);
        QFETCH(int, quickRounds);
        REQUIRE_OR_SKIP(SandboxScene(name.toStdString()).borrowProgram(), "the program is not on PATH");
        const int first = repetitions("GRANTSCOPE_SANDBOX_SEED", 1);
        const int rounds = repetitions("GRANTSCOPE_SANDBOX_ROUNDS", quickRounds);
        int started = 0;
        int failed = 0;
        for (int seed = first; seed < first + rounds && failed < 8; ++seed) {
            const RandomSettings scene(name.toStdString(), static_cast<unsigned>(seed));
            if (const std::string wrong = disagreementsOf(scene, started); !wrong.empty()) {
                qWarning("seed %d:\n%s%s", seed, scene.text.c_str(), wrong.c_str());
                ++failed;
            }
        }
        qInfo("%d of %d configurations started", started, rounds);
        QCOMPARE(failed, 0);
        QVERIFY(started >= rounds / 3);
    }
};

GRANTSCOPE_TEST(RealProgramsTest)
#include "real_programs_test.moc"
