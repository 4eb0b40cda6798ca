#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "tests/everyday/everyday_task.h"
#include "tests/support/synthetic_home.h"
#include "tests/support/test.h"

#include <QCryptographicHash>
#include <filesystem>
#include <re2/re2.h>

using namespace grantscope;
using namespace grantscope::test;

// What works unconfined works confined. README.md, beside this file, describes the tasks.
class EverydayTest : public QObject {
    Q_OBJECT

    /// What is left in the workspace: a line for each entry, by its path.
    using Files = std::map<std::string, std::string>;

    struct Pass {
        CapturedProcess process;
        Files files;
    };

    static CapturedProcess runScript(const SyntheticHome& home, const std::string& script,
                                     const std::string& grantscope) {
        Environment environment = home.environment;
        environment["GRANTSCOPE"] = grantscope;
        const std::string prelude = readFile(sourceFile("tests/everyday/prelude.sh"), mebibyte);
        return captureProcess({.argv = {"/bin/bash", "-c", prelude + script},
                               .environment = environment,
                               .directory = home.workspace()},
                              {}, std::chrono::minutes(3));
    }

    static Files filesLeft(const SyntheticHome& home, std::vector<std::string> ignored) {
        // A run keeps its caches in the workspace, and Git's index holds inode numbers.
        ignored.insert(ignored.end(), {R"((.*/)?\.grantscope-cache(/.*)?)", R"((.*/)?\.git/(.*/)?index)"});
        const RE2 skipped(joinText(ignored, "|"));
        Files files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(home.workspace())) {
            const std::string name = entry.path().string().substr(home.workspace().size() + 1);
            if (RE2::FullMatch(name, skipped))
                continue;
            std::string& line = files[name] =
                QString::number(static_cast<int>(entry.symlink_status().permissions()), 8).toStdString();
            if (entry.is_symlink())
                line.append(" to ").append(linkTarget(entry.path()).value());
            else if (entry.is_regular_file())
                line.append(" ").append(QCryptographicHash::hash(QByteArray::fromStdString(home.read(name)),
                                                                 QCryptographicHash::Sha1)
                                            .toHex()
                                            .left(8)
                                            .toStdString());
        }
        return files;
    }

    // Each pass starts from the same home at the same path, since tools write their paths into files.
    static Pass runPass(const SyntheticHome& home, const EverydayTask& task, const std::string& grantscope) {
        home.shell(R"(cd /; chmod -R u+rwX "$HOME"; rm -rf "$HOME"; cp -a "$SCRATCH/pristine" "$HOME")");
        CapturedProcess process = runScript(home, task.script, grantscope);
        return {std::move(process), filesLeft(home, task.ignore)};
    }

    /// Those that the task does not expect.
    static std::string differences(const EverydayTask& task, Pass unconfined, Pass confined) {
        std::string text;
        if (std::to_string(confined.process.exitCode) != task.exits)
            text += "confined, it exits with " + std::to_string(confined.process.exitCode) + '\n';
        if (!RE2::PartialMatch(confined.process.errors, task.explains))
            text += "the refusal is not explained\n";
        // A script that a refusal stops has printed the start of its output, and nothing else.
        if (task.exits == "0" ? confined.process.output != unconfined.process.output
                              : !unconfined.process.output.starts_with(confined.process.output))
            text += "unconfined, it prints:\n" + unconfined.process.output + "confined:\n" +
                    confined.process.output;
        const RE2 excused(joinText(task.leaves, "|"));
        for (Files* files : {&unconfined.files, &confined.files})
            std::erase_if(*files,
                          [&excused](const auto& file) { return RE2::FullMatch(file.first, excused); });
        for (const auto& [name, line] : unconfined.files)
            if (const auto twin = confined.files.find(name);
                twin == confined.files.end() || twin->second != line)
                text.append(twin == confined.files.end() ? "missing: " : "differs: ")
                    .append(name)
                    .append("\n");
        for (const auto& [name, line] : confined.files)
            if (!unconfined.files.contains(name))
                text.append("extra: ").append(name).append("\n");
        return text;
    }

    std::vector<EverydayTask> tasks_;

private slots:
    void initTestCase() {
        REQUIRE_SANDBOX();
        tasks_ = readEverydayTasks();
    }

    void matches_data() {
        QTest::addColumn<std::size_t>("number");
        for (std::size_t number = 0; number < tasks_.size(); ++number)
            QTest::newRow(tasks_[number].name.c_str()) << number;
    }

    void matches() {
        QFETCH(std::size_t, number);
        const EverydayTask& task = tasks_.at(number);
        SyntheticHome home;
        for (const std::string& need : task.needs) {
            const bool present = need.starts_with('/')
                                     ? fileKind(need) != FileKind::Absent
                                     : findProgram(home.machine(), need) || home.borrow(need);
            const std::string why = need + " is not installed";
            if (!present && isOptionalEverydayTool(need))
                QSKIP(why.c_str());
            REQUIRE_OR_SKIP(present, why.c_str());
        }
        home.environment["SCRATCH"] = home.makeDirectory(home.outside() + "/scratch");
        home.write("~/.gitconfig",
                   "[user]\nname = Someone\nemail = someone@example.invalid\n[init]\ndefaultBranch = main\n");
        const CapturedProcess setup = runScript(home, task.setup, {});
        QVERIFY2(setup.exitCode == 0, ("the setup failed:\n" + setup.output + setup.errors).c_str());
        home.shell(R"(cp -a "$HOME" "$SCRATCH/pristine")");

        const Pass unconfined = runPass(home, task, {});
        QVERIFY2(unconfined.process.exitCode == 0,
                 ("it fails unconfined:\n" + unconfined.process.errors).c_str());
        const Pass confined = runPass(home, task, cliProgram());
        const std::string found = differences(task, unconfined, confined);
        if (!task.differs.empty())
            QEXPECT_FAIL("", task.differs.c_str(), Abort);
        QVERIFY2(found.empty(), (found.substr(0, 1200) + confined.process.errors.substr(0, 2000)).c_str());
    }
};

GRANTSCOPE_TEST(EverydayTest)
#include "everyday_test.moc"
