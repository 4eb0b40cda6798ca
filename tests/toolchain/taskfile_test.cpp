#include "engine/toolchain/taskfile.h"
#include "tests/toolchain/sample_specs.h"

using namespace grantscope;
using namespace grantscope::test;

class TaskfileTest : public QObject {
    Q_OBJECT

    static void writeProject(const SyntheticHome& home, const QString& includes) {
        const auto write = [&home](const char* name, const std::string& body) {
            home.write(name, "version: '3'\n" + body);
        };
        write("Taskfile.yml", "includes: {" + includes.toStdString() +
                                  "}\n"
                                  "x-hidden: &hidden {internal: true, cmds: [echo]}\n"
                                  "tasks:\n  top: echo\n  secret: *hidden\n  merged: {<<: *hidden, desc: d}\n"
                                  "  old: {internal: yes, cmds: [echo]}\n  shown: {internal: false, aliases: "
                                  "[s], cmds: [echo]}\n");
        write("lib.yml", "tasks: {a: echo, b: [echo], c: {internal: true, cmds: [echo]}}\n");
        write("dir/Taskfile.yaml", "includes: {near: ./near.yml, up: ../lib.yml}\ntasks: {default: echo}\n");
        write("dir/near.yml", "tasks: {n: echo}\n");
        write("dist/Taskfile.dist.yml", "tasks: {d: echo}\n");
        write("back.yml", "includes: {again: ./Taskfile.yml}\ntasks: {z: echo}\n");
        write("clash.yml", "tasks: {top: echo}\n");
        write("dotenv.yml", "dotenv: [.env]\n");
        write("two.yml", "tasks: {first: echo}\n---\ntasks: {second: echo}\n");
        write("hides.yml", "tasks: {secret: echo}\n");
        home.write("old.yml", "version: '2'\ntasks: {o: echo}\n");
        home.write("later.yml", "version: '3.20'\ntasks: {o: echo}\n");
        home.write("bare.yml", "tasks: {o: echo}\n");
        write("~/outside.yml", "tasks: {o: echo}\n");
        home.link("linked.yml", "~/outside.yml");
    }

    static ValueSet discover(const SyntheticHome& home) {
        const PolicyPtr policy = home.policy();
        return readValueSet({.kind = ValueSpec::Kind::TaskfileTasks, .files = {"Taskfile.yml"}},
                            BoundedDirectory(*policy, home.workspace(), "the workspace"));
    }

    static void addStaticForms() {
        QTest::addColumn<QString>("includes");
        QTest::addColumn<QString>("expected");
        QTest::addColumn<QString>("note");
        const auto row = [](const char* includes, const char* expected, const char* note = "") {
            QTest::addRow("{%s}", includes) << includes << expected << note;
        };
        row("", "shown top");
        row("l: lib.yml", "l:a l:b shown top");
        row("l: {taskfile: ./lib.yml, aliases: [x], dir: dir}", "l:a l:b shown top");
        row("l: {taskfile: lib.yml, internal: true}", "shown top");
        row("l: {taskfile: lib.yml, flatten: true}", "a b shown top");
        row("l: {taskfile: lib.yml, excludes: [a]}", "l:b shown top");
        row("l: {taskfile: lib.yml, flatten: true, excludes: [b]}", "a shown top");
        row("l: {taskfile: absent.yml, optional: true}", "shown top");
        row("l: {taskfile: lib.yml, optional: true}, m: lib.yml", "l:a l:b m:a m:b shown top");
        row("d: ./dir", "d:default d:near:n d:up:a d:up:b shown top");
        row("d: {taskfile: dir/, flatten: true, excludes: ['up:a']}", "default near:n shown top up:b");
        row("d: {taskfile: dir, internal: true}", "shown top");
        row("d: dist", "d:d shown top");
        row("l: absent.yml", "", "there is no Taskfile");
        row("b: back.yml", "", "include cycle");
        row("c: {taskfile: clash.yml, flatten: true}", "", "a second time");
        row("c: {taskfile: hides.yml, flatten: true}", "", "a second time");
        row("t: two.yml", "shown t:first top");
        row("l: {taskfile: absent.yml, internal: true}", "", "there is no Taskfile");
        row("l: {taskfile: absent.yml, internal: true, optional: true}", "shown top");
        row("b: {taskfile: back.yml, internal: true}", "", "include cycle");
        row("d: dotenv.yml", "", "only in the main Taskfile");
        row("o: old.yml", "", "version: '3'");
        row("o: bare.yml", "", "version: '3'");
        row("o: later.yml", "", "that of the main Taskfile");
    }

private slots:
    void lists_data() {
        addStaticForms();
        // Task gained this form in August 2026, after the release that matchesTask may find.
        QTest::addRow("a namespace") << "d: {taskfile: dir, excludes: ['up:*', 'nea:*']}"
                                     << "d:default d:near:n shown top"
                                     << "";
        const auto undecidable = [](const char* include, const char* note) {
            QTest::addRow("{%s}", include)
                << QString("l: lib.yml, u: ") + include << "l:a l:b shown top" << note;
        };
        undecidable("'https://example.invalid/Taskfile.yml'", "is remote");
        undecidable("'./{{.OS}}.yml'", "is templated");
        undecidable("{taskfile: lib.yml, internal: '{{.X}}'}", "is templated");
        undecidable("../outside.yml", "escapes the workspace");
        undecidable("linked.yml", "escapes the workspace");
    }

    void lists() {
        QFETCH(QString, includes);
        QFETCH(QString, expected);
        QFETCH(QString, note);
        const SyntheticHome home;
        writeProject(home, includes);
        const ValueSet set = discover(home);
        QCOMPARE(joinText(set.values, " "), expected.toStdString());
        QCOMPARE(set.notes.size(), note.isEmpty() ? 0U : 1U);
        VERIFY_CONTAINS(joinText(set.notes, ""), note.toStdString());
    }

    void matchesTask_data() { addStaticForms(); }

    void matchesTask() {
        QFETCH(QString, includes);
        SyntheticHome home;
        REQUIRE_OR_SKIP(home.borrow("task"), "Task is not installed");
        writeProject(home, includes);
        const std::string listed = home.shell(
            R"(task --list-all 2>&1 | sed -n 's/^\* \([^ ]*\):\( .*\)\?$/\1/p' | LC_ALL=C sort | xargs)");
        QCOMPARE(joinText(discover(home).values, " "), std::string(trimmed(listed)));
    }

    void findsADistributedTaskfile() {
        SyntheticHome home;
        home.writeProgram("~/bin/task", "#!/bin/sh\n");
        home.environment["PATH"] += ':' + home.path("~/bin");
        const auto tasks = [&home] {
            return listedProvider(home, "taskfile")["tools"][0]["parameters"]["task"]["values"].dump();
        };
        home.write("Taskfile.dist.yml", "version: 3\ntasks: {shared: echo}");
        QCOMPARE(tasks(), R"(["shared"])");
        home.write("Taskfile.yml", "version: 3\ntasks: {own: echo}");
        QCOMPARE(tasks(), R"(["own"])");
    }

    void leavesOutATemplatedInternal() {
        const Taskfile taskfile = parseTaskfile("tasks: {a: {internal: '{{.X}}'}, b: echo}", "f");
        QCOMPARE(joinText(taskfile.tasks, " "), "b");
        VERIFY_CONTAINS(taskfile.notes.at(0), "cannot be decided statically");
        VERIFY_CONTAINS(errorOf([] { parseTaskfile("\ntasks: [a]", "f"); }),
                        "f:2:8: \"tasks\" must be a mapping");
    }

    void boundsIncludesThatMultiply() {
        const SyntheticHome home;
        for (int level = 0; level < 30; ++level) {
            const QString next = QString("version: 3\nincludes: {a: %1.yml, b: %1.yml}").arg(level + 1);
            home.write(level == 0 ? "Taskfile.yml" : std::to_string(level) + ".yml", next.toStdString());
        }
        home.write("30.yml", "version: 3\ntasks: {t: echo}");
        VERIFY_CONTAINS(discover(home).notes.at(0), "past the limit");
    }
};

GRANTSCOPE_TEST(TaskfileTest)
#include "taskfile_test.moc"
